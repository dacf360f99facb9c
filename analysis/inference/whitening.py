"""Coordinates in which people are nearly independent of the group, and nearly standard normal.

Each person's likelihood is approximated by a Gaussian, their *site*. Site × population gives a mean and a
triangular factor, and the person's *residual* z is defined by: values = mean + factorᵀ z. The variational fit
takes z to be standard normal. MCMC corrects for that, so poor sites cost it time but not accuracy.
"""

from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analysis.inference.population import Group, Population

MAX_SHARPNESS = 1e8  # A site's precision over the population's. Beyond this, float32 sees only one point.


class Sites(NamedTuple):
    """log-likelihood ≈ shift·x − xᵀ·precision·x / 2, for each person."""

    precision: np.ndarray  # (parameter, parameter, person)
    shift: np.ndarray  # (parameter, person)

    @classmethod
    def through(cls, point: np.ndarray, slope: np.ndarray, curvature: np.ndarray, sd: np.ndarray) -> "Sites":
        """Sites with this slope at this point, and as much of `curvature` as bends downward.

        Upward bends are flattened, so that site × population is a proper Gaussian whatever the group.
        """
        scale = np.outer(sd, sd)
        sizes, axes = np.linalg.eigh(np.moveaxis(curvature, -1, 0) * scale)
        precision = (
            np.einsum("nik,nk,njk->ijn", axes, sizes.clip(0, MAX_SHARPNESS), axes, order="C")
            / scale[..., None]
        )
        return cls(precision, slope + times(precision, point))

    def of(self, people: np.ndarray) -> "Sites":
        return Sites(self.precision[..., people], self.shift[:, people])

    def centred(self, mean: np.ndarray, expected: np.ndarray, weight: np.ndarray) -> "Sites":
        """The same curvature, shifted to put people at `mean` in a population of this mean and precision."""
        return Sites(self.precision, times(self.precision, mean) + weight * (mean - expected))

    def height(self, point: np.ndarray) -> np.ndarray:
        return (point * (self.shift + self.slope(point))).sum(axis=-2) / 2

    def slope(self, point: np.ndarray) -> np.ndarray:
        return self.shift - times(self.precision, point)


def times(matrices: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Each person's matrix times their vector."""
    return np.einsum("...ijn,...jn->...in", matrices, vectors)


def curvature(offsets: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Minus the mean Hessian, by regressing gradients on centred points, both (point, parameter, person)."""
    across = offsets.transpose(2, 1, 0)
    found = np.linalg.solve(across @ offsets.transpose(2, 0, 1), across @ slopes.transpose(2, 0, 1))
    return -np.moveaxis(found + found.swapaxes(1, 2), 0, -1) / 2


class Point(NamedTuple):
    """Everyone's place in a frame, as (chain, parameter, person)."""

    residual: np.ndarray
    force: np.ndarray  # The part of the gradient that the sites miss, with respect to residuals


class Frame:
    """The whitened coordinates of every person, at one group for each chain."""

    def __init__(self, population: Population, sites: Sites, group: np.ndarray) -> None:
        self.population, self.sites, self.group = population, sites, group
        coefficients, self.spreads, self.shared = population.split(group)
        self.log_sd = population.log_sd(self.spreads)
        self.expected = coefficients @ population.design
        self.weight = np.exp(-2 * self.log_sd)[..., None]

    # These two are the costly part, and several moves need neither.
    @cached_property
    def factor(self) -> np.ndarray:
        return _inverse_cholesky(self.sites.precision, self.weight)

    @cached_property
    def mean(self) -> np.ndarray:
        return self.expected + self.unwhiten(self.whiten(self.sites.slope(self.expected)))

    @property
    def log_volume(self) -> np.ndarray:
        """Of a unit of each person's residuals."""
        return np.log(np.einsum("ckkn->ckn", self.factor).prod(axis=1))

    def where(self, chains: np.ndarray, other: "Frame") -> "Frame":
        """`other` in the chosen chains, and this frame in the rest."""
        if chains.all():
            return other
        if not chains.any():
            return self
        merged = Frame(self.population, self.sites, np.where(chains[:, None], other.group, self.group))
        if "mean" in vars(self) and "mean" in vars(other):
            merged.factor = np.where(chains[:, None, None, None], other.factor, self.factor)
            merged.mean = np.where(chains[:, None, None], other.mean, self.mean)
        return merged

    def with_sites(self, sites: Sites) -> "Frame":
        other = Frame(self.population, sites, self.group)
        other.expected = self.expected  # Which may be that of only some people
        return other

    def of(self, people: np.ndarray) -> "Frame":
        """The part of the frame that moves of these people need."""
        part = copy(self)
        part.sites, part.expected = self.sites.of(people), self.expected[..., people]
        for name in {"factor", "mean"} & set(vars(self)):
            setattr(part, name, getattr(self, name)[..., people])
        return part

    def whiten(self, gradient: np.ndarray) -> np.ndarray:
        """A gradient with respect to values, as one with respect to residuals."""
        return times(self.factor, gradient)

    def unwhiten(self, residual: np.ndarray) -> np.ndarray:
        return times(self.factor.swapaxes(1, 2), residual)

    def values(self, residual: np.ndarray) -> np.ndarray:
        return self.mean + self.unwhiten(residual)

    def residual(self, values: np.ndarray) -> np.ndarray:
        return self.whiten(self.pull(values) - self.sites.slope(values))

    def pull(self, values: np.ndarray) -> np.ndarray:
        """Minus the gradient of `log_population`."""
        return self.weight * (values - self.expected)

    def log_population(self, values: np.ndarray) -> np.ndarray:
        """The population's log density at each person's values, but for a term that everyone shares."""
        return -(self.weight * (values - self.expected) ** 2).sum(axis=1) / 2

    def point(self, values: np.ndarray, slope: np.ndarray, residual: np.ndarray | None = None) -> Point:
        """Where these values are, given the likelihood's gradient. Pass the `residual` if it is known."""
        score = slope[:, : values.shape[1]] - self.pull(values)
        residual = self.residual(values) if residual is None else residual
        return Point(residual, residual + self.whiten(score))

    def log_joint(self, values: np.ndarray, log_likelihood: np.ndarray) -> np.ndarray:
        """The joint log density of group and values, for each chain."""
        people = log_likelihood + self.log_population(values) - self.log_sd.sum(axis=1)[:, None]
        return people.sum(axis=1) + self.population.log_prior(self.group)[0].sum(axis=1)

    def gradient(self, point: Point, shared_slope: np.ndarray) -> np.ndarray:
        """The gradient of the joint log density of group and residuals, with respect to the group.

        With no force, it is the gradient of the group's marginal posterior as the sites approximate it.
        """
        return self.gathered(*self.pulls(point), shared_slope)

    def pulls(self, point: Point) -> tuple[np.ndarray, np.ndarray]:
        """Each person's part of that gradient: in their own expected values, and in the log SDs."""
        residual, force = point
        offset, pushed = self.mean - self.expected, self.unwhiten(force)
        variance = np.einsum("cikn,cikn->ckn", self.factor, self.factor)
        # How the force does work as the triangular factor changes with each SD.
        turning, running = np.zeros_like(offset), np.zeros_like(offset)
        for row in range(offset.shape[1]):
            entries, earlier = self.factor[:, row, : row + 1], running[:, : row + 1]
            later = earlier + entries * force[:, row, None]
            earlier += later
            turning[:, : row + 1] += earlier * entries * residual[:, row, None]
            earlier[:] = later
        by_log_sd = self.weight * (offset * (offset + 2 * pushed) + variance + turning) - 1
        return self.weight * (offset + pushed), by_log_sd

    def gathered(self, by_mean: np.ndarray, by_log_sd: np.ndarray, shared_slope: np.ndarray) -> np.ndarray:
        population = self.population
        by_spreads = population.pull_back(self.spreads, by_log_sd.sum(axis=-1))
        people = Group(by_mean @ population.design.T, by_spreads, shared_slope)
        return people.vector() + population.log_prior(self.group)[1]


def _inverse_cholesky(precision: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
    """The lower-triangular W with WᵀW = (precision + diagonal)⁻¹, as (chain, row, column, person).

    Working row by row across all people is several times faster than LAPACK on thousands of tiny matrices.
    """
    size = len(precision)
    factor = np.zeros((len(diagonal), *precision.shape))
    for row in range(size):
        done = factor[:, :row, :row]
        known = np.einsum("cijn,jn->cin", done, precision[row, :row])
        pivot = (precision[row, row] - np.einsum("cin,cin->cn", known, known)).clip(0) + diagonal[:, row]
        factor[:, row, row] = inverse = pivot**-0.5
        factor[:, row, :row] = np.einsum("cin,cijn->cjn", known, done) * -inverse[:, None]
    return factor
