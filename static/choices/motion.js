/** Drawing and timing for the choice tasks. */
import { element, nextEvent, sleep } from "../shell/dom.js";

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * A picture that screen readers skip, because the board describes it in words.
 *
 * @param {string} viewBox
 * @param {string} markup  The task's own SVG, never text from a study or a participant.
 */
export function drawing(viewBox, markup) {
  const holder = element("div");
  holder.innerHTML = `<svg viewBox="${viewBox}" preserveAspectRatio="xMidYMax meet" aria-hidden="true">${markup}</svg>`;
  return /** @type {SVGSVGElement} */ (holder.firstElementChild);
}

/**
 * Decoration only: nothing waits for it, so a task keeps its pace when motion is turned off.
 *
 * @param {Element} target
 * @param {Keyframe[] | PropertyIndexedKeyframes} keyframes
 * @param {number} duration
 */
export function flourish(target, keyframes, duration) {
  if (!reducedMotion.matches) target.animate(keyframes, { duration, easing: "ease-out" });
}

/**
 * Leave the screen as it is for a while, and again if the participant was away and missed it.
 *
 * @param {number} milliseconds
 */
export async function hold(milliseconds) {
  await sleep(milliseconds);
  while (document.hidden) {
    await nextEvent(document, "visibilitychange");
    await sleep(milliseconds);
  }
}
