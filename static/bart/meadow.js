/** The picture: a pump in a meadow, and the balloon on its hose. */

import { drawing, flourish } from "../choices/motion.js";
import { find } from "../shell/dom.js";

const BALLOON_HEIGHT = 330;
const SMALLEST = 0.25;
const SHREDS = 12;
const SKIN = "M0-6C-34-28-138-96-138-196A138 134 0 0 1 138-196C138-96 34-28 0-6Z";

/** Stripes and dots tell the kinds apart without colour. */
const PAINTS = `
  <pattern id="orange" width="46" height="46" patternUnits="userSpaceOnUse" patternTransform="rotate(-24)">
    <rect width="46" height="46" fill="#ee7d14"/><rect width="46" height="16" fill="#ffd9a1"/>
  </pattern>
  <pattern id="blue" width="64" height="64" patternUnits="userSpaceOnUse">
    <rect width="64" height="64" fill="#1f63c6"/>
    <g fill="#cfe4ff"><circle cx="16" cy="16" r="10"/><circle cx="48" cy="48" r="10"/></g>
  </pattern>
  <linearGradient id="violet"><stop stop-color="#9350c9"/></linearGradient>
  <linearGradient id="grey"><stop stop-color="#7d879c"/></linearGradient>
  <radialGradient id="roundness" cx=".36" cy=".28" r=".85">
    <stop stop-color="#fff" stop-opacity=".35"/><stop offset=".45" stop-color="#fff" stop-opacity="0"/>
    <stop offset=".6" stop-color="#1b2233" stop-opacity="0"/><stop offset="1" stop-color="#1b2233" stop-opacity=".35"/>
  </radialGradient>
  <path id="cloud" d="M0 0a20 20 0 0 1 12-36a30 30 0 0 1 56-8a24 24 0 0 1 34 14a15 15 0 0 1 0 30Z" fill="#fff"/>`;

const LANDSCAPE = `
  <g opacity=".85">
    <use href="#cloud" x="70" y="110"/><use href="#cloud" transform="translate(720 80) scale(.75)"/>
    <use href="#cloud" transform="translate(200 190) scale(.5)"/>
  </g>
  <path d="M-900 330H-80Q90 250 280 320T620 310T980 310H1800V400H-900Z" fill="#b9dcc0"/>
  <path d="M-900 365H-60Q200 335 450 352T960 350H1800V400H-900Z" fill="#86c296"/>
  <g fill="#1b2233" opacity=".13"><ellipse cx="230" cy="384" rx="52" ry="6"/><ellipse cx="450" cy="384" rx="38" ry="5"/></g>
  <path d="M246 364C310 350 320 392 370 388S410 374 436 376" fill="none" stroke="#39425a" stroke-width="7"/>
  <g class="handle">
    <rect x="226" y="246" width="8" height="70" fill="#a9b1c2"/><rect x="194" y="236" width="72" height="15" rx="7.5" fill="#39425a"/>
  </g>
  <rect x="212" y="290" width="36" height="88" rx="6" fill="#0b6e75"/>
  <rect x="219" y="304" width="6" height="60" rx="3" fill="#fff" opacity=".3"/>
  <g fill="#39425a">
    <rect x="208" y="286" width="44" height="11" rx="4"/><rect x="190" y="373" width="80" height="11" rx="5"/>
    <path d="M424 384l8-20h36l8 20Z"/>
  </g>
  <rect x="443" y="350" width="14" height="16" rx="3" fill="#d9a93f"/>`;

const BALLOON = `
  <g class="balloon" transform="translate(450 354)">
    <g class="flight">
      <g class="rubber">
        <g class="skin">
          <path d="${SKIN}"/><path d="M0-14l-15 18h30Z"/><path d="${SKIN}" fill="url(#roundness)"/>
          <path d="M-104-222Q-92-280-40-298" fill="none" stroke="#fff" stroke-width="14" stroke-linecap="round" opacity=".6"/>
        </g>
        <g class="shreds">
          ${Array.from({ length: SHREDS }, (_, index) => shred(index)).join("")}
        </g>
      </g>
      <g class="label">
        <path class="bang" d="M0-52l12 22 24-14-2 26 28 4-20 16 16 22-27-2-3 28L8 32-8 54l-9-24-27 12 5-26-25-8 23-14-13-24 27 5Z"/>
        <circle r="23"/><text class="pot" y="8"></text>
      </g>
    </g>
  </g>`;

/** @param {number} index */
function shred(index) {
  const place = `translate(0 -190) rotate(${(index * 360) / SHREDS}) translate(0 ${index % 2 ? -150 : -115})`;
  return `<path transform="${place} rotate(${index * 50})" d="M-22-10Q0-26 24-12L10 0 16 20Q-4 6-18 16Z"/>`;
}

export class Meadow {
  picture = drawing("0 0 900 400", `<defs>${PAINTS}</defs>${LANDSCAPE}${BALLOON}`);
  #balloon = this.#part(".balloon");

  /**
   * @param {string} colour
   * @param {number} fullness  From 0 to 1.
   */
  attach(colour, fullness) {
    this.#balloon.setAttribute("fill", `url(#${colour})`);
    this.#balloon.dataset.state = "new";
    this.#resize(fullness);
    this.#balloon.getBoundingClientRect(); // settles the new size, so that it doesn't shrink from the old one
    this.#balloon.dataset.state = "whole";
    flourish(this.#part(".flight"), { scale: [0.3, 1.06, 1] }, 220);
  }

  /** @param {number} pot */
  showPot(pot) {
    this.#part(".pot").textContent = String(pot);
  }

  /** @param {number} fullness */
  pump(fullness) {
    flourish(this.#part(".handle"), { translate: ["0 0", "0 32px", "0 0"] }, 220);
    flourish(this.#part(".flight"), { scale: ["1", "1.035 0.985", "1"] }, 220);
    this.#resize(fullness);
  }

  /** @param {number} fullness */
  burst(fullness) {
    this.#resize(fullness);
    this.#balloon.dataset.state = "burst";
    flourish(this.#part(".shreds"), { scale: [0.45, 1] }, 260);
  }

  release() {
    this.#balloon.dataset.state = "banked";
  }

  /** @param {number} fullness */
  #resize(fullness) {
    const size = SMALLEST + (1 - SMALLEST) * fullness;
    this.#part(".rubber").style.scale = String(size);
    this.#part(".label").style.translate = `0 ${-0.57 * BALLOON_HEIGHT * size}px`;
  }

  /** @param {string} selector */
  #part(selector) {
    return find(selector, SVGElement, this.picture);
  }
}
