"""The parameters that mean the same in every choice task."""

from collections.abc import Mapping
from typing import Any, TypeVar

import jax
import jax.numpy as jnp

from analysis.family import Measure
from analysis.inference import Parameter, Values
from analysis.inference.densities import log_logistic
from analysis.population import constant
from app.errors import WaryError

Rule = TypeVar("Rule")

# Together, these two SDs make one person's w nearly uniform before any data.
W = Parameter(
    "w",
    "How far a person counts on choosing well later: 1 is an optimist, 0 a pessimist",
    0,
    1,
    uncertainty=1,
    spread=1.5,
)
BETA = Parameter(
    "beta", "How closely choices follow values (inverse temperature)", 0, typical=2, uncertainty=1
)
LAPSE = Parameter(
    "lapse", "The share of choices made at random", 0, 1, typical=0.02, uncertainty=0.7, shared=True
)
LAPSES = constant(0.02)

MEASURES = {
    "w": Measure("Optimism (w)", W.meaning, anxiety_sign=-1),
    "beta": Measure("Consistency (β)", BETA.meaning),
    "lapse": Measure("Lapses", LAPSE.meaning),
}


def with_lapses(values: Values, chance: Any) -> Any:
    """The chance of one of two answers, if the model has a `lapse`."""
    return chance + values["lapse"] * (0.5 - chance) if "lapse" in values else chance


def log_chance(values: Values, log_odds: Any) -> Any:
    """Of the answer that has these log odds."""
    return (
        jnp.log(with_lapses(values, jax.nn.sigmoid(log_odds)))
        if "lapse" in values
        else log_logistic(log_odds)
    )


def named(rules: Mapping[str, Rule], model: str, design: str) -> Rule:
    if model not in rules:
        raise WaryError(
            f"There is no model “{model}” for the {design} design. Choose from: {', '.join(rules)}."
        )
    return rules[model]
