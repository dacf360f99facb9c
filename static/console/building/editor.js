/** A form that is checked and previewed as it is typed. The server does both, with the page's own template. */
import { find } from "../../shell/dom.js";
import { send, swap } from "./requests.js";
import { forget, keep, keptData, warnBeforeClosing } from "./unsaved.js";

const PAUSE_MS = 350;
const editor = () => find("#editor", HTMLFormElement);
let timer = 0;
let edits = 0;
/** @type {HTMLInputElement | HTMLTextAreaElement | null} */
let lastWritten = null;

/** Inside the frame, so that it stays scrolled where it is. @param {Document} answer */
function showPreview(answer) {
  const [frame, source] = [document, answer].map((page) => page.querySelector("iframe"));
  if (!frame || !source) return;
  const body = new DOMParser().parseFromString(source.srcdoc, "text/html").body;
  if (frame.contentDocument?.querySelector("link")) frame.contentDocument.body?.replaceWith(body);
  else frame.srcdoc = source.srcdoc;
}

/** @param {Document} answer */
function showFindings(answer) {
  for (const part of document.querySelectorAll("[data-fresh]")) {
    const fresh = answer.getElementById(part.id);
    if (fresh && fresh.innerHTML !== part.innerHTML) part.replaceChildren(...fresh.childNodes);
  }
  for (const marks of document.querySelectorAll(".marks")) {
    const isWrong = marks.querySelector(".wrong") !== null;
    document.getElementById(marks.id.replace("marks-", ""))?.setAttribute("aria-invalid", String(isWrong));
  }
  showPreview(answer);
  if (answer.querySelector("#editor[data-saved]")) forget();
}

async function check() {
  const asked = edits;
  const answer = await send(editor(), new FormData(editor()));
  if (answer && asked === edits) showFindings(answer);
}

function noteEdit() {
  edits += 1;
  keep(editor());
  clearTimeout(timer);
  timer = window.setTimeout(check, PAUSE_MS);
}

/** On a slow connection, someone may type before this script has loaded. */
function isTypedIn() {
  /** @type {NodeListOf<HTMLInputElement | HTMLTextAreaElement>} */
  const boxes = editor().querySelectorAll("[type=text], textarea");
  return [...boxes].some((box) => box.value !== box.defaultValue);
}

/** Show the form anew, as after a question is added or moved. @param {Document} answer */
export function showForm(answer) {
  edits += 1;
  swap("#editor", answer);
  keep(editor());
  showFindings(answer);
  if (editor().hasAttribute("data-saved")) forget();
}

async function restore() {
  const data = keptData(editor());
  if (!data && isTypedIn()) noteEdit();
  if (!data || editor().hasAttribute("data-sent")) return;
  editor().inert = true;
  const answer = await send(editor(), data);
  editor().inert = false;
  if (answer) showForm(answer);
  find("#restored", HTMLElement).hidden = !answer || editor().hasAttribute("data-saved");
}

/** A question shows only the fields of its kind of answer. @param {HTMLSelectElement} menu */
function showKind(menu) {
  for (const field of menu.closest("fieldset")?.querySelectorAll("[data-kinds]") ?? []) {
    field.toggleAttribute("hidden", !field.getAttribute("data-kinds")?.split(" ").includes(menu.value));
  }
}

/** @param {string} text */
function insert(text) {
  const target = lastWritten?.isConnected
    ? lastWritten
    : document.querySelector("[data-condition], .writing");
  if (!(target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement)) return;
  target.closest("details")?.setAttribute("open", "");
  if (target !== lastWritten) target.setSelectionRange(target.value.length, target.value.length);
  target.focus();
  target.setRangeText(text, target.selectionStart ?? 0, target.selectionEnd ?? 0, "end");
  target.dispatchEvent(new Event("input", { bubbles: true }));
}

export function startEditor() {
  addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLElement) || !editor().contains(target)) return;
    if (target instanceof HTMLSelectElement && target.closest("[data-kind]")) showKind(target);
    noteEdit();
  });
  addEventListener("focusin", ({ target }) => {
    const isText = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
    if (isText && target.matches("[data-condition], .writing")) lastWritten = target;
  });
  addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    if (target.dataset.insert) insert(target.dataset.insert);
    if (target.matches("[data-forget]")) forget();
  });
  addEventListener("submit", ({ target }) => {
    if (target !== editor()) return;
    clearTimeout(timer);
    keep(editor());
  });
  warnBeforeClosing();
  restore();
}
