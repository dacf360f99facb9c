"""The exponential-weight mean-variance model (Park et al., 2021): learn the risk, and look one pump ahead."""

from functools import cache
from typing import Any

import jax.numpy as jnp

from analysis.inference import Data, Parameter, Values
from analysis.models._choices.ladders import Ladders, Rule
from analysis.population import log_uniform, uniform


@cache
def ewmv_rule(ladders: Ladders) -> Rule:
    def log_odds(values: Values, history: Data) -> Any:
        pumps, prior = history["earlier_steps"], values["prior_risk"]
        seen = history["earlier_failures"] / jnp.maximum(pumps, 1)
        risk = prior - jnp.expm1(-values["learning_rate"] * pumps) * (seen - prior)
        loss = values["loss_aversion"] * ladders.rung
        variance = risk * (1 - risk) * (1 + loss) ** 2
        return values["consistency"] * (1 - risk - risk * loss + values["risk_preference"] * variance)

    # Risks, and the weight that a variance can bear, scale with how many pumps a balloon takes.
    lifetime = float((ladders.open * (1 - ladders.risk)).cumprod(axis=0).sum(axis=0).mean()) + 1
    risk, rate, weight = 0.7 / lifetime, 0.05 / lifetime, 0.5 / lifetime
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
    return Rule("ewmv", description, ladders, parameters, population, log_odds, learns=True)
