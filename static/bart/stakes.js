/**
 * The gain and the risk of each pump, for the design that shows them.
 *
 * @typedef {{gain: number, risk: number}} Stake
 */

import { points } from "../choices/board.js";
import { element } from "../shell/dom.js";

const MARKS = 10;

/** @param {number} risk */
const chance = (risk) => (risk ? `${Math.round(100 * risk)}% chance of bursting` : "Can't burst");

/**
 * @param {Stake[]} stakes
 * @param {number} index
 */
const pumpName = (stakes, index) =>
  stakes.length === 1 ? "Only pump" : ["First pump", "Second pump (optional)"][index];

/** @param {number} risk */
function riskMarks(risk) {
  const bursts = Math.round(risk * MARKS);
  const mark = (/** @type {number} */ index) => element("i", { class: index < bursts ? "bursts" : "holds" });
  return element("span", { class: "marks" }, ...Array.from({ length: MARKS }, (_, index) => mark(index)));
}

/**
 * @param {Stake[]} stakes
 * @param {number} pumps  How many are already made.
 */
export function stakeCards(stakes, pumps) {
  return stakes.map(({ gain, risk }, index) =>
    element(
      "div",
      { class: `stake ${index < pumps ? "made" : index === pumps ? "next" : "later"}` },
      element("span", { class: "eyebrow" }, `${index < pumps ? "✓ " : ""}${pumpName(stakes, index)}`),
      element("strong", {}, `+${points(gain)}`),
      riskMarks(risk),
      chance(risk),
    ),
  );
}

/**
 * @param {Stake[]} stakes
 * @param {number} pumps
 */
export function describeStakes(stakes, pumps) {
  return stakes
    .map(({ gain, risk }, index) => `${pumpName(stakes, index)}: adds ${points(gain)}. ${chance(risk)}.`)
    .slice(pumps)
    .join(" ");
}
