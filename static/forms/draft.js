/**
 * A page's unsent answers and its clock. They outlive a reload but not the tab, since a computer may be shared.
 *
 * @typedef {{raw: string, ms: number | null, changes: number}} Entry
 */

import { thisTab } from "../storage.js";

const KEY = "wary-form-draft";

export class Draft {
  #id;
  #began;

  /** @param {string} id  Names the run, step and page. @param {number} size */
  constructor(id, size) {
    const stored = thisTab.get(KEY);
    const kept = stored?.id === id ? stored : {};
    this.#id = id;
    this.#began = performance.now() - (kept.ms ?? 0);
    /** @type {Entry[]} */
    this.entries = kept.entries ?? Array.from({ length: size }, () => ({ raw: "", ms: null, changes: 0 }));
    /** @type {boolean} */
    this.prompted = kept.prompted ?? false;
  }

  get ms() {
    return Math.round(performance.now() - this.#began);
  }

  /** @param {number} index @param {string} raw */
  set(index, raw) {
    this.entries[index].raw = raw;
    this.entries[index].ms ??= this.ms;
    this.keep();
  }

  keep() {
    thisTab.set(KEY, { id: this.#id, ms: this.ms, entries: this.entries, prompted: this.prompted });
  }

  discard() {
    thisTab.remove(KEY);
  }
}
