"""Densities whose library versions are too slow for an inner loop."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

# log(1 + x) / x between 0 and 1, highest power first
_LOG1P = (
    Chebyshev.interpolate(lambda x: np.log1p(x) / x, 8, (0, 1)).convert(kind=Polynomial).coef[::-1].tolist()
)


def beta_log_density(log_value: Any, log_rest: Any, mean: Any, precision: Any) -> Any:
    """log Beta(x; mean·precision, (1 − mean)·precision), given log x and log(1 − x)."""
    a, b = mean * precision, (1 - mean) * precision
    return (a - 1) * log_value + (b - 1) * log_rest + log_gamma(precision) - log_gamma(a) - log_gamma(b)


def log_logistic_and_slope(x: Any) -> tuple[Any, Any]:
    """log(1 / (1 + e⁻ˣ)), to within 1e-7."""
    small = jnp.exp(-abs(x))  # One exponential serves both.
    # For numbers between 0 and 1, a polynomial is several times quicker than the logarithm.
    log1p = small * reduce(lambda so_far, term: so_far * small + term, _LOG1P)
    return jnp.minimum(x, 0) - log1p, jnp.where(x > 0, small, 1) / (1 + small)


def _log_gamma_and_slope(x: Any) -> tuple[Any, Any]:
    """log Γ(x) for x in (0, 1e9), several times faster than `gammaln`.

    The argument is shifted up by three, where Stirling's series is good to 3e-7.
    """
    shifted, rising = x + 3, x * (x + 1) * (x + 2)
    both = 1 / (shifted * rising)  # One division serves for two.
    inverse, log = both * rising, jnp.log(shifted)
    square = inverse * inverse
    value = (shifted - 0.5) * log - shifted + inverse * (1 / 12 - square * (1 / 360 - square / 1260))
    slope = log - inverse * (0.5 + inverse * (1 / 12 - square * (1 / 120 - square / 252)))
    return (
        value - jnp.log(rising) + math.log(2 * math.pi) / 2,
        slope - (3 * x * (x + 2) + 2) * both * shifted,
    )


def _differentiable(value_and_slope: Callable[[Any], tuple[Any, Any]]) -> Callable[[Any], Any]:
    """The value alone, for which JAX uses the slope that came with it."""
    function: Any = jax.custom_jvp(lambda x: value_and_slope(x)[0])

    @function.defjvp
    def _(primals: tuple[Any], tangents: tuple[Any]) -> tuple[Any, Any]:
        value, slope = value_and_slope(*primals)
        return value, slope * tangents[0]

    return function


log_logistic = _differentiable(log_logistic_and_slope)
log_gamma = _differentiable(_log_gamma_and_slope)


@jax.custom_jvp
def slope_once(x: Any) -> Any:
    """`x` itself, with the gradient that reaches it computed once and not again for each parameter behind it.

    The compiler repeats cheap work rather than store its result, but never repeats a division.
    """
    return x


slope_once.defjvps(lambda tangent, _, x: tangent / (1 + 0 * x))
