/**
 * The Balloon Analogue Risk Task.
 *
 * @typedef {{colour: string, start_pot: number, max_pumps: number, stakes?: import("./stakes.js").Stake[]}} Scene
 * @typedef {{design: string, trials: number, lookahead: number}} Setup
 * @typedef {import("../shell/contract.js").Context<Setup, import("../choices/ladder.js").View<Scene>>} Context
 */
import { Board, points } from "../choices/board.js";
import { control } from "../choices/input.js";
import { goOn, playLadders, rehearsal, stopHere } from "../choices/ladder.js";
import { hold } from "../choices/motion.js";
import { element } from "../shell/dom.js";
import { Meadow } from "./meadow.js";
import { describeStakes, stakeCards } from "./stakes.js";

/** Where stakes change from pump to pump, a double press must not take the next one unread. */
const SLOW_STROKE_MS = 500;
/** A `paper` balloon all but never bursts this many pumps below a size that its kind has survived. */
const SAFE_MARGIN = 2;
const OUTCOME_MS = 1200;
const SMALLEST_FULL_POT = 20;
/** @type {Record<string, string>} */
const LOOKS = { orange: "Orange striped balloon", blue: "Blue dotted balloon" };

/**
 * @param {Scene} scene
 * @param {number} pumps
 */
function potAfter({ start_pot, stakes }, pumps) {
  return start_pot + (stakes ? stakes.slice(0, pumps).reduce((sum, { gain }) => sum + gain, 0) : pumps);
}

/**
 * @param {Scene} scene
 * @param {number} pumps
 */
function fullness(scene, pumps) {
  return potAfter(scene, pumps) / Math.max(SMALLEST_FULL_POT, potAfter(scene, scene.max_pumps));
}

/**
 * @param {Context} context
 * @returns {import("../choices/ladder.js").Game<Scene>}
 */
function balloonGame(context) {
  const board = new Board(context, "bart", "Balloons");
  const meadow = new Meadow();
  const cards = element("div", { class: "stakes", "aria-hidden": "true" });
  const { design, lookahead } = context.setup;
  /** @type {Record<string, number>} The most pumps survived so far, by colour. */
  const survived = {};
  let introduced = false;
  board.scene.append(meadow.picture, cards);
  return {
    board,
    trialName: "Balloon",
    go: control("pump", " ", "button", "Pump"),
    stop: control("bank", "Enter", "button", "Bank"),
    top: (scene) => scene.max_pumps,

    // One pump decides a `paper` burst, so a pot that was never reached would teach the wrong size.
    lookahead: ({ colour }, pumps) =>
      design === "paper" && pumps > (survived[colour] ?? 0) - SAFE_MARGIN ? 0 : lookahead,

    begin(scene, pumps) {
      meadow.attach(scene.colour, fullness(scene, pumps));
      introduced = false;
    },

    offer(scene, pumps, advice) {
      const pot = potAfter(scene, pumps);
      const stakes = scene.stakes ?? [];
      meadow.showPot(pot);
      cards.replaceChildren(...stakeCards(stakes, pumps));
      const look = introduced ? "" : `${LOOKS[scene.colour] ?? "New balloon"}. Space pumps, Enter banks.`;
      board.say(advice ?? `Pump, or bank ${points(pot)}?`, `${look} ${describeStakes(stakes, pumps)}`);
      introduced = true;
    },

    async attempt(scene, pumps) {
      meadow.pump(fullness(scene, pumps + 1));
      if (scene.stakes) await hold(SLOW_STROKE_MS);
    },

    async end({ scene, steps, failed, pot }) {
      const held = steps - Number(failed);
      survived[scene.colour] = Math.max(held, survived[scene.colour] ?? 0);
      meadow.showPot(pot);
      cards.replaceChildren(...stakeCards(scene.stakes ?? [], held));
      if (failed) {
        meadow.burst(fullness(scene, steps));
        board.say(`It burst on pump ${steps}, so you lose its ${points(pot)}.`);
      } else {
        meadow.release();
        board.say(`${steps === scene.max_pumps ? "No pumps left. " : ""}${points(pot)} banked.`);
      }
      await hold(OUTCOME_MS);
    },
  };
}

/** Practice balloons are grey, so that they teach nothing about the real ones. @param {string} design */
function practiceScript(design) {
  if (design === "probe") {
    const stakes = [
      { gain: 4, risk: 0.2 },
      { gain: 3, risk: 0.5 },
    ];
    const scene = { colour: "grey", start_pot: 5, max_pumps: 2, stakes };
    const first = goOn(1, "This balloon holds 5 points. The cards show what each pump does. Pump once.");
    const bank = stopHere("It held. You never have to take the second pump: bank instead.");
    return [
      { scene, moves: [...first, bank], failed: false, pot: 9 },
      { scene, moves: goOn(2, "This time, try both pumps."), failed: true, pot: 9 },
    ];
  }
  const start = design === "paper" ? 1 : 0;
  const scene = { colour: "grey", start_pot: start, max_pumps: 19 };
  const moves = [...goOn(3, "Pump three times."), stopHere("Now bank the points.")];
  return [
    { scene, moves, failed: false, pot: start + 3 },
    { scene, moves: goOn(5, "This time, keep pumping to see a burst."), failed: true, pot: start + 4 },
  ];
}

/** @param {Context} context */
export function practice(context) {
  return playLadders(balloonGame(context), rehearsal(practiceScript(context.setup.design)));
}

/** @param {Context} context */
export function play(context) {
  const { view, act, setup } = context;
  return playLadders(balloonGame(context), { view, act, trials: setup.trials });
}
