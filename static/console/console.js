/** What the console's pages do in the browser. They are rendered on the server, and work without most of it. */
import { element, find, sleep } from "../shell/dom.js";

const DAY_SECONDS = 86_400;
const COPIED_MS = 1500;
const OWN_REQUEST = { headers: { "Wary-Fetch": "1" } };

/**
 * The server writes times in UTC. An axis also gives its span, which decides how much of a date to show.
 * @param {ParentNode} within
 */
function showLocalTimes(within) {
  for (const node of within.querySelectorAll("[data-time]")) {
    const days = Number(node.getAttribute("data-span") ?? Number.NaN) / DAY_SECONDS;
    /** @type {Intl.DateTimeFormatOptions} */
    const format = {
      ...(days < 1 ? {} : days < 3 ? { weekday: "short" } : { day: "numeric", month: "short" }),
      ...(days >= 3 ? {} : { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }),
    };
    node.textContent = new Date(1000 * Number(node.getAttribute("data-time"))).toLocaleString([], format);
  }
}

/** Swap in the server's latest version of the page for as long as that asks for it. */
async function stayCurrent() {
  let live = find("#live", HTMLElement);
  while (live.dataset.seconds) {
    await sleep(1000 * Number(live.dataset.seconds));
    if (document.hidden) continue;
    const response = await fetch(location.href, OWN_REQUEST).catch(() => null);
    if (response?.status === 403) return location.reload(); // signed out
    const text = response?.ok ? await response.text().catch(() => "") : "";
    const latest = new DOMParser().parseFromString(text, "text/html").getElementById("live");
    find("#stale", HTMLElement).hidden = latest !== null;
    if (!latest) continue;
    showLocalTimes(latest);
    if (latest.isEqualNode(live)) continue;
    const controls = () => /** @type {HTMLElement[]} */ ([...live.querySelectorAll("a, button")]);
    const focused = controls().indexOf(/** @type {HTMLElement} */ (document.activeElement));
    live.replaceWith(latest);
    live = latest;
    controls()[focused]?.focus({ preventScroll: true });
    /** @type {HTMLElement | null} */ (live.querySelector("[data-when-ready]"))?.click();
  }
}

/** @param {HTMLElement} button  Copies the text just before it. */
async function copy(button) {
  const source = /** @type {Element} */ (button.previousElementSibling);
  getSelection()?.selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    button.textContent = "Press Ctrl+C"; // browsers keep the clipboard from pages on plain HTTP
  }
  await sleep(COPIED_MS);
  button.textContent = "Copy";
}

/** @param {HTMLDetailsElement} panel */
async function showReplay(panel) {
  const stage = find(".stage", HTMLElement, panel);
  if (!panel.open) return stage.replaceChildren();
  try {
    const [module, { setup, entries }] = await Promise.all([
      import(String(panel.dataset.replay)),
      fetch(String(panel.dataset.entries), OWN_REQUEST).then((response) => response.json()),
    ]);
    module.replay(stage, setup, entries);
  } catch (error) {
    stage.replaceChildren(element("p", { class: "notice error" }, "The replay did not load. Please reload."));
    reportError(error);
  }
}

/**
 * The button stays usable, in case the upload is stopped, and has its own words again after Back.
 * @param {HTMLElement} button
 * @param {string} words
 */
function showWaiting(button, words) {
  const own = button.textContent;
  if (own === words) return;
  button.textContent = words;
  addEventListener("pagehide", () => button.replaceChildren(own ?? ""), { once: true });
}

addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.matches("[data-copy]")) copy(target);
  if (target.matches("[data-back]")) history.back();
});
addEventListener("submit", (event) => {
  const { confirm: question, slow } = /** @type {HTMLElement} */ (event.target).dataset;
  if (question && !confirm(question)) event.preventDefault();
  else if (slow && event.submitter) showWaiting(event.submitter, slow);
});
for (const panel of document.querySelectorAll("details")) {
  if (!panel.dataset.replay) continue;
  panel.addEventListener("toggle", () => showReplay(panel));
  showReplay(panel);
}
// Otherwise Back and Reload would offer to send the refused form again, or show the browser's error page.
if (document.querySelector("[data-answers-form]")) history.replaceState(null, "", location.href);
showLocalTimes(document);
stayCurrent();
