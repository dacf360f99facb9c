"""The normal population that people are drawn from, and the priors on it.

All of it is one vector, the *group*: regression coefficients for the means, log SDs, then shared parameters.
Arrays are (chain, group entry) or (chain, parameter, person), on the unbounded scale.
"""

from typing import NamedTuple

import numpy as np

from analysis.inference.model import Model

EFFECT_PRIOR = 0.5  # SD of the prior on an effect per SD of covariate, in units of the parameter's `spread`


class Group(NamedTuple):
    coefficients: np.ndarray  # (…, parameter, intercept and covariates)
    log_sd: np.ndarray  # (…, parameter)
    shared: np.ndarray  # (…, shared parameter)

    def vector(self) -> np.ndarray:
        flat = self.coefficients.reshape(*self.log_sd.shape[:-1], -1)
        return np.concatenate([flat, self.log_sd, self.shared], axis=-1)


class Population:
    def __init__(self, model: Model, covariates: np.ndarray) -> None:
        """`covariates` is (covariate, person), standardised. It may have no rows."""
        self.design = np.vstack([np.ones(covariates.shape[1]), covariates])
        self.spread = np.array([parameter.spread for parameter in model.personal])
        self.firmness = np.array([parameter.firmness for parameter in model.personal])
        others = len(covariates)
        self.centre = Group(
            np.array([[parameter.centre] + [0] * others for parameter in model.personal]),
            np.log(self.spread),
            np.array([parameter.centre for parameter in model.shared]),
        )
        self.scale = Group(
            np.array([[p.uncertainty] + [EFFECT_PRIOR * p.spread] * others for p in model.personal]),
            np.ones_like(self.spread),
            np.array([parameter.uncertainty for parameter in model.shared]),
        )
        self._centre, self._scale = self.centre.vector(), self.scale.vector()
        self.log_sds = slice(self.centre.coefficients.size, self.centre.coefficients.size + len(self.spread))

    def split(self, group: np.ndarray) -> Group:
        coefficients = group[..., : self.log_sds.start].reshape(*group.shape[:-1], len(self.spread), -1)
        return Group(coefficients, group[..., self.log_sds], group[..., self.log_sds.stop :])

    def log_prior(self, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log density of each entry, and its gradient. The SDs are scaled chi, the rest normal."""
        distance = (group - self._centre) / self._scale
        density, gradient = -(distance**2) / 2, -distance / self._scale
        relative = distance[..., self.log_sds]
        density[..., self.log_sds] = self.firmness * (relative - np.exp(2 * relative) / 2)
        gradient[..., self.log_sds] = self.firmness * (1 - np.exp(2 * relative))
        return density, gradient

    def redraw(self, group: np.ndarray, personal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A Gibbs update of the means and SDs, given everyone's values. It needs no likelihood."""
        _, log_sd, shared = self.split(group)
        precision, pull = self._coefficients_given(personal, log_sd)
        noise = np.linalg.cholesky(precision) @ rng.standard_normal((*precision.shape[:-1], 1))
        coefficients = np.linalg.solve(precision, pull + noise)[..., 0]

        # Draw each SD as if its logarithm had a flat prior, then accept by the real prior.
        squares = ((personal - coefficients @ self.design) ** 2).sum(axis=-1)
        proposed = np.log(squares / rng.chisquare(personal.shape[-1], squares.shape)) / 2
        current, proposal = (Group(coefficients, entry, shared).vector() for entry in (log_sd, proposed))
        gain = self.log_prior(proposal)[0] - self.log_prior(current)[0]
        return np.where(-rng.exponential(size=gain.shape) < gain, proposal, current)

    def reflect(self, group: np.ndarray, personal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Mirror the means and SDs in their likeliest values: a longer step than `redraw` (Adler 1981)."""
        coefficients, log_sd, shared = self.split(group)
        coefficients = 2 * np.linalg.solve(*self._coefficients_given(personal, log_sd))[..., 0] - coefficients

        squares = ((personal - coefficients @ self.design) ** 2).sum(axis=-1)
        count, firm = personal.shape[-1] - self.firmness, self.firmness / self.spread**2
        mirrored = np.log((np.sqrt(count**2 + 4 * firm * squares) - count) / (2 * firm)) - log_sd
        here, there = (
            -count * entry - (squares * np.exp(-2 * entry) + firm * np.exp(2 * entry)) / 2
            for entry in (log_sd, mirrored)
        )
        log_sd = np.where(-rng.exponential(size=here.shape) < there - here, mirrored, log_sd)
        return Group(coefficients, log_sd, shared).vector()

    def _coefficients_given(self, personal: np.ndarray, log_sd: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients' precision, and its product with their mean."""
        weight, prior = np.exp(-2 * log_sd)[..., None], self.scale.coefficients**-2.0
        products, identity = self.design @ self.design.T, np.eye(len(self.design))
        pull = weight * (personal @ self.design.T) + prior * self.centre.coefficients
        return weight[..., None] * products + prior[..., None] * identity, pull[..., None]


def partly_redrawn(
    personal: np.ndarray, expected: np.ndarray, sd: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Everyone's values, with one or more drawn afresh from the population. Accept by likelihood alone."""
    order = rng.random(personal.shape)
    changed = order <= np.maximum(order.min(axis=1), rng.random(order[:, 0].shape) ** 2)[:, None]
    return np.where(changed, expected + sd[..., None] * rng.standard_normal(personal.shape), personal)
