/** The browser's storage, holding JSON. Where it is blocked or full, a page works on and only forgets on a reload. */

/** @param {() => Storage} storage  A function, since even naming a blocked storage throws. */
function forgiving(storage) {
  /** @template T @param {(storage: Storage) => T} use */
  function attempt(use) {
    try {
      return use(storage());
    } catch {
      return null;
    }
  }
  return {
    /** Null if there is no such value. @param {string} key */
    get: (key) => attempt((opened) => JSON.parse(opened.getItem(key) ?? "null")),
    /** @param {string} key @param {unknown} value */
    set: (key, value) => attempt((opened) => opened.setItem(key, JSON.stringify(value))),
    /** @param {string} key */
    remove: (key) => attempt((opened) => opened.removeItem(key)),
  };
}

export const lasting = forgiving(() => localStorage);
export const thisTab = forgiving(() => sessionStorage);
