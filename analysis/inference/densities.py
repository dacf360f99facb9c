"""Densities whose library versions are too slow for an inner loop."""

import math
from typing import Any

import jax.numpy as jnp


def beta_log_density(value: Any, mean: Any, precision: Any) -> Any:
    """log Beta(value; mean·precision, (1 − mean)·precision), several times faster than with `gammaln`.

    Each gamma function is shifted up by three, where Stirling's series is good to 3e-7.
    """
    a, b = mean * precision, (1 - mean) * precision
    return (
        (a - 1) * jnp.log(value)
        + (b - 1) * jnp.log1p(-value)
        + jnp.log(_rising(a) * _rising(b) / _rising(precision))
        + _stirling(precision + 3)
        - _stirling(a + 3)
        - _stirling(b + 3)
        + (3 - math.log(2 * math.pi) / 2)
    )


def _rising(x: Any) -> Any:
    return x * (x + 1) * (x + 2)


def _stirling(x: Any) -> Any:
    """log Γ(x) without the terms −x + log √(2π), which sum to a constant in a beta function."""
    inverse = 1 / x
    square = inverse * inverse
    return (x - 0.5) * jnp.log(x) + inverse * (1 / 12 - square * (1 / 360 - square / 1260))
