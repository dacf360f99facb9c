/**
 * Instructions, practice and the comprehension check that come before a task.
 *
 * @typedef {{prompt: string, options: string[], answer: number, hint: string}} Question
 * @typedef {{pages: string[], questions: Question[]}} Briefing
 */
import { element, nextEvent } from "./dom.js";

/**
 * @param {string} label
 * @param {string} [style]
 */
const button = (label, style = "") => element("button", { class: `button ${style}`, type: "button" }, label);

/**
 * Show a card and wait for one of its buttons.
 *
 * @param {HTMLElement} stage
 * @param {string} eyebrow
 * @param {Node[]} content
 * @param {HTMLButtonElement[]} buttons
 */
function showCard(stage, eyebrow, content, buttons) {
  const card = element(
    "section",
    { class: "card", tabindex: "-1" },
    element("p", { class: "eyebrow" }, eyebrow),
    ...content,
    element("div", { class: "actions" }, ...buttons),
  );
  stage.replaceChildren(card);
  scrollTo(0, 0);
  card.focus({ preventScroll: true });
  return clicked(buttons);
}

/** @param {HTMLButtonElement[]} buttons */
async function clicked(buttons) {
  return Promise.race(buttons.map((each) => nextEvent(each, "click").then(() => each)));
}

/**
 * @param {HTMLElement} stage
 * @param {string} title
 * @param {string[]} pages  HTML that the server made from the task's Markdown.
 * @param {string} lastLabel
 */
async function showInstructions(stage, title, pages, lastLabel) {
  for (let index = 0; index < pages.length; ) {
    const text = element("div");
    text.innerHTML = pages[index];
    const next = button(index === pages.length - 1 ? lastLabel : "Next");
    const buttons = index ? [next, button("Back", "secondary")] : [next];
    const eyebrow = `Instructions · ${index + 1} of ${pages.length}`;
    index += (await showCard(stage, eyebrow, [element("h1", {}, title), text], buttons)) === next ? 1 : -1;
  }
}

/**
 * @param {Question} question
 * @param {number} index
 */
function questionField(question, index) {
  const inputs = question.options.map(() => element("input", { type: "radio", name: `question-${index}` }));
  const feedback = element("p", { class: "notice warning", role: "alert", hidden: "" });
  const field = element(
    "fieldset",
    { class: "question" },
    element("legend", {}, question.prompt),
    ...inputs.map((input, n) => element("label", { class: "option" }, input, question.options[n])),
    feedback,
  );
  const answered = () => inputs.some((input) => input.checked);
  const check = () => {
    feedback.hidden = inputs[question.answer].checked;
    feedback.textContent = answered() ? `Not quite. ${question.hint}` : "Please choose an answer.";
    return feedback.hidden;
  };
  return { field, answered, check };
}

/**
 * @param {HTMLElement} stage
 * @param {Question[]} questions
 * @param {() => Promise<void>} reread
 * @returns {Promise<number>} How many tries it took.
 */
async function askQuestions(stage, questions, reread) {
  const fields = questions.map(questionField);
  const content = [element("h1", {}, "A quick check"), ...fields.map(({ field }) => field)];
  const buttons = [button("Check my answers"), button("Read the instructions again", "secondary")];
  let attempts = 0;
  let pressed = showCard(stage, "Before you begin", content, buttons);
  while (true) {
    if ((await pressed) !== buttons[0]) {
      await reread();
      pressed = showCard(stage, "Before you begin", content, buttons);
      continue;
    }
    if (fields.every(({ answered }) => answered())) attempts += 1;
    const [wrong] = fields.filter(({ check }) => !check());
    if (!wrong) return attempts;
    wrong.field.scrollIntoView({ block: "nearest" });
    pressed = clicked(buttons);
  }
}

/**
 * @param {HTMLElement} stage
 * @param {string} title
 * @param {Briefing} briefing
 * @param {(() => Promise<void>) | undefined} practice
 * @returns {Promise<{attempts: number}>}
 */
export async function brief(stage, title, { pages, questions }, practice) {
  await showInstructions(stage, title, pages, practice ? "Try a practice round" : "Continue");
  await practice?.();
  const reread = () => showInstructions(stage, title, pages, "Back to the questions");
  const attempts = questions.length ? await askQuestions(stage, questions, reread) : 1;
  const ready = [element("h1", {}, "You're ready"), element("p", {}, "From here on, it counts.")];
  if (practice || questions.length) await showCard(stage, title, ready, [button("Begin")]);
  return { attempts };
}
