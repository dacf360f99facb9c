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
    const stored = Number(withStorage((storage) => storage.getItem(this.#key)));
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
    withStorage((storage) => storage.setItem(this.#key, String(this.#noted)));
  }
}

/**
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // blocked or full
  }
}
