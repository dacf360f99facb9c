"""The fitted Gaussians, and what can be drawn from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag
from scipy.special import logsumexp

from analysis.inference.likelihood import CHAINS, Target
from analysis.inference.population import Population
from analysis.inference.whitening import Frame, Sites

DRAWS, DISCARDED = 100, 15  # For each chain
EVIDENCE_DRAWS = 4  # Likewise


@dataclass(frozen=True)
class Approximation:
    """The group's posterior as a Gaussian, and the sites that give each person's posterior from it."""

    population: Population
    sites: Sites
    group: np.ndarray
    shared_information: np.ndarray  # What the data say about each shared parameter
    steps: int = 0
    settled: bool = False

    @cached_property
    def frame(self) -> Frame:
        return Frame(self.population, self.sites, self.group[None])

    @cached_property
    def information(self) -> np.ndarray:
        """The Fisher information about the group, with people integrated out."""
        population, frame = self.population, self.frame
        sd, design, spreads = np.exp(frame.log_sd[0]), population.design, frame.spreads[0]
        scaled = frame.factor[0] / sd[:, None]
        reliability = np.eye(len(sd))[..., None] - np.einsum("ijn,ikn->jkn", scaled, scaled)
        means = (reliability / np.outer(sd, sd)[..., None]) @ (design[:, None] * design).reshape(
            -1, design.shape[1]
        ).T
        means = means.reshape(len(sd), len(sd), len(design), -1).swapaxes(1, 2)
        log_sds = population.pull_back(spreads, 2 * (reliability**2).sum(axis=-1))
        from_data = block_diag(
            means.reshape(len(sd) * len(design), -1),
            population.pull_back(spreads, log_sds.T),
            np.diag(self.shared_information),
        )
        return from_data + np.diag(population.prior_information)

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """A group and everyone's values, for each chain."""
        noise = rng.standard_normal((len(self.group), CHAINS))
        group = self.group + np.linalg.solve(np.linalg.cholesky(self.information).T, noise).T
        frame = Frame(self.population, self.sites, group)
        return group, frame.values(rng.standard_normal(frame.mean.shape))


def corrected_draws(
    approximation: Approximation, likelihood: Target, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draws of the group and of people, as (chain, draw, …).

    A Gaussian's tail can reach over a cliff in the likelihood, and one such draw ruins a WAIC. So each
    person's new draw must pass a Metropolis test against their last, on what the site leaves out.
    """
    groups, people = [], []
    values, error = np.zeros(1), np.full((CHAINS, likelihood.count), -np.inf)
    for _ in range(DISCARDED + DRAWS):
        group, proposal = approximation.draw(rng)
        proposed = likelihood.totals(proposal, approximation.population.split(group).shared)
        proposed -= approximation.sites.height(proposal)
        accepted = proposed >= error - rng.exponential(size=error.shape)
        values, error = np.where(accepted[:, None], proposal, values), np.where(accepted, proposed, error)
        groups.append(group)
        people.append(values.astype(np.float32))
    return np.stack(groups[DISCARDED:], axis=1), np.stack(people[DISCARDED:], axis=1)


def log_evidence(approximation: Approximation, likelihood: Target, rng: np.random.Generator) -> np.ndarray:
    """The log mass of each person's likelihood × `log_population` at the fitted group."""
    frame, weights = approximation.frame, []
    for residual in rng.standard_normal((EVIDENCE_DRAWS, CHAINS, *frame.mean.shape[1:])):
        values = frame.values(residual)
        fits = likelihood.totals(values, frame.shared.repeat(CHAINS, axis=0))
        weights.append(fits + frame.log_population(values) + (residual**2).sum(axis=1) / 2)
    return logsumexp(weights, axis=(0, 1)) - np.log(EVIDENCE_DRAWS * CHAINS) + frame.log_volume[0]
