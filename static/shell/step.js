/** Runs one step's page: opens the link, briefs, hands the stage to the step's module, and moves on. */
import { brief } from "./briefing.js";
import { element, find, sleep } from "./dom.js";
import { Link } from "./link.js";

const PATIENCE_MS = 2500;

const page = JSON.parse(find("#page", HTMLScriptElement).text);
const stage = find("#stage", HTMLElement);
const dialog = find("#waiting", HTMLDialogElement);
const help = find(".help", HTMLDetailsElement);
const link = new Link(page.link);
const takeover = new AbortController();
let blocked = false;
let overdue = false;

function showStatus() {
  const [start, share] = page.span;
  find("#progress", HTMLProgressElement).value = start + share * link.reply.progress;
  const saving = find("#saving", HTMLElement);
  saving.hidden = !link.failing;
  saving.textContent = link.failing ? "Offline: your work is kept and will be sent" : "";
  const waiting = blocked && (link.failing || overdue) && !takeover.signal.aborted;
  if (waiting && !dialog.open) dialog.showModal();
  if (!waiting) dialog.close();
}

/**
 * Wait for the server, and say so if it is slow or away.
 *
 * @template T
 * @param {Promise<T>} answer
 */
async function waitFor(answer) {
  blocked = true;
  showStatus();
  const timer = setTimeout(() => {
    overdue = true;
    showStatus();
  }, PATIENCE_MS);
  const result = await answer;
  clearTimeout(timer);
  blocked = overdue = false;
  showStatus();
  return result;
}

/** @param {object} record */
function act(record) {
  link.add(record);
  return waitFor(link.settled());
}

/** @returns {import("./contract.js").Context} */
function freshContext() {
  const own = element("div");
  if (!takeover.signal.aborted) stage.replaceChildren(own);
  scrollTo(0, 0);
  return {
    stage: own,
    setup: page.setup,
    view: link.reply.view,
    currency: page.currency,
    act,
    save: (record) => link.add(record),
    signal: takeover.signal,
  };
}

/** Reloading while the server is away would swap this page for the browser's error page. */
async function reloadWhenReachable() {
  const reachable = () =>
    fetch(location.href, { method: "HEAD" }).then(
      (response) => response.status < 500,
      () => false,
    );
  while (!(await reachable())) await sleep(1000);
  if (page.link.next) location.assign(page.link.next);
  else location.reload();
}

async function run() {
  const loading = import(find("#step-module", HTMLLinkElement).href);
  await waitFor(link.open());
  const module = await loading;
  if (link.reply.next_seq === 0) {
    const practice = module.practice && (() => module.practice(freshContext()));
    await act(await brief(stage, page.title, page.briefing, practice));
  }
  if (!link.reply.done) await module.play(freshContext());
  await waitFor(link.settled());
}

/** Help lies over the stage, so it folds away when the person goes back to the task. @param {Event} event */
function foldHelp({ target }) {
  if (target instanceof Node && !help.contains(target)) help.open = false;
}

addEventListener("click", foldHelp);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") help.open = false;
  if (event.key === " " || event.key === "Enter") foldHelp(event);
});
link.addEventListener("change", showStatus);
link.addEventListener("lost", () => waitFor(sleep(1000).then(reloadWhenReachable)));
link.addEventListener("taken-over", () => {
  takeover.abort();
  stage.replaceChildren(find("#taken-over", HTMLTemplateElement).content.cloneNode(true));
  showStatus();
});
dialog.addEventListener("cancel", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => {
  if (link.pending && link.failing) event.preventDefault();
});

try {
  await run();
} catch (error) {
  // The server holds the place, so starting the page afresh loses nothing.
  if (!takeover.signal.aborted) reportError(error);
  await sleep(3000);
}
if (!takeover.signal.aborted) await waitFor(reloadWhenReachable());
