import { lasting } from "../storage.js";

/**
 * Remembers across reloads which belts have come into view. A trial is saved only at its end, so a reload can
 * repeat a belt whose holes the player already knows.
 */
export class Sightings {
  #key;
  #firstUnseen;
  #noted = -1;

  /**
   * @param {number} seed  Tells this run's step from any other in the same browser.
   * @param {number} belt  Where play begins on this page.
   */
  constructor(seed, belt) {
    this.#key = `wary-asteroids-${seed}`;
    const stored = Number(lasting.get(this.#key));
    // A note that lags behind the server means another browser or no storage. Then nobody knows, so assume seen.
    this.#firstUnseen = stored >= belt ? stored : belt + 1;
    this.noteUnseenFrom(belt);
  }

  /** @param {number} belt */
  seenBefore(belt) {
    return belt < this.#firstUnseen;
  }

  /** @param {number} belt */
  noteUnseenFrom(belt) {
    if (belt <= this.#noted) return;
    this.#noted = Math.max(belt, this.#firstUnseen);
    lasting.set(this.#key, this.#noted);
  }

  forget() {
    lasting.remove(this.#key);
  }
}
