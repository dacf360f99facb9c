/** The picture: a mouse hole, the cheese, and a cat asleep beside it. */
import { drawing, flourish } from "../choices/motion.js";
import { find } from "../shell/dom.js";

const PILE = [
  [0, 0],
  [38, 0],
  [76, 0],
  [19, -25],
  [57, -25],
  [38, -50],
];

const CHEESE = `
  <g id="cheese">
    <path d="M-18-16L10-27 18-16Z" fill="#ffe48a"/><rect x="-18" y="-16" width="36" height="17" rx="2" fill="#f5bd2e"/>
    <g fill="#cf8f12"><circle cx="-8" cy="-7" r="3.5"/><circle cx="4" cy="-11" r="2"/><circle cx="10" cy="-5" r="2.8"/></g>
  </g>`;

const ROOM = `
  <rect x="-900" y="300" width="2700" height="100" fill="#5d4a4f"/>
  <path d="M-900 326H1800M-900 360H1800M120 300l-20 26M520 300l8 26M330 326l-12 34M850 326l30 34M470 360v40" stroke="#4a3a40" stroke-width="2" fill="none"/>
  <rect x="-900" y="276" width="2700" height="26" fill="#515c88"/>
  <rect x="90" y="36" width="150" height="150" rx="8" fill="#151c38" stroke="#515c88" stroke-width="9"/>
  <path d="M205 56a22 22 0 1 0 20 30a18 18 0 0 1-20-30Z" fill="#f7efc9"/>
  <g fill="#f7efc9"><circle cx="118" cy="66" r="2"/><circle cx="142" cy="92" r="1.5"/><circle cx="128" cy="150" r="2"/><circle cx="204" cy="140" r="1.5"/></g>
  <path d="M165 36v150M90 111h150" stroke="#515c88" stroke-width="6"/>
  <path d="M70 303v-32a36 36 0 0 1 72 0v32Z" fill="#0d1124"/>
  <ellipse cx="470" cy="347" rx="46" ry="10" fill="#c9d0e6"/>`;

/** The deep sleeper is plain and wears a nightcap; the light one is striped. */
const CAT = `
  <ellipse cx="710" cy="344" rx="160" ry="26" fill="#8a3d58"/><ellipse cx="710" cy="336" rx="150" ry="20" fill="#a9506f"/>
  <g class="body">
    <path class="fur" d="M620 336C600 220 700 190 760 204S862 300 826 336Z"/>
    <path class="light" d="M700 208q14 22 6 48M740 203q12 24 2 54M780 214q6 24-8 48M812 242q-2 20-18 36" fill="none" stroke="#a85416" stroke-width="11" stroke-linecap="round"/>
  </g>
  <path class="limb" d="M826 316q16 34-50 30h-56" fill="none" stroke-width="24" stroke-linecap="round"/>
  <path class="limb awake" d="M628 270L592 330M664 280l2 50" stroke-width="30" stroke-linecap="round"/>
  <ellipse class="pale" cx="584" cy="335" rx="28" ry="13"/><ellipse class="pale" cx="660" cy="338" rx="28" ry="13"/>
  <g class="head">
    <path class="fur" d="M570 270l-4-62 46 32ZM678 270l4-62-46 32Z"/><path d="M576 250l-2-28 20 15ZM672 250l2-28-20 15Z" fill="#e9a3ae"/>
    <ellipse class="fur" cx="624" cy="282" rx="66" ry="50"/><ellipse class="pale" cx="624" cy="305" rx="27" ry="19"/>
    <g class="deep asleep">
      <path d="M586 244Q620 160 706 186Q668 200 668 246Z" fill="#5aa7d8"/><circle cx="708" cy="187" r="11" fill="#fff"/>
      <path d="M586 246q40-18 82 0" fill="none" stroke="#fff" stroke-width="14" stroke-linecap="round"/>
    </g>
    <path d="M617 292h14l-7 9Z" fill="#c85a72"/>
    <path d="M590 302l-38-5M590 309l-36 7M658 302l38-5M658 309l36 7" stroke="#fff" stroke-width="1.5"/>
    <path class="asleep" d="M584 278q12 12 24 0M640 278q12 12 24 0M612 308q7 6 12-5q5 11 12 5" fill="none" stroke="#1b2233" stroke-width="3.5" stroke-linecap="round"/>
    <g class="awake">
      <path d="M580 266l32 10q-2 16-17 15t-15-25ZM668 266l-32 10q2 16 17 15t15-25Z" fill="#f4f06a"/>
      <path d="M597 273v16M651 273v16" stroke="#1b2233" stroke-width="5" stroke-linecap="round"/>
      <ellipse cx="624" cy="314" rx="14" ry="11" fill="#5a1526"/><path d="M613 306l4 11 3-13ZM635 306l-4 11-3-13Z" fill="#fff"/>
    </g>
  </g>
  <g class="snore asleep" fill="#dfe5fb" font-weight="700">
    <text x="540" y="214" font-size="20">z</text>
    <g class="deep"><text x="550" y="190" font-size="28">Z</text><text x="572" y="164" font-size="36">Z</text></g>
  </g>`;

const MOUSE = `
  <g class="mouse"><g transform="translate(250 346)"><g class="facing">
    <path d="M-28-8q-22 4-26-12t-16-12" fill="none" stroke="#e9a3ae" stroke-width="3.5" stroke-linecap="round"/>
    <path d="M-32 0C-36-38 8-44 38-8Q40 0 30 0Z" fill="#d8d3cf"/>
    <circle cx="8" cy="-32" r="12" fill="#d8d3cf"/><circle cx="8" cy="-32" r="7.5" fill="#e9a3ae"/>
    <circle cx="23" cy="-15" r="2.6" fill="#1b2233"/><circle cx="39" cy="-6" r="3.5" fill="#c85a72"/>
  </g></g></g>`;

export class Kitchen {
  picture = drawing(
    "0 0 900 400",
    `<defs>${CHEESE}</defs>${ROOM}
    <g class="pile">${PILE.map(([x, y]) => `<use href="#cheese" x="${72 + x}" y="${374 + y}"/>`).join("")}</g>
    <g class="bait"><use href="#cheese" transform="translate(470 346) scale(1.35)"/></g>${CAT}${MOUSE}`,
  );

  /** @param {"deep" | "light"} sleeper */
  enter(sleeper) {
    this.picture.dataset.sleeper = sleeper;
    this.show("waiting");
    flourish(this.picture, { opacity: [0.2, 1] }, 300);
  }

  /** @param {"waiting" | "offered" | "fetching" | "caught" | "home"} moment */
  show(moment) {
    this.picture.dataset.moment = moment;
    if (moment === "caught") {
      const head = find(".head", SVGElement, this.picture);
      flourish(head, { rotate: ["0deg", "-3deg", "2deg", "0deg"] }, 350);
    }
  }

  /** @param {number} count */
  showPile(count) {
    for (const [index, piece] of this.picture.querySelectorAll(".pile use").entries()) {
      piece.classList.toggle("held", index < count);
    }
  }
}
