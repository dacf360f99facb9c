"""Natural-gradient variational inference for each person's site, and Fisher scoring for the group."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from analysis.inference.likelihood import CHAINS, Target
from analysis.inference.population import Population
from analysis.inference.variational.annealing import HEATS, anneal
from analysis.inference.variational.approximation import Approximation
from analysis.inference.whitening import Frame, Point, Sites, curvature

ROUND = 10  # Steps between looks at whether the group has settled
MAX_ROUNDS, ROUGH_ROUNDS = 40, 5
BENDING = 4  # Curvature, the costly part, is measured on the first steps and then on one in so many.
MAX_STEP = 0.5  # The furthest that anything moves in one step, in prior SDs
NUDGE = 0.05  # For the curvature of shared parameters, in prior SDs
PEAK_SHARPNESS = 1e5  # A precision, over the population's, beyond that of any peak
MAX_FALL = 30  # In log density, from the best place that a person has been


def approximate(
    likelihood: Target,
    population: Population,
    origin: np.ndarray,
    rng: np.random.Generator,
    progress: Callable[[float], None],
    rough: bool = False,
) -> Approximation:
    """Step until a round moves no group parameter by a posterior SD, then average out the noise.

    A `rough` fit is only for a chain to start from, so it stops sooner and averages nothing.
    """
    start = anneal(likelihood, population, origin, rng, HEATS[::2] if rough else HEATS)
    found = Approximation(population, *start, np.zeros_like(population.centre.shared))
    tether = Tether(likelihood, found.frame)
    for _ in range(ROUGH_ROUNDS if rough else MAX_ROUNDS):
        before = found.group
        for _ in range(ROUND):
            bending = found.steps < (BENDING if rough else ROUND) or found.steps % BENDING == 0
            found = _step(likelihood, tether, found, 30 / (60 + found.steps), bending, rng)
            progress(found.steps / (found.steps + 2 * ROUND))
        moved = abs(found.group - before) / np.sqrt(np.diag(np.linalg.inv(found.information)))
        if settled := moved.max() < (2 if rough else 1):
            break
    for extra in range(0 if rough else ROUND):
        found = _step(likelihood, tether, found, 1 / (4 + extra), True, rng)
    return replace(found, settled=bool(settled))


class Tether:
    """Gradients taken over a cliff can throw a person anywhere, and the population's SD would follow."""

    def __init__(self, likelihood: Target, start: Frame) -> None:
        self.likelihood, self.best = likelihood, start.mean[0]

    def limit(self, frame: Frame, values: np.ndarray) -> np.ndarray:
        """These values, but whoever would fall too far goes back to their best place."""
        both = np.resize([values, self.best], (CHAINS, *values.shape))
        scores = self.likelihood.totals(both, frame.shared.repeat(CHAINS, axis=0))
        scores += frame.log_population(both)
        self.best = np.where(scores[0] > scores[1], values, self.best)
        return np.where(scores[0] >= scores[1] - MAX_FALL, values, self.best)


def _step(
    likelihood: Target,
    tether: Tether,
    found: Approximation,
    rate: float,
    bending: bool,
    rng: np.random.Generator,
) -> Approximation:
    population, frame, sites, shared_information = (
        found.population,
        found.frame,
        found.sites,
        found.shared_information,
    )
    size, mean, shared = len(population.spread), frame.mean[0], frame.shared.repeat(CHAINS, axis=0)
    half = _axes(size, likelihood.count, rng) if bending else rng.standard_normal((CHAINS // 2, *mean.shape))
    points, slopes = _probe(likelihood, frame, half)

    slope = (1 - rate) * sites.slope(mean) + rate * slopes[:, :size].mean(axis=0)
    if bending:
        bend = (1 - rate) * sites.precision + rate * curvature(points - mean, slopes[:, :size])
        sites = Sites.through(mean, slope, bend, np.exp(frame.log_sd[0]))
        shared_information = np.zeros_like(shared_information)
        for index, nudge in enumerate(np.diag(NUDGE * population.scale.shared)):
            change = likelihood(points[:CHAINS], shared + nudge)[1] - slopes[:CHAINS]
            shared_information[index] = abs(change[:, size + index].mean(axis=0).sum()) / nudge[index]
    else:
        sites = Sites(sites.precision, sites.shift + slope - sites.slope(mean))
    # Where the likelihood looks straight, the step is huge. Shorten it by weakening the site's pull.
    move = Frame(population, sites, frame.group).mean[0] - mean
    move /= (np.abs(move / population.spread[:, None]).max(axis=0) / MAX_STEP).clip(1)
    sites = sites.centred(tether.limit(frame, mean + move), frame.expected[0], frame.weight[0])

    found = Approximation(population, sites, found.group, shared_information, found.steps + 1)
    still = np.zeros_like(frame.mean)
    gradient = found.frame.gradient(Point(still, still), slopes[:, size:].mean(axis=0).sum(axis=-1)[None])[0]
    move = np.linalg.solve(found.information, gradient)
    move *= rate / max(1, np.abs(move / population.scale.vector()).max() / MAX_STEP)
    return replace(found, group=found.group + move)


def site_at(likelihood: Target, frame: Frame, peak: np.ndarray, rng: np.random.Generator) -> Sites:
    """Sites centred on these peaks, however thin: the curvature is measured close by, then further out."""
    sd, (size, count) = np.exp(frame.log_sd[0]), peak.shape
    sites = Sites(np.diag(PEAK_SHARPNESS / sd**2)[..., None].repeat(count, axis=-1), peak)
    for _ in range(3):
        near = frame.with_sites(sites.centred(peak, frame.expected[0], frame.weight[0]))
        points, slopes = _probe(likelihood, near, _axes(size, count, rng) / 2)
        sites = Sites.through(peak, peak, curvature(points - peak, slopes[:, :size]), sd)
    return sites.centred(peak, frame.expected[0], frame.weight[0])


def _probe(likelihood: Target, frame: Frame, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values at these residuals and at their opposites, and the likelihood's gradients there."""
    points = frame.values(np.stack([residuals, -residuals], axis=1).reshape(-1, *residuals.shape[1:]))
    shared, batches = frame.shared.repeat(CHAINS, axis=0), np.split(points, len(points) // CHAINS)
    return points, np.concatenate([likelihood(batch, shared)[1] for batch in batches])


def _axes(size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Points that, with their opposites, have unit covariance, turned at random for each person."""
    pairs = math.ceil(2 * size / CHAINS) * CHAINS // 2
    return np.linalg.qr(rng.standard_normal((count, pairs, size)))[0].transpose(1, 2, 0) * math.sqrt(pairs)
