/**
 * Numbers in [0, 1) that depend only on the keys, and are the same in every browser.
 * @param {...number} keys  Whole numbers.
 */
export function seeded(...keys) {
  let state = keys.reduce((mixed, key) => scramble(mixed + key + 1), 0);
  return () => scramble(state++) / 2 ** 32;
}

/** MurmurHash3's finaliser (public domain). @param {number} value */
function scramble(value) {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}
