"""Pessimistic planning on ladders, whatever a person believes about the risks."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from analysis.inference import Data, Model, Parameter, Values
from analysis.inference.densities import counts_log_density
from analysis.models._choices.ladders import Ladders, by_trial
from analysis.models._choices.parameters import BETA, LAPSE, LAPSES, W, with_lapses
from analysis.models._choices.rule import Rule
from analysis.pessimism.beliefs import mixture
from analysis.population import constant, log_uniform, logit_normal, uniform

LOSS_AVERSION = Parameter(
    "loss_aversion",
    "What failing costs beyond the pot, in pots. Read it together with w",
    -1,
    typical=1,
    uncertainty=0.5,
    spread=0.35,
    firmness=10,
)
BIAS = Parameter("bias", "A leaning to go on, whatever the values (log odds)", typical=0.5, firmness=20)
RECOIL = Parameter(
    "recoil",
    "How far the leaning to go on drops on the trial after a failure (log odds)",
    uncertainty=0.5,
    shared=True,
)
FORESIGHT = Parameter(
    "foresight",
    "The weight given to what comes after the next step: 0 treats every step as the last",
    0,
    1,
    typical=0.7,
    spread=1.2,
    firmness=20,
)
PLANNING = {
    replace(W, firmness=20): uniform(0, 1),
    LOSS_AVERSION: uniform(0, 2),
    BETA: log_uniform(0.5, 5),
    BIAS: uniform(-1, 2),
    RECOIL: constant(0.3),
}
Choices = Callable[[Any], tuple[Any, Any]]  # of a rung: how often a person went on, and stopped


class Planner(Rule):
    """Works back from the top rung. Without a `foresight`, `recoil` or `lapse`, it has no such habit."""

    def beliefs(self, values: Values, trials: Data) -> tuple[Any, Any]:
        """What `believed_risk` starts from at the top, and what it is given on each rung (R, …)."""
        return None, by_trial(self.ladders.risk, trials["kind"])

    def believed_risk(self, values: Values, above: Any, here: Any) -> tuple[Any, Any]:
        """What to hand down to the rung below, and the risk on this one."""
        return above, here

    def log_odds(self, values: Values, trials: Data) -> Any:
        return self._work_back(values, trials, lambda rung: (0, 0))[1]

    def log_likelihood(self, values: Values, data: Data) -> Any:
        steps, stop = data["steps"], jnp.where(data["stopped"], data["steps"], -1)
        return self._work_back(values, data, lambda rung: (1.0 * (rung < steps), 1.0 * (rung == stop)))[0]

    def _work_back(self, values: Values, trials: Data, choices: Choices) -> tuple[Any, Any]:
        """The log-likelihood (T) of these choices, and the log odds (R, T): β·edge + bias."""
        ladders, zeros, values = self.ladders, jnp.zeros(len(trials["kind"])), {**values, **self.fixed}
        start, given = self.beliefs(values, trials)
        leaning = values["bias"] - values.get("recoil", 0) * trials["after_failure"]
        # With the values copied for each trial, and all arithmetic in the loop, gradients need no slow sums.
        values = {name: zeros + value for name, value in values.items()}

        @partial(jax.checkpoint, prevent_cse=False)
        def back(above: Any, here: Any) -> tuple[Any, Any]:
            """`prospect` is what the rung above is worth beyond its pot, and `edge` is Q(go) − Q(stop)."""
            (prospect, belief, total), (rung, is_open, pot, gain, given) = above, here
            belief, risk = self.believed_risk(values, belief, given)
            edge = is_open * ((1 - risk) * (gain + prospect) - risk * (1 + values["loss_aversion"]) * pot)
            best, log_odds = jnp.maximum(edge, 0), values["beta"] * edge + leaning
            prospect = values.get("foresight", 1) * mixture(values["w"], best, edge - best)
            return (prospect, belief, total + _log_chance(values, log_odds, *choices(rung))), log_odds

        stakes = (by_trial(table, trials["kind"]) for table in (ladders.open, ladders.pot, ladders.gain))
        rungs = (ladders.rung.ravel(), *stakes, given)
        (*_, total), log_odds = jax.lax.scan(back, (zeros, start, zeros), rungs, reverse=True)
        return total, log_odds


def _log_chance(values: Values, log_odds: Any, went: Any, stopped: Any) -> Any:
    if "lapse" not in values:
        return counts_log_density(log_odds, went, stopped)
    going, stopping = (with_lapses(values, jax.nn.sigmoid(side * log_odds)) for side in (1, -1))
    return went * jnp.log(going) + stopped * jnp.log(stopping)


class SteadyPlanner(Planner):
    """Learns nothing, so all trials of a kind are alike but for whether the last one failed."""

    @cached_property
    def model(self) -> Model:
        return replace(super().model, total=self.total)

    def habits(self, values: Values) -> list[list[list[float]]]:
        """One person's chance of going on, by whether the last trial failed, kind and rung."""
        each = {
            p.name: np.full(len(self.ladders.situations["kind"]), values[p.name]) for p in self.parameters
        }
        going = np.asarray(self.going_in_games(each, self.ladders.situations))
        return going.reshape(2, len(self.ladders.kinds), -1).tolist()

    def total(self, values: Values, data: Data) -> Any:
        went, stopped = jnp.asarray(data["times_went"]), jnp.asarray(data["times_stopped"])
        return self._work_back(values, self.ladders.situations, lambda rung: (went[rung], stopped[rung]))[0]


def with_and_without_w(rule: Planner) -> list[Rule]:
    description = "The same, but trusts its later choices fully (w = 1)"
    return [rule, replace(rule, name="no-pessimism", description=description, fixed={"w": 1.0})]


@cache
def told_rules(ladders: Ladders) -> list[Rule]:
    """For tasks that show their risks."""
    spreads = PLANNING | {FORESIGHT: logit_normal(0.65, 1.2), LAPSE: LAPSES}
    rule = SteadyPlanner(
        "pessimism", "Looks partly ahead, trusting later choices with weight w", ladders, spreads
    )
    description = "The same, but gives later steps their full weight"
    return [
        *with_and_without_w(rule),
        replace(rule, name="far-sighted", description=description, fixed={"foresight": 1.0}),
    ]
