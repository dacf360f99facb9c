/** The pictures on the tokens, on a 24 × 24 grid. Shape alone tells them apart. */
import { drawing } from "../choices/motion.js";
import { element } from "../shell/dom.js";

/** @type {Record<string, string>} */
const SHAPES = {
  anchor:
    "M11 7.8a3 3 0 1 1 2 0V9h3v2h-3v8q4-.5 5.5-4H16l4-4 2 5q-2 6-10 6T2 16l2-5 4 4H5.5Q7 18.5 11 19v-8H8V9h3Z",
  arrow: "M12 2l9 10h-5.5v10h-7V12H3Z",
  bell: "M12 2q1.5 0 1.5 1.5Q18 5 18 11q0 4 3 7H3q3-3 3-7 0-6 4.5-7.5Q10.5 2 12 2ZM9.5 19.5h5a2.5 2.5 0 0 1-5 0Z",
  boat: "M13 1l8 14h-8ZM11 5v10H4ZM2 17h20l-4 5H6Z",
  bolt: "M15 1L4 14h6l-1 9L20 9h-6.5Z",
  cloud: "M6 19a4.5 4.5 0 0 1-.5-9 6.5 6.5 0 0 1 12.5-1 5 5 0 0 1 0 10Z",
  cross: "M9 2h6v7h7v6h-7v7H9v-7H2V9h7Z",
  crown: "M2 6l5.5 5L12 3l4.5 8L22 6l-2 11H4ZM4 18.5h16V21H4Z",
  cup: "M3 6h15v1.5a4.5 4.5 0 0 1 0 9q-1 3.5-4 3.5H8q-5 0-5-6ZM18 9.5v5a2.5 2.5 0 0 0 0-5Z",
  diamond: "M12 1l8 11-8 11-8-11Z",
  drop: "M12 1q7.5 9 7.5 14a7.5 7.5 0 0 1-15 0Q4.5 10 12 1Z",
  fish: "M1 12q8-11 16-2l6-4v12l-6-4q-8 9-16-2ZM6 11a1.2 1.2 0 1 0 0-.1Z",
  flag: "M4 2h2.5v1.5H21L17 9l4 5.5H6.5V22H4Z",
  flower:
    "M9 7.5a4 4 0 1 1 6 0 4.2 4.2 0 1 1 2.2 6.2A4.2 4.2 0 1 1 12 17.5a4.2 4.2 0 1 1-5.2-3.8A4.2 4.2 0 1 1 9 7.5ZM9.5 12a2.5 2.5 0 1 0 0-.1Z",
  heart: "M12 22Q2 14 2 8.5a5.2 5.2 0 0 1 10-2 5.2 5.2 0 0 1 10 2Q22 14 12 22Z",
  hexagon: "M7 3h10l5.5 9L17 21H7l-5.5-9Z",
  hourglass: "M4 2h16v3l-6.5 7L20 19v3H4v-3l6.5-7L4 5Z",
  house: "M12 2l11 10h-3v9h-5.5v-6h-5v6H4v-9H1Z",
  key: "M11.3 10.5H23V17h-2.5v-3.5H19V16h-2.5v-2.5h-5.2a5.3 5.3 0 1 1 0-3ZM4 12a2 2 0 1 0 0-.1Z",
  leaf: "M21 3Q23 21 7 19l8-10-11 13-1.5-1.3L5 17Q2 3 21 3Z",
  moon: "M12 2a10 10 0 1 0 10 12A8 8 0 0 1 12 2Z",
  mushroom: "M2 13a10 10 0 0 1 20 0h-7l1 9H8l1-9ZM7 8.5a1.5 1.5 0 1 0 0-.1ZM13.5 8a1.8 1.8 0 1 0 0-.1Z",
  note: "M8 4l13-2v14.5A3.5 3.5 0 1 1 19 13.3V7l-9 1.4v10.1A3.5 3.5 0 1 1 8 15.3Z",
  pinwheel: "M12 12V1l6 5.5ZM12 12h11l-5.5 6ZM12 12v11l-6-5.5ZM12 12H1l5.5-6Z",
  ring: "M2 12a10 10 0 1 0 0-.1ZM6.5 12a5.5 5.5 0 1 0 0-.1Z",
  shield: "M12 2l9 3q0 13-9 17Q3 18 3 5ZM12 5v14q6-3.5 6.5-12Z",
  star: "M12 1l3.2 7.3 7.8.7-6 5.3 1.8 7.7-6.8-4-6.8 4L7 14.3 1 9l7.8-.7Z",
  sun: "M7 12a5 5 0 1 0 0-.1ZM12 0l2 5h-4ZM12 24l-2-5h4ZM0 12l5-2v4ZM24 12l-5 2v-4ZM3.5 3.5l5 2-3 3ZM20.5 3.5l-2 5-3-3ZM20.5 20.5l-5-2 3-3ZM3.5 20.5l2-5 3 3Z",
  tree: "M12 1l6 8h-3l6 9h-7v5h-4v-5H3l6-9H6Z",
  umbrella: "M1 12a11 10 0 0 1 22 0H13v7a3.5 3.5 0 0 1-7 0h2a1.5 1.5 0 0 0 3 0v-7Z",
  // Only in practice.
  square: "M4 4h16v16H4Z",
  triangle: "M12 2l10 18H2Z",
  stripes: "M3 4h18v4H3ZM3 10h18v4H3ZM3 16h18v4H3Z",
};

/** No red or green, which would hint at loss or gain. */
const INKS = ["#1f4fa3", "#7a3aa8", "#8a4b12", "#2b3147", "#0b6481"];

/** @param {string} symbol */
export function token(symbol) {
  const ink = INKS[Object.keys(SHAPES).indexOf(symbol) % INKS.length];
  const picture = drawing("0 0 24 24", `<path d="${SHAPES[symbol]}" fill="${ink}" fill-rule="evenodd"/>`);
  return element("span", { class: "token", "data-symbol": symbol }, picture);
}
