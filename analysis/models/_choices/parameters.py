"""The parameters that mean the same in every choice task."""

from collections.abc import Mapping
from typing import TypeVar

from analysis.family import Measure
from analysis.inference import Parameter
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

MEASURES = {
    "w": Measure("Optimism (w)", W.meaning, anxiety_sign=-1),
    "beta": Measure("Consistency (β)", BETA.meaning),
}


def named(rules: Mapping[str, Rule], model: str, design: str) -> Rule:
    if model not in rules:
        raise WaryError(
            f"There is no model “{model}” for the {design} design. Choose from: {', '.join(rules)}."
        )
    return rules[model]
