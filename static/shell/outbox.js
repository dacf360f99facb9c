/**
 * Records that the server has not acknowledged, kept in localStorage so that they outlive the page. Where
 * storage is blocked or full, the run goes on from memory, and the page warns before it is left.
 *
 * @typedef {{seq: number, author?: string, data?: object, unreadable?: string}} Numbered
 */
import { lasting } from "../storage.js";

export class Outbox {
  /** @type {Numbered[]} */
  records;
  #key;

  /** @param {string | null} key  Null keeps the records in memory only. */
  constructor(key) {
    this.#key = key;
    this.records = (key && lasting.get(key)) || [];
  }

  /** @param {Numbered[]} records */
  replace(records) {
    this.records = records;
    if (!this.#key) return;
    if (records.length) lasting.set(this.#key, records);
    else lasting.remove(this.#key);
  }
}
