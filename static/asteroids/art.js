/** The artwork, painted once for each screen resolution. Sizes are in field pixels. */

import { seeded } from "./random.js";
import { FIELD_HEIGHT, FIELD_WIDTH } from "./rules.js";

/** @typedef {CanvasRenderingContext2D} Brush */
/** @typedef {{image: HTMLCanvasElement, width: number, height: number}} Sprite */

export const TURN = 2 * Math.PI;
const ASTEROID_SHAPES = 9;

/** @param {number} scale  Device pixels to a field pixel. */
export function paintArt(scale) {
  /**
   * @param {number} width
   * @param {number} height
   * @param {(brush: Brush) => void} paint  With the origin in the middle.
   * @returns {Sprite}
   */
  function sprite(width, height, paint) {
    const image = document.createElement("canvas");
    image.width = Math.round(width * scale);
    image.height = Math.round(height * scale);
    const brush = /** @type {Brush} */ (image.getContext("2d"));
    brush.setTransform(image.width / width, 0, 0, image.height / height, image.width / 2, image.height / 2);
    brush.lineJoin = "round";
    paint(brush);
    return { image, width, height };
  }
  return {
    sky: sprite(FIELD_WIDTH, FIELD_HEIGHT, paintSky),
    ship: sprite(64, 64, paintShip),
    fireball: sprite(64, 64, (brush) => glow(brush, 0, 0, 32, "#fff6d8", "#ff9a3cc0", "#ff4d2e00")),
    asteroids: Array.from({ length: ASTEROID_SHAPES }, (_, shape) =>
      sprite(40, 40, (brush) => paintAsteroid(brush, seeded(shape))),
    ),
  };
}

/** @param {Brush} brush @param {number} x @param {number} y @param {number} radius @param {...string} colours */
function glow(brush, x, y, radius, ...colours) {
  const gradient = brush.createRadialGradient(x, y, 0, x, y, radius);
  for (const [index, colour] of colours.entries())
    gradient.addColorStop(index / (colours.length - 1), colour);
  brush.fillStyle = gradient;
  brush.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
}

/** Nebulae lie on the middle line or in mirrored pairs, so that neither zone looks more inviting. @param {Brush} brush */
function paintSky(brush) {
  brush.fillStyle = "#070a1a";
  brush.fillRect(-FIELD_WIDTH / 2, -FIELD_HEIGHT / 2, FIELD_WIDTH, FIELD_HEIGHT);
  glow(brush, 230, 0, 400, "#43288080", "#2a1d6038", "#2a1d6000");
  glow(brush, -260, 0, 340, "#0f4c6e66", "#0f3a5e28", "#0f3a5e00");
  for (const side of [-1, 1]) glow(brush, 60, side * 250, 240, "#1b2a6a40", "#1b2a6a00");
  const random = seeded(7);
  for (let cloud = 0; cloud < 14; cloud++) {
    const [x, y, radius] = [700 * random() - 300, 90 * random(), 50 + 70 * random()];
    const colour = cloud % 2 ? "#a0459a" : "#3f6fd0";
    for (const side of [-1, 1]) glow(brush, x + side * 30, side * y, radius, `${colour}10`, `${colour}00`);
  }
  for (let star = 0; star < 260; star++) {
    brush.fillStyle = `rgb(190 205 255 / ${0.1 + 0.35 * random()})`;
    brush.fillRect((random() - 0.5) * FIELD_WIDTH, (random() - 0.5) * FIELD_HEIGHT, 1, 1);
  }
}

/** As tall as its 28-pixel hit box. @param {Brush} brush */
function paintShip(brush) {
  glow(brush, 0, 0, 30, "#4fd8ff50", "#4fd8ff14", "#4fd8ff00");
  for (const side of [1, -1]) {
    brush.save();
    brush.scale(1, side);
    /** @type {[colour: string, path: string][]} */
    const parts = [
      ["#2f9fe0", "M5 3 L-5 12 L-13 14 L-9 3 Z"],
      ["#9ff0ff", "M1 12 L-5 11.2 L-13 12 L-14 14 L-4 14 Z"],
      ["#3b4a6e", "M-14 0 L-14 3.5 L-9 4.5 L-9 0 Z"],
      [side > 0 ? "#cfdcf0" : "#ffffff", "M16 -0.2 Q8 5.6 -3 5.8 L-11 4 L-11 -0.2 Z"],
      ["#12365c", "M10 -0.2 Q6 3 1 2.6 L-0.5 -0.2 Z"],
    ];
    for (const [colour, path] of parts) {
      brush.fillStyle = colour;
      brush.fill(new Path2D(path));
    }
    brush.restore();
  }
  glow(brush, 4.5, -0.6, 2.4, "#9ff0ff", "#9ff0ff00");
}

/** A faceted rock that fills its 32-pixel hit box. @param {Brush} brush @param {() => number} random */
function paintAsteroid(brush, random) {
  const corners = Array.from({ length: 10 }, (_, corner) => {
    const angle = ((corner + 0.6 * random()) / 10) * TURN;
    const radius = 14.5 + 3.5 * random();
    return { x: radius * Math.cos(angle), y: radius * Math.sin(angle), angle };
  });
  const hue = 14 + 18 * random();
  const outline = new Path2D(`M${corners.map(({ x, y }) => `${x} ${y}`).join("L")}Z`);
  brush.fillStyle = `hsl(${hue} 20% 52%)`;
  brush.fill(outline);
  for (const [index, { x, y, angle }] of corners.entries()) {
    const next = corners[(index + 1) % corners.length];
    const inner = `${0.62 * next.x - 1} ${0.62 * next.y - 1}L${0.62 * x - 1} ${0.62 * y - 1}`;
    brush.fillStyle = `hsl(${hue} 21% ${47 - 19 * Math.cos(angle - 0.5) + 5 * random()}%)`;
    brush.fill(new Path2D(`M${x} ${y}L${next.x} ${next.y}L${inner}Z`));
  }
  for (let crater = 0; crater < 3; crater++) {
    const [angle, radius] = [((crater + 0.6 * random()) / 3) * TURN, 1.4 + 2 * random()];
    for (const [offset, lightness] of [
      [0.8, 64],
      [0, 36],
    ]) {
      brush.beginPath();
      brush.arc(5.5 * Math.cos(angle) - 1 + offset, 5.5 * Math.sin(angle) - 1 + offset, radius, 0, TURN);
      brush.fillStyle = `hsl(${hue} 20% ${lightness}%)`;
      brush.fill();
    }
  }
  brush.strokeStyle = `hsl(${hue} 35% 76% / 0.55)`;
  brush.lineWidth = 0.9;
  brush.stroke(outline);
}
