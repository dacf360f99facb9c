"""A simulated person at the served free-choice task."""

import math

import numpy as np

from analysis.inference import Values
from analysis.models._choices.parameters import with_lapses
from analysis.models._choices.playing import Hand
from analysis.models.free_choice.learning import Mind, learn, learning_terms, log_odds
from app.steps import Json
from app.tasks.free_choice.designs import ARMS, POINTS_PER_REWARD


class Chooser:
    def __init__(self, values: Values, rng: np.random.Generator) -> None:
        self.values, self.learning, self.hand = values, learning_terms(values), Hand(rng)
        self.mind, self.block, self.learnt = Mind(), 1, 0

    def __call__(self, view: Json) -> Json:
        last = view["last"]
        if view["scene"]["block"] != self.block:
            self.mind, self.block = Mind(), view["scene"]["block"]
        elif last and last["trial"] != self.learnt:
            self.mind, self.learnt = (
                learn(self.learning, self.mind, _outcome(last)),
                last["trial"],
            )
        free, a = log_odds(self.values, self.mind)
        first, second, leaning = {
            None: ("free", "fixed", free),
            "free": ("a", "b", a),
            "fixed": ("fixed", "fixed", 0.0),
        }[view["option"]]
        chance = with_lapses(self.values, (1 + math.tanh(leaning / 2)) / 2)
        choice = first if self.hand.chooses(chance) else second
        return {"choice": choice, "rt": self.hand.milliseconds(max(chance, 1 - chance))}


def _outcome(last: Json) -> dict[str, float]:
    """A finished trial as the browser sees it, in the form that `learn` takes."""
    trial = {"free": last["option"] == "free"}
    for arm in ARMS:
        trial[f"shown_{arm}"] = arm in last["outcomes"]
        trial[f"reward_{arm}"] = last["outcomes"].get(arm, 0) / POINTS_PER_REWARD
    return trial
