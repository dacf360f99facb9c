/** What the builder's pages do in the browser. Without it they still work, a page load at a time. */
import { showForm, startEditor } from "./editor.js";
import { send, swap } from "./requests.js";
import { forgetSaved, listUnsaved } from "./unsaved.js";

/**
 * Move, add or remove something, and keep one's place on the page.
 * @param {HTMLButtonElement} button
 * @param {HTMLFormElement} form
 */
async function pressInPlace(button, form) {
  const body = new FormData(form, button);
  const [action, place] = button.value.split(":");
  form.inert = true;
  const answer = await send(form, body);
  form.inert = false;
  // Sent the ordinary way, it leads to whatever explains the failure.
  if (!answer) return form.requestSubmit(button);
  if (form.id === "editor") showForm(answer);
  else swap("main", answer);
  listUnsaved();
  const by = { up: -1, down: 1 }[action] ?? 0;
  const moved = place?.replace(/\d+$/, (number) => String(Number(number) + by));
  const beside = [...document.querySelectorAll("button")].filter((one) => one.value.endsWith(`:${moved}`));
  const usable = beside.filter((one) => !one.disabled);
  const next = by ? usable.find((one) => one.value.startsWith(action)) : null;
  /** @type {HTMLElement | null} */
  const resume = document.querySelector("[data-resume] :is(input, textarea)");
  (next ?? usable[0] ?? resume)?.focus({ preventScroll: !by });
}

addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest("[data-in-place]");
  if (!(button instanceof HTMLButtonElement) || !button.form) return;
  event.preventDefault();
  // By the second click of a double-click, another row may be under the pointer.
  if (event.detail < 2) pressInPlace(button, button.form);
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
forgetSaved();
listUnsaved();
if (document.getElementById("editor")) startEditor();
