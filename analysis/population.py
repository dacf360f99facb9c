"""How parameters vary among simulated people.

A spread turns standard-normal scores into values and keeps their order, so that a correlation planted
between scores carries over to the parameters.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from analysis.inference import Parameter

Spread = Callable[[np.ndarray], np.ndarray]


def uniform(low: float, high: float) -> Spread:
    return lambda scores: low + (high - low) * special.ndtr(scores)


def log_uniform(low: float, high: float) -> Spread:
    return lambda scores: low * (high / low) ** special.ndtr(scores)


def normal(mean: float, sd: float) -> Spread:
    return lambda scores: mean + sd * scores


def log_normal(median: float, sd: float) -> Spread:
    return lambda scores: median * np.exp(sd * scores)


def logit_normal(median: float, sd: float) -> Spread:
    return lambda scores: special.expit(special.logit(median) + sd * scores)


def constant(value: float) -> Spread:
    return lambda scores: np.full(len(scores), float(value))


def around_typical(parameter: Parameter, sd: float = 0.6) -> Spread:
    """For a parameter of which only its declaration is known."""
    return lambda scores: parameter.constrain(
        parameter.centre + (0 if parameter.shared else sd * parameter.spread) * scores
    )
