"""Models of tasks where a person either stops and keeps a pot, or goes on and risks it.

There are K kinds of ladder with up to R rungs, and a person plays T trials.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from analysis.inference import Data, Model, Parameter, Values
from analysis.models._choices.parameters import BETA, W
from analysis.pessimism.beliefs import mixture
from analysis.population import Spread, log_uniform, uniform
from app.tasks.choices.ladder import Ladder

MAX_KINDS = 64

# Choices mostly show the product odds·(1 + λ). With both factors log-normal, that ridge is straight. They
# can't show which of these four differs between people, so the priors on the SDs are firm.
LOSS_AVERSION = Parameter(
    "loss_aversion",
    "What failing costs beyond the pot, in pots. Read it together with w",
    -1,
    typical=1,
    uncertainty=0.5,
    spread=0.35,
    firmness=40,
)
BIAS = Parameter("bias", "A leaning to go on, whatever the values (log odds)", typical=0.5, firmness=20)
ODDS = Parameter(
    "odds",
    "Believed odds of failing, over the true odds",
    0,
    typical=1,
    uncertainty=0.3,
    spread=0.3,
    firmness=40,
)
SIZE = Parameter(
    "size",
    "Believed size of the balloons, over the true size",
    0,
    typical=1,
    uncertainty=0.2,
    spread=0.2,
    firmness=20,
)
# A population that overrates the odds looks like one that underrates the size, so only size may do so.
ODDS_BESIDE_SIZE = replace(ODDS, uncertainty=0.05)
POPULATION = {
    "w": uniform(0, 1),
    "loss_aversion": uniform(0, 2),
    "beta": log_uniform(0.5, 5),
    "bias": uniform(-1, 2),
    "odds": log_uniform(0.5, 2),
    "size": uniform(0.7, 1.3),
}


@dataclass(frozen=True)
class Ladders:
    """The kinds of trial in a data set. Arrays are (R, K), and 0 past a ladder's top."""

    kinds: tuple[Ladder, ...]
    unit: str  # what a step is called, in the plural

    @property
    def has_size(self) -> bool:
        """Whether `believed_risk` depends on a parameter `size`."""
        return False

    def _table(self, rungs: Callable[[Ladder], Any]) -> np.ndarray:
        table = np.zeros((max(ladder.top for ladder in self.kinds), len(self.kinds)))
        for kind, ladder in enumerate(self.kinds):
            table[: ladder.top, kind] = rungs(ladder)
        return table

    @cached_property
    def pot(self) -> np.ndarray:
        return self._table(lambda ladder: ladder.pots[:-1])

    @cached_property
    def gain(self) -> np.ndarray:
        return self._table(lambda ladder: np.diff(ladder.pots))

    @cached_property
    def risk(self) -> np.ndarray:
        return self._table(lambda ladder: ladder.risks)

    @cached_property
    def open(self) -> np.ndarray:
        """Where there is a choice to make."""
        return self._table(lambda ladder: 1) > 0

    @property
    def rung(self) -> np.ndarray:
        return np.arange(len(self.pot))[:, None]

    def believed_risk(self, values: Values) -> Any:
        return self.risk


@dataclass(frozen=True, eq=False)
class Rule:
    """How a person chooses. `log_odds(values, history)` is for going on at each rung.

    It is (R, K) for a rule that ignores the history, and (R, T) for one that `learns` from it. The history
    is `earlier_steps` and `earlier_failures`: for each trial, the totals so far on its kind of ladder.
    """

    name: str
    description: str
    ladders: Ladders
    parameters: tuple[Parameter, ...]
    population: Mapping[str, Spread]
    log_odds: Callable[[Values, Data], Any]
    learns: bool = False

    @cached_property
    def model(self) -> Model:
        return Model(self.name, self.parameters, self._log_likelihood, self._predict, self.description)

    @cached_property
    def compiled(self) -> Callable[[Values, Data], Any]:
        return jax.jit(self.log_odds)

    def _log_likelihood(self, values: Values, data: Data) -> Any:
        """Of each trial. Without learning, the logarithms are taken once for all trials of a kind."""
        log_odds, last, stopped = self.log_odds(values, data), data["last_rung"], data["stopped"]
        if self.learns:
            rung = self.ladders.rung
            chosen = jnp.where((rung == last) & stopped, -log_odds, log_odds)
            return jnp.where(rung <= last, jax.nn.log_sigmoid(chosen), 0).sum(axis=0)
        going_on = jnp.cumsum(jax.nn.log_sigmoid(log_odds), axis=0)
        return jnp.stack([going_on, going_on - log_odds])[stopped.astype(int), last, data["kind"]]

    def _predict(self, values: Values, data: Data) -> dict[str, Any]:
        """The chance of going on, and the mean steps to expect on trials that don't fail."""
        ladders = self.ladders
        kinds, trials = (data["kind"], data["observed"]) if self.learns else (slice(None), data["kind_count"])
        going = jax.nn.sigmoid(self.log_odds(values, data)) * jnp.asarray(ladders.open)[:, kinds]
        reach = jnp.cumprod(going * (1 - jnp.asarray(ladders.risk)[:, kinds]), axis=0)
        reach, leave = jnp.pad(reach, ((1, 0), (0, 0)), constant_values=1), jnp.pad(going, ((0, 1), (0, 0)))
        banked = (trials * reach * (1 - leave)).sum(axis=1) + 1e-30
        return {
            "going": going,
            f"predicted_adjusted_{ladders.unit}": banked @ np.arange(len(banked)) / banked.sum(),
        }


def advantage(ladders: Ladders, values: Values) -> Any:
    """(R, K): Q(go) − Q(stop), worked back from the top of each ladder."""
    risk = ladders.believed_risk(values)
    risk = values["odds"] * risk / (1 - risk + values["odds"] * risk)
    safe = ladders.open * (1 - risk)
    immediate = safe * ladders.gain - risk * (1 + values["loss_aversion"]) * ladders.pot

    def back(prospect: Any, rung: Any) -> tuple[Any, Any]:
        """`prospect` is what the rung above is worth beyond its pot."""
        edge = rung[0] + rung[1] * prospect
        best = jnp.maximum(edge, 0)
        return mixture(values["w"], best, edge - best), edge

    short = len(safe) <= 8
    return jax.lax.scan(back, jnp.zeros(len(ladders.kinds)), (immediate, safe), reverse=True, unroll=short)[1]


@cache
def pessimism_rules(ladders: Ladders) -> tuple[Rule, Rule]:
    """The pessimism model, and the same with w = 1."""

    def rule(name: str, description: str, **fixed: float) -> Rule:
        def log_odds(values: Values, history: Data) -> Any:
            return values["beta"] * advantage(ladders, {**values, **fixed}) + values["bias"]

        belief = (ODDS_BESIDE_SIZE, SIZE) if ladders.has_size else (ODDS,)
        every = (replace(W, firmness=20), LOSS_AVERSION, BETA, BIAS, *belief)
        free = tuple(parameter for parameter in every if parameter.name not in fixed)
        return Rule(name, description, ladders, free, {p.name: POPULATION[p.name] for p in free}, log_odds)

    return (
        rule("pessimism", "Plans ahead, trusting later choices only with weight w"),
        rule("no-pessimism", "Plans ahead, trusting later choices fully (w = 1)", w=1.0),
    )
