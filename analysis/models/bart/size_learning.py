"""Learning the size of balloons that burst at about the same size every time, by Bayes' rule."""

from functools import cache
from typing import Any

import jax.numpy as jnp
import numpy as np
from scipy import special

from analysis.inference import Data, Parameter, Values
from analysis.models._choices.forward_mode import Terms
from analysis.models._choices.history import History
from analysis.models._choices.ladders import Ladders
from analysis.models._choices.parameters import LAPSE, LAPSES
from analysis.models._choices.planner import PLANNING, Planner
from analysis.population import log_normal
from app.tasks.bart.designs import PAPER_HAZARD_SD

FIRST_GUESS = Parameter(
    "first_guess",
    "The pumps that a balloon is expected to take, before any has been seen",
    0,
    typical=11,
    uncertainty=0.4,
    spread=0.25,
    firmness=10,
)
DOUBT = Parameter(
    "doubt",
    "How far out that first guess is thought to be (an SD, in pumps)",
    1,
    typical=5,
    uncertainty=0.4,
    spread=0.25,
    firmness=20,
)
SIZES = np.arange(-2, 30, 0.25)  # those that a learner entertains
SURPRISE = 1e-6  # No pump is ever quite safe or quite hopeless, so no run of luck is impossible.
RUNGS_BEYOND = 40  # A belief may reach this far past the top rung.


@cache
def _chances(rungs: int) -> tuple[np.ndarray, np.ndarray]:
    """For each size: the log chance of a trial (failed, steps, size), and of bursting on each rung."""
    risk = special.ndtr((np.arange(rungs + 1)[:, None] - SIZES) / PAPER_HAZARD_SD).clip(
        SURPRISE, 1 - SURPRISE
    )
    held = np.cumsum(np.log1p(-risk), axis=0) - np.log1p(-risk)
    burst = held + np.log(risk)
    return np.stack([held, np.roll(burst, 1, axis=0)]), np.exp(burst)


class SizesSeen(History):
    """Adds `evidence` (R): how many times better a burst on the rung above fits what has been seen."""

    def __init__(self, ladders: Ladders, games: int) -> None:
        super().__init__(ladders, games)
        self.log_chances, self.bursts = _chances(len(ladders.rung))
        self.support = np.zeros((games, len(ladders.kinds), len(SIZES)))

    def before(self, kind: np.ndarray) -> dict[str, np.ndarray]:
        support = self.support[self.games, kind]
        bursts = np.exp(support - support.max(axis=1, keepdims=True)) @ self.bursts.T
        return super().before(kind) | {"evidence": bursts[:, 1:] / bursts[:, :-1]}

    def add(self, kind: np.ndarray, steps: np.ndarray, failed: np.ndarray) -> None:
        super().add(kind, steps, failed)
        self.support[self.games, kind] += self.log_chances[failed, steps]


class SizeLearner(Planner):
    """Belief in a burst on each rung is a normal first guess times the evidence.

    It is carried down the rungs as the odds that a pump holds, which need no normalising.
    """

    history = SizesSeen

    def beliefs(self, values: Values, trials: Data) -> tuple[Terms, Any]:
        top, mean, variance = len(self.ladders.rung), values["first_guess"], values["doubt"] ** 2
        beyond = np.arange(1, RUNGS_BEYOND)
        holds_at_top = jnp.exp(beyond * (mean - top - beyond / 2) / variance).sum()
        return {"beyond": holds_at_top, "mean": mean, "precision": 1 / variance}, trials["evidence"]

    def believed_risk(self, terms: Terms, above: Any, rung: Any, hint: Any) -> tuple[Any, Any]:
        holds = hint * jnp.exp((terms["mean"] - rung - 0.5) * terms["precision"]) * (1 + above)
        return holds, 1 / (1 + holds)


def size_learner(ladders: Ladders) -> Planner:
    spreads = PLANNING | {FIRST_GUESS: log_normal(11, 0.2), DOUBT: log_normal(5, 0.2), LAPSE: LAPSES}
    description = "Learns each kind's size, and trusts later choices with weight w"
    return SizeLearner("pessimism", description, ladders, spreads)
