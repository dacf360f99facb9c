/**
 * The sleeping-predator task, as a mouse fetching cheese from beside a cat.
 *
 * @typedef {{risk: number}} Scene
 * @typedef {{trials: number, max_tokens: number, risks: number[]}} Setup
 * @typedef {import("../shell/contract.js").Context<Setup, import("../choices/ladder.js").View<Scene>>} Context
 */
import { Board, points } from "../choices/board.js";
import { control } from "../choices/input.js";
import { goOn, playLadders, rehearsal, stopHere } from "../choices/ladder.js";
import { hold } from "../choices/motion.js";
import { element } from "../shell/dom.js";
import { Kitchen } from "./kitchen.js";

/** Uneven waits for each token, so that a response time isn't the beat of a rhythm. */
const TOKEN_DELAYS_MS = [500, 850, 600, 950, 450, 750, 650];
const DASH_MS = 350;
const OUTCOME_MS = 1300;

/**
 * @param {Context} context
 * @returns {import("../choices/ladder.js").Game<Scene>}
 */
function predatorGame(context) {
  const { max_tokens, risks } = context.setup;
  const board = new Board(context, "predator", "The sleeping cat");
  const kitchen = new Kitchen();
  const sign = element("p", { class: "sign", "aria-hidden": "true" });
  let tokensShown = 0;
  board.scene.append(kitchen.picture, sign);
  return {
    board,
    trialName: "Cat",
    go: control("go", " ", "button", "Fetch"),
    stop: control("stop", "Enter", "button", "Leave"),
    top: () => max_tokens,

    begin({ risk }, tokens) {
      const deep = risk === Math.min(...risks);
      const name = element("strong", {}, deep ? "Deep sleeper" : "Light sleeper");
      sign.replaceChildren(name, ` wakes on ${Math.round(100 * risk)}% of fetches`);
      kitchen.enter(deep ? "deep" : "light");
      kitchen.showPile(tokens);
    },

    async offer(_, tokens, advice) {
      kitchen.show("waiting");
      kitchen.showPile(tokens);
      board.say(tokens ? `Your pile: ${points(tokens)}.` : "Wait for the cheese…");
      await hold(TOKEN_DELAYS_MS[tokensShown++ % TOKEN_DELAYS_MS.length]);
      kitchen.show("offered");
      const description = tokens ? "" : `${sign.textContent}. Space fetches, Enter leaves.`;
      board.say(advice ?? `Fetch it, or leave with ${points(tokens)}?`, description);
    },

    async attempt() {
      kitchen.show("fetching");
      await hold(DASH_MS);
    },

    async end({ failed, pot }) {
      kitchen.showPile(pot);
      kitchen.show(failed ? "caught" : "home");
      if (failed) board.say(`The cat woke! ${pot ? `${points(pot)} lost.` : "You leave with nothing."}`);
      else board.say(`${pot === max_tokens ? "That was the last piece. " : ""}Home with ${points(pot)}.`);
      await hold(OUTCOME_MS);
    },
  };
}

/**
 * Both practice cats are of one kind, so that practice invites no comparison between kinds.
 *
 * @param {Context} context
 */
export function practice(context) {
  const scene = { risk: Math.max(...context.setup.risks) };
  const moves = [...goOn(2, "Fetch two pieces."), stopHere("Now leave with your pile.")];
  const script = [
    { scene, moves, failed: false, pot: 2 },
    { scene, moves: goOn(3, "This time, keep fetching until the cat wakes."), failed: true, pot: 2 },
  ];
  return playLadders(predatorGame(context), rehearsal(script));
}

/** @param {Context} context */
export function play(context) {
  const { view, act, setup } = context;
  return playLadders(predatorGame(context), { view, act, trials: setup.trials });
}
