"""Laplace approximations far out along each parameter, for tails too thin for random tries to find.

A chain seldom enters such a tail, and then stays for thousands of sweeps. A scout climbs the person's
posterior with one parameter pinned beyond their known draws, and so lands on the ridge if there is one.
"""

import math

import numpy as np

from analysis.inference.likelihood import CHAINS, Target
from analysis.inference.mcmc.bfgs import climb
from analysis.inference.mcmc.importance_resampling import log_posteriors
from analysis.inference.mcmc.mixtures import Components, Mixture
from analysis.inference.variational.natural_gradient import site_at
from analysis.inference.whitening import Frame

EDGES = (0.02, 0.98)  # Of the known draws
OFFSETS = np.outer([-1, 1], [0, 0.35, 0.7, 1.1, 1.6])  # From each edge, in the population's SDs
PIN, REACH = 0.1, 0.35  # Likewise: how loosely a scout is pinned, and how far its component reaches that way
DEPTH = 5  # In log density. A scout so far below the person's bulk has found nothing.
STEPS = 28  # A thin ridge takes a long climb.
HEAT = 16  # Divides a scout's curvature. A ridge soon bends out of a Gaussian that is as thin as itself.
KEPT, WEIGHT, MOST_WEIGHTS = 8, 0.03, 4
COMPARED = 64  # Known draws


def with_scouts(
    rng: np.random.Generator,
    likelihood: Target,
    frame: Frame,
    components: Components,
    points: np.ndarray,
    peaks: np.ndarray,
    tails: bool,
) -> Components:
    """These components, and then those `peaks` and scouts that they cover worst.

    `points` are from the posteriors. Scouts go out only for the `tails`.
    """
    (count, size, _), sd = points.shape, np.exp(frame.log_sd[0])
    ends, pinned = peaks, np.zeros((peaks.shape[-1], size))
    if tails:
        ends = np.dstack([_climbed(likelihood, frame, points), ends])
        pinned = np.vstack([np.eye(size).repeat(OFFSETS.size, axis=0), pinned])
    both = np.dstack([ends, points[..., :COMPARED]])
    heights = log_posteriors(likelihood, frame, both)
    log_weight = above_known(heights - Mixture(components).log_density(both))
    log_weight = np.where(above_known(heights) > -DEPTH, log_weight, -np.inf)
    worst = np.argsort(-log_weight, axis=1)[:, :KEPT]

    mean, copies = np.take_along_axis(ends, worst[:, None], -1).swapaxes(1, 2), np.arange(count).repeat(KEPT)
    sites = site_at(likelihood.of(copies), frame.of(copies), mean.reshape(-1, size).T, rng)
    pull = np.where(pinned[worst], REACH * sd, sd)[..., None] ** -2 * np.eye(size)
    heat = np.where(pinned[worst].any(axis=-1), HEAT, 1)[..., None, None]
    covariance = np.linalg.inv(np.moveaxis(sites.precision, -1, 0).reshape(pull.shape) / heat + pull)
    weight = np.hstack(
        [components.weight, WEIGHT * (np.take_along_axis(log_weight, worst, 1) / 3).clip(0.1, MOST_WEIGHTS)]
    )
    return Components(
        np.hstack([components.mean, mean]),
        np.hstack([components.covariance, covariance]),
        weight / weight.sum(axis=1, keepdims=True),
    )


def above_known(figures: np.ndarray) -> np.ndarray:
    """Figures (person, point), less the median of the last few points, which are known draws."""
    return figures[:, :-COMPARED] - np.median(figures[:, -COMPARED:], axis=1, keepdims=True)


def _climbed(likelihood: Target, frame: Frame, points: np.ndarray) -> np.ndarray:
    """Where the scouts end (person, parameter, scout). Each chain's lanes pin another parameter."""
    (count, size, _), sd = points.shape, np.exp(frame.log_sd[0])
    pins = np.quantile(points, EDGES, axis=-1).T[..., None] + np.multiply.outer(sd, OFFSETS)[:, None]
    pins, starts = pins.reshape(size, -1), np.hstack(list(points[..., : OFFSETS.size]))
    copies, shared, ends = np.arange(count).repeat(OFFSETS.size), frame.shared.repeat(CHAINS, axis=0), []
    of_copies = likelihood.of(copies)
    for axes in np.resize(np.arange(size), (math.ceil(size / CHAINS), CHAINS)):
        pinned = np.eye(size)[axes, :, None]
        middle, start = (np.where(pinned, pins, free) for free in (frame.expected[..., copies], starts))
        ends.append(climb(of_copies, middle, np.where(pinned, PIN, 1) * sd[:, None], shared, start, STEPS)[0])
    by_axis = np.concatenate(ends)[:size].reshape(size, size, count, -1)
    return by_axis.transpose(2, 1, 0, 3).reshape(count, size, -1)
