"""The exponential-weight mean-variance model (Park et al., 2021): learn the risk, and look one pump ahead."""

from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from analysis.inference import Data, Parameter, Values
from analysis.inference.densities import log_logistic
from analysis.models._choices.forward_mode import Sweep, Terms
from analysis.models._choices.ladders import Ladders
from analysis.models._choices.rule import Rule, endings_of, side_taken
from analysis.population import log_uniform, uniform


class MeanVariance(Rule):
    def log_odds(self, values: Values, trials: Data) -> Any:
        return _after(self.ladders.rung, _terms(values, trials))

    def log_likelihood(self, values: Values, data: Data) -> Any:
        rungs = {"rung": self.ladders.rung[:, 0].astype(np.float32)}
        # Nothing passes from rung to rung, but a sweep skips those that nobody reached.
        sweep = Sweep(lambda _: (), lambda *_: ((), 0.0), _one_choice, reverse=True)
        balloons = _terms(values, data), endings_of(data)
        return jax.lax.map(lambda one: sweep.total({}, one[0], one[1], rungs), balloons)


def _one_choice(terms: Any, _: Any, here: Terms) -> Any:
    side = side_taken(here)
    return side * side * log_logistic(side * _after(here["rung"], terms))


def _terms(values: Values, history: Data) -> tuple[Any, Any, Any]:
    """τ·((1 − p) − p·λs + ρ·p(1 − p)·(1 + λs)²) on each balloon, as a quadratic in the pumps so far, s."""
    pumps, prior = history["earlier_steps"], values["prior_risk"]
    seen = history["earlier_failures"] / jnp.maximum(pumps, 1)
    risk = prior - jnp.expm1(-values["learning_rate"] * pumps) * (seen - prior)
    tau, loss, liking = (
        values["consistency"],
        values["loss_aversion"],
        values["risk_preference"] * risk * (1 - risk),
    )
    return tau * (1 - risk + liking), tau * loss * (2 * liking - risk), tau * loss**2 * liking


def _after(pumps: Any, terms: tuple[Any, Any, Any]) -> Any:
    return terms[0] + pumps * (terms[1] + pumps * terms[2])


@cache
def ewmv_rule(ladders: Ladders) -> Rule:
    # Risks, and the weight that a variance can bear, scale with how many pumps a balloon takes.
    risk, rate, weight = (scale / ladders.lifetime for scale in (0.7, 0.05, 0.5))
    parameters = (
        Parameter("prior_risk", "Believed risk of a pump before any experience (ψ)", 0, 1, typical=risk),
        Parameter("learning_rate", "How fast experience replaces that belief (ξ)", 0, typical=rate),
        Parameter(
            "risk_preference", "Liking for a variable outcome (ρ)", uncertainty=2 * weight, spread=2 * weight
        ),
        Parameter("loss_aversion", "The weight of a loss against a gain (λ)", 0, typical=1, uncertainty=1),
        Parameter("consistency", "How closely choices follow utility (τ)", 0, typical=8, uncertainty=1),
    )
    population = {
        "prior_risk": log_uniform(risk / 2, min(2 * risk, 0.9)),
        "learning_rate": log_uniform(rate / 4, 4 * rate),
        "risk_preference": uniform(-weight, weight),
        "loss_aversion": log_uniform(0.7, 3),
        "consistency": log_uniform(4, 16),
    }
    description = "Learns the risk, and weighs the next pump's mean and variance"
    return MeanVariance("ewmv", description, ladders, {p: population[p.name] for p in parameters})
