"""The variational fit: a Gaussian for each person by natural-gradient steps, and a Gaussian for the group."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import block_diag

from analysis.inference.likelihood import CHAINS, Likelihood
from analysis.inference.population import Group, Population
from analysis.inference.search import Tether
from analysis.inference.whitening import Frame, Sites, curvature

ROUND = 10  # Steps between looks at whether the group has settled
MAX_ROUNDS = 40
DRAWS, DISCARDED = 100, 15  # For each chain
MAX_STEP = 0.5  # The furthest that anything moves in one step, in prior SDs
NUDGE = 0.05  # For the curvature of shared parameters, in prior SDs


@dataclass(frozen=True)
class Approximation:
    """The group's posterior as a Gaussian, and the sites that give each person's posterior from it."""

    sites: Sites
    group: np.ndarray
    information: np.ndarray
    steps: int
    settled: bool

    def draw(self, population: Population, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A group and everyone's values, for each chain."""
        noise = rng.standard_normal((len(self.group), CHAINS))
        group = self.group + np.linalg.solve(np.linalg.cholesky(self.information).T, noise).T
        frame = Frame(population, self.sites, group)
        return group, frame.values(rng.standard_normal(frame.mean.shape))


def approximate(
    likelihood: Likelihood,
    population: Population,
    start: tuple[Sites, Group],
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> Approximation:
    """Step until a round moves no group parameter by a posterior SD, then average out the noise."""
    sites, parts = start
    group = parts.vector()
    step = partial(_step, likelihood, population, Tether(likelihood, Frame(population, sites, group[None])))
    steps, settled = 0, False
    while not settled and steps < ROUND * MAX_ROUNDS:
        before = group
        for _ in range(ROUND):
            sites, group, information = step(sites, group, 30 / (60 + steps), rng)
            steps += 1
            progress(steps / (steps + 2 * ROUND))
        settled = bool(np.all((group - before) ** 2 < np.diag(np.linalg.inv(information))))
    for extra in range(ROUND):
        sites, group, information = step(sites, group, 1 / (4 + extra), rng)
    return Approximation(sites, group, information, steps + ROUND, settled)


def corrected_draws(
    approximation: Approximation, likelihood: Likelihood, population: Population, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draws of the group and of people, as (chain, draw, …).

    A Gaussian's tail can reach over a cliff in the likelihood, and one such draw ruins a WAIC. So each
    person's new draw must pass a Metropolis test against their last, on what the site leaves out.
    """
    groups, people = [], []
    values, error = np.zeros(1), np.full((CHAINS, likelihood.count), -np.inf)
    for _ in range(DISCARDED + DRAWS):
        group, proposal = approximation.draw(population, rng)
        proposed = likelihood.totals(proposal, population.split(group).shared)
        proposed -= approximation.sites.height(proposal)
        accepted = proposed >= error - rng.exponential(size=error.shape)
        values, error = np.where(accepted[:, None], proposal, values), np.where(accepted, proposed, error)
        groups.append(group)
        people.append(values.astype(np.float32))
    return np.stack(groups[DISCARDED:], axis=1), np.stack(people[DISCARDED:], axis=1)


def _step(
    likelihood: Likelihood,
    population: Population,
    tether: Tether,
    sites: Sites,
    group: np.ndarray,
    rate: float,
    rng: np.random.Generator,
) -> tuple[Sites, np.ndarray, np.ndarray]:
    frame = Frame(population, sites, group[None])
    size, mean = len(population.spread), frame.mean[0]
    points = frame.values(_cubature(size, likelihood.count, rng))
    shared = frame.shared.repeat(CHAINS, axis=0)
    slopes = np.concatenate(
        [likelihood(batch, shared)[1] for batch in np.split(points, len(points) // CHAINS)]
    )

    bend = (1 - rate) * sites.precision + rate * curvature(points - mean, slopes[:, :size])
    slope = (1 - rate) * sites.slope(mean) + rate * slopes[:, :size].mean(axis=0)
    sites = Sites.through(mean, slope, bend, np.exp(frame.log_sd[0]))
    # Where the likelihood looks straight, the step is huge. Shorten it by weakening the site's pull.
    move = Frame(population, sites, group[None]).mean[0] - mean
    move /= (np.abs(move / population.spread[:, None]).max(axis=0) / MAX_STEP).clip(1)
    sites = sites.centred(tether.limit(frame, mean + move), frame.expected[0], frame.weight[0])

    shared_information = 1 / population.scale.shared**2
    for index, nudge in enumerate(np.diag(NUDGE * population.scale.shared)):
        change = likelihood(points[:CHAINS], shared + nudge)[1] - slopes[:CHAINS]
        shared_information[index] += abs(change[:, size + index].mean(axis=0).sum()) / nudge[index]

    frame = Frame(population, sites, group[None])
    still = np.zeros_like(frame.mean)
    gradient = frame.gradient(still, still, slopes[:, size:].mean(axis=0).sum(axis=-1)[None])[0]
    information = block_diag(_information(frame), np.diag(shared_information))
    move = np.linalg.solve(information, gradient)
    move *= rate / max(1, np.abs(move / population.scale.vector()).max() / MAX_STEP)
    return sites, group + move, information


def _cubature(size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Opposite pairs of points with exactly unit covariance, turned at random for each person."""
    pairs = math.ceil(2 * size / CHAINS) * CHAINS // 2
    axes = np.linalg.qr(rng.standard_normal((count, pairs, size)))[0].transpose(1, 2, 0) * math.sqrt(pairs)
    return np.stack([axes, -axes], axis=1).reshape(2 * pairs, size, count)


def _information(frame: Frame) -> np.ndarray:
    """The Fisher information about the coefficients and log SDs, with people integrated out."""
    population, sd = frame.population, np.exp(frame.log_sd[0])
    scaled = frame.factor[0] / sd[:, None]
    reliability = np.eye(len(sd))[..., None] - np.einsum("ijn,ikn->jkn", scaled, scaled)
    design, prior = population.design, population.scale.coefficients.ravel() ** -2.0
    means = np.einsum(
        "jkn,an,bn->jakb", reliability / np.outer(sd, sd)[..., None], design, design, optimize=True
    )
    # At the mode, the prior adds exactly twice its firmness to the curvature of each log SD.
    log_sds = 2 * (reliability**2).sum(axis=-1) + 2 * np.diag(population.firmness)
    return block_diag(means.reshape(len(prior), -1) + np.diag(prior), log_sds)
