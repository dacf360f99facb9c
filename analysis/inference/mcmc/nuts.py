"""NumPyro's No-U-Turn Sampler, as a slow check on Wary's own.

The priors are written again here, and JAX works out every gradient. The two samplers share the model, the
starting points, and the sites, which only choose the coordinates.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpyro import distributions
from numpyro.infer import NUTS

from analysis.inference.likelihood import Likelihood, summed
from analysis.inference.mcmc.starts import Start
from analysis.inference.mcmc.trace import Trace
from analysis.inference.runtime import compile_kernel, in_parallel

WARM_UP = 400
ACCEPTANCE = 0.9


class Nuts:
    def __init__(self, rng: np.random.Generator, likelihood: Likelihood, start: Start) -> None:
        self.learned, self.sweeps, self.divergences = start, 0, 0
        coordinates = _Coordinates(likelihood, start)
        kernel = NUTS(potential_fn=coordinates.potential, target_accept_prob=ACCEPTANCE)
        self._states = [
            kernel.init(jax.random.key(rng.integers(2**31)), WARM_UP, coordinates.point(group, values))
            for group, values in zip(start.group, start.values, strict=True)
        ]
        self._step = compile_kernel(lambda state: kernel.sample(state, (), {}))
        self._place = compile_kernel(lambda point: coordinates.place(point)[:2])

    @property
    def position(self) -> tuple[np.ndarray, np.ndarray]:
        groups, values = zip(*(self._place(state.z) for state in self._states), strict=True)
        return np.array(groups), np.array(values)

    def warm_up(self, progress: Callable[[float], None]) -> None:
        while self.sweeps < WARM_UP:
            self.sweep()
            progress(self.sweeps / WARM_UP)
        self.divergences = 0

    def sweep(self) -> None:
        # The first call compiles. Made in parallel, it would compile once on every core.
        self._states = (
            in_parallel(self._step, self._states) if self.sweeps else list(map(self._step, self._states))
        )
        self.sweeps += 1
        self.divergences += sum(bool(state.diverging) for state in self._states)

    def retune(self, trace: Trace, laggard: bool, stuck: bool) -> bool:
        return False


class _Coordinates:
    """The group's distance from the guide in the guide's SDs, and people's residuals."""

    def __init__(self, likelihood: Likelihood, start: Start) -> None:
        self.model, self.guide, self.population = likelihood.model, start.guide, start.guide.population
        self.data = {name: jnp.moveaxis(values, 0, -1) for name, values in likelihood.data.items()}
        self.root = np.linalg.cholesky(np.linalg.inv(start.guide.information))
        self.precision = np.moveaxis(start.guide.sites.precision, -1, 0)
        self.pull = start.guide.sites.slope(start.guide.frame.mean[0]).T
        self.dither = likelihood.dither[:, 0]
        # Without this, the sum over people would be too large for float32.
        self.baseline = likelihood.totals(start.values, self.population.split(start.group).shared).max(axis=0)

    def point(self, group: np.ndarray, values: np.ndarray) -> dict[str, Any]:
        mean, factor = map(np.asarray, self._conditional(group))
        residual = np.einsum("nji,nj->ni", factor, values.T - mean)
        return {
            "group": jnp.asarray(np.linalg.solve(self.root, group - self.guide.group)),
            "people": jnp.asarray(residual),
        }

    def place(self, point: dict[str, Any]) -> tuple[Any, Any, Any]:
        """The group, everyone's values, and the log Jacobian."""
        group = self.guide.group + self.root @ point["group"]
        mean, factor = self._conditional(group)
        offset = jax.scipy.linalg.solve_triangular(factor, point["people"][..., None], trans=1, lower=True)
        return group, (mean + offset[..., 0]).T, -jnp.log(jnp.diagonal(factor, axis1=1, axis2=2)).sum()

    def potential(self, point: dict[str, Any]) -> Any:
        population, (group, values, log_jacobian) = self.population, self.place(point)
        (coefficients, log_sd, shared), centre, scale = (
            population.split(group),
            population.centre,
            population.scale,
        )
        log_prior = (
            distributions.Normal(centre.coefficients, scale.coefficients).log_prob(coefficients).sum()
            + distributions.Normal(centre.shared, scale.shared).log_prob(shared).sum()
            + distributions.Normal(coefficients @ population.design, jnp.exp(log_sd)[:, None])
            .log_prob(values)
            .sum()
        )
        # firmness × (SD / spread)² is chi-squared. Its large constant would swamp float32 if it were held.
        log_ratio = 2 * (log_sd - centre.spreads)
        log_prior += (population.firmness / 2 * (log_ratio - jnp.expm1(log_ratio))).sum()
        fits = summed(self.model, jnp.concatenate([values, shared[:, None] + self.dither]), self.data)
        return -(log_prior + (fits - self.baseline).sum() + log_jacobian)

    def _conditional(self, group: Any) -> tuple[Any, Any]:
        """Site × population for each person: its mean, and the Cholesky factor of its precision."""
        coefficients, log_sd, _ = self.population.split(group)
        weight, anchor = jnp.exp(-2 * log_sd), self.guide.frame.mean[0].T
        # The small share added to the diagonal keeps a very sharp site positive definite in float32.
        factor = jnp.linalg.cholesky(self.precision * (1 + 1e-5 * np.eye(len(weight))) + jnp.diag(weight))
        pull = self.pull + weight * ((coefficients @ self.population.design).T - anchor)
        return anchor + jax.scipy.linalg.cho_solve((factor, True), pull[..., None])[..., 0], factor
