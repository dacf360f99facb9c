/**
 * Records that the server has not acknowledged, kept in localStorage so that they outlive the page.
 *
 * @typedef {{seq: number, data?: object, unreadable?: string}} Numbered
 */

export class Outbox {
  /** @type {Numbered[]} */
  records = [];
  #key;

  /** @param {string | null} key  Null keeps the records in memory only. */
  constructor(key) {
    this.#key = key;
    this.#withStorage((key) => {
      this.records = JSON.parse(localStorage.getItem(key) ?? "[]");
    });
  }

  /** @param {Numbered[]} records */
  replace(records) {
    this.records = records;
    this.#withStorage((key) =>
      records.length ? localStorage.setItem(key, JSON.stringify(records)) : localStorage.removeItem(key),
    );
  }

  /** @param {(key: string) => void} use */
  #withStorage(use) {
    try {
      if (this.#key) use(this.#key);
    } catch {
      // Storage is blocked or full. The run goes on from memory, and the page warns before it is left.
    }
  }
}
