/**
 * Reading, restoring and checking one question's control.
 *
 * @typedef {object} Question
 * @property {"likert" | "choice" | "slider" | "number" | "text"} type
 * @property {number} low
 * @property {number} high
 * @property {boolean} whole
 * @property {boolean} required
 */

import { find } from "../shell/dom.js";

const NO_LIMIT = 1e9;

export class Field {
  /** @param {HTMLFieldSetElement} element @param {Question} question */
  constructor(element, question) {
    this.element = element;
    this.question = question;
    this.inputs = /** @type {HTMLInputElement[]} */ ([...element.elements]);
  }

  /** Make the control show `raw`, where "" is no answer. @param {string} raw */
  show(raw) {
    const [input] = this.inputs;
    if (input.type === "radio") {
      for (const radio of this.inputs) radio.checked = radio.value === raw;
    } else if (input.value !== raw) {
      input.value = raw;
    }
    if (input.type !== "range") return;
    // A native slider always has a value, so its handle stays hidden until the person gives one.
    input.classList.toggle("unset", raw === "");
    input.setAttribute("aria-valuetext", raw || "No answer yet");
    find(".slider-value", HTMLElement, this.element).textContent = raw && `Your answer: ${raw}`;
  }

  /** The answer as the server takes it. @param {string} raw */
  value(raw) {
    const text = raw.trim();
    if (text === "") return null;
    if (this.question.type === "text") return text;
    // A whole number with a separator in it, such as 1,000, must not be read as 1.
    const pattern = this.question.whole ? /^-?\d+$/ : /^-?(\d+|\d*\.\d+|\d*,(\d\d?|\d{4,}))$/;
    return pattern.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
  }

  /** Why the page can't be sent with this answer, or "". @param {string} raw */
  problem(raw) {
    const { type, low, high, whole, required } = this.question;
    const value = this.value(raw);
    if (value === null) return required ? "We need this answer before you can go on." : "";
    if (type !== "number" || (Number(value) >= low && Number(value) <= high)) return "";
    const from = low > -NO_LIMIT ? ` from ${low}` : "";
    const to = high < NO_LIMIT ? ` up to ${high}` : "";
    return `Please type a ${whole ? "whole number" : "number"}${from}${to}, ${whole ? "in digits" : "with a point for any decimals"}.`;
  }

  /** @param {"" | "blank" | "invalid"} state @param {string} [note] */
  mark(state, note = "") {
    this.element.dataset.state = state;
    find(".item-note", HTMLElement, this.element).textContent = note;
    if (this.question.type === "number")
      this.inputs[0].setAttribute("aria-invalid", String(state === "invalid"));
  }

  focus() {
    this.inputs[0].focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "center" });
  }
}
