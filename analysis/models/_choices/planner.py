"""Pessimistic planning on ladders."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import jax
import jax.numpy as jnp

from analysis.inference import Data, Model, Parameter, Values
from analysis.inference.densities import counts_log_density, log_logistic
from analysis.models._choices.ladders import Ladders, Rule
from analysis.models._choices.parameters import BETA, W
from analysis.pessimism.beliefs import mixture
from analysis.population import log_uniform, uniform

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


@dataclass(frozen=True, eq=False)
class Planner(Rule):
    """Values do not depend on the history, so they are worked out once for all trials of a kind."""

    fixed: Values
    learns = False

    @cached_property
    def model(self) -> Model:
        return replace(super().model, total=self.total)

    def log_odds(self, values: Values, history: Data) -> Any:
        return self._work_back(values, 0, 0)[1]

    def log_likelihood(self, values: Values, data: Data) -> Any:
        def up(reached: Any, log_odds: Any) -> tuple[Any, Any]:
            went_on = reached + log_logistic(log_odds)
            return went_on, jnp.stack([went_on, reached + log_logistic(-log_odds)])

        endings = jax.lax.scan(up, jnp.zeros(len(self.ladders.kinds)), self.log_odds(values, data))[1]
        return endings[data["last_rung"], data["stopped"].astype(int), data["kind"]]

    def total(self, values: Values, data: Data) -> Any:
        return self._work_back(values, data["times_went"], data["times_stopped"])[0]

    def _work_back(self, values: Values, went: Any, stopped: Any) -> tuple[Any, Any]:
        """The log-likelihood (K) of these counts, and the log odds (R, K): β·edge + bias."""
        ladders, zeros = self.ladders, jnp.zeros(len(self.ladders.kinds))
        # With the values copied for each kind, and all arithmetic in the loop, gradients need no slow sums.
        values = {name: zeros + value for name, value in {**values, **self.fixed}.items()}

        @partial(jax.checkpoint, prevent_cse=False)
        def back(above: Any, here: Any) -> tuple[Any, Any]:
            """`prospect` is what the rung above is worth beyond its pot, and `edge` is Q(go) − Q(stop)."""
            (prospect, total), (rung, is_open, pot, gain, risk, went, stopped) = above, here
            risk = ladders.believed_risk(values, rung, risk)
            risk = values["odds"] * risk / (1 - risk + values["odds"] * risk)
            edge = is_open * (1 - risk) * (gain + prospect) - risk * (1 + values["loss_aversion"]) * pot
            best, log_odds = jnp.maximum(edge, 0), values["beta"] * edge + values["bias"]
            total += counts_log_density(log_odds, went, stopped)
            return (mixture(values["w"], best, edge - best), total), log_odds

        counts = (jnp.broadcast_to(count, ladders.pot.shape) for count in (went, stopped))
        rungs = (ladders.rung, ladders.open, ladders.pot, ladders.gain, ladders.risk, *counts)
        (_, total), log_odds = jax.lax.scan(back, (zeros, zeros), rungs, reverse=True)
        return total, log_odds


def _beliefs(ladders: Ladders) -> tuple[Parameter, ...]:
    if not ladders.has_size:
        return (ODDS,)
    if ladders.shows_size:
        return ODDS_BESIDE_SIZE, SIZE
    # Both only move one stopping point, as λ does, and a group free in all three mixes far too slowly.
    return ODDS.held(), SIZE.held()


@cache
def planners(ladders: Ladders) -> tuple[Planner, Planner]:
    """The pessimism model, and the same with w = 1."""
    every = (replace(W, firmness=20), LOSS_AVERSION, BETA, BIAS, *_beliefs(ladders))

    def planner(name: str, description: str, **fixed: float) -> Planner:
        free = tuple(parameter for parameter in every if parameter.name not in fixed)
        return Planner(name, description, ladders, free, {p.name: POPULATION[p.name] for p in free}, fixed)

    return (
        planner("pessimism", "Plans ahead, trusting later choices only with weight w"),
        planner("no-pessimism", "Plans ahead, trusting later choices fully (w = 1)", w=1.0),
    )
