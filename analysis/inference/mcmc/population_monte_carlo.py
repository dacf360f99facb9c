"""Population Monte Carlo (Cappé et al. 2008): improving each person's mixture by its own importance weights.

A thousand weighted tries cost less than a hundred sweeps, and say far more about a person who mixes slowly.
"""

from typing import NamedTuple

import numpy as np
from jax import tree

from analysis.inference.likelihood import Target
from analysis.inference.mcmc.importance_resampling import log_posteriors
from analysis.inference.mcmc.mixtures import Components, Mixture, fit_components
from analysis.inference.mcmc.scouts import with_scouts
from analysis.inference.whitening import Frame

TRIES = 1024
FEWEST_POINTS = 60  # No try gets more than one part in so many, or a mixture would shrink to one lucky try.
PEOPLE_AT_ONCE = 128


class Cover(NamedTuple):
    """What is known of each person's posterior. People are along the first axis of every array."""

    components: Components
    cost: np.ndarray  # Tries for an independent draw

    def of(self, people: np.ndarray) -> "Cover":
        return tree.map(lambda part: part[people], self)

    def with_part(self, people: np.ndarray, part: "Cover") -> "Cover":
        """With these people's mixtures replaced. None of them gets fewer tries than before."""
        whole = tree.map(np.copy, self)
        for old, new in zip(whole.components, part.components, strict=True):
            old[people] = new
        whole.cost[people] = np.fmax(self.cost[people], part.cost)
        return whole


def cover(
    rng: np.random.Generator,
    likelihood: Target,
    frame: Frame,
    draws: np.ndarray,
    peaks: np.ndarray,
    rough: bool = False,
) -> Cover:
    """From `draws` (draw, parameter, person) and `peaks` (person, parameter, peak), at one typical group.

    A `rough` cover takes one round, and sends no scouts into the tails.
    """
    pieces = np.split(np.arange(likelihood.count), range(PEOPLE_AT_ONCE, likelihood.count, PEOPLE_AT_ONCE))
    found = [
        _cover(rng, likelihood.of(people), frame.of(people), draws[..., people].T, peaks[people], rough)
        for people in pieces
    ]
    return tree.map(lambda *parts: np.concatenate(parts), *found)


def _cover(
    rng: np.random.Generator,
    likelihood: Target,
    frame: Frame,
    draws: np.ndarray,
    peaks: np.ndarray,
    rough: bool,
) -> Cover:
    middle, sd = frame.expected[0].T, np.exp(frame.log_sd[0])
    # A quarter of the points stay the chains' own, since only those show how people vary with the group.
    points = draws[..., rng.permutation(np.arange(TRIES) % draws.shape[-1])].astype("f4")
    renewed = np.arange(TRIES) % 4 > 0

    def renew(components: Components) -> np.ndarray:
        mixture = Mixture(components)
        tries = mixture.draw(rng, TRIES)
        log_weights = log_posteriors(likelihood, frame, tries).clip(-1e30) - mixture.log_density(tries)
        weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
        points[..., renewed] = np.take_along_axis(tries, _resampled(rng, weights, renewed.sum())[:, None], -1)
        return (weights**2).mean(axis=1) / weights.mean(axis=1) ** 2

    def widened(tails: bool) -> Components:
        return with_scouts(rng, likelihood, frame, fit_components(points, middle, sd), points, peaks, tails)

    cost = renew(widened(tails=False))
    if rough:
        return Cover(fit_components(points, middle, sd), cost)
    renew(fit_components(points, middle, sd))
    components = widened(tails=True)
    return Cover(components, renew(components))


def _resampled(rng: np.random.Generator, weights: np.ndarray, count: int) -> np.ndarray:
    """Positions (person, draw), by systematic resampling and in random order."""
    for _ in range(4):
        weights = np.minimum(weights, weights.sum(axis=1, keepdims=True) / FEWEST_POINTS)
    marks = rng.permutation(np.arange(count) + rng.random()) / count
    return np.array([np.searchsorted(row, marks * row[-1]) for row in weights.cumsum(axis=1)])
