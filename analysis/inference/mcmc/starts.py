"""Where the chains start: apart, each from a search of its own, so that R-hat can show a second peak."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analysis.inference.likelihood import CHAINS, Target
from analysis.inference.mcmc.bfgs import highest_peaks
from analysis.inference.mcmc.population_monte_carlo import Cover
from analysis.inference.population import Population
from analysis.inference.variational.approximation import Approximation, log_evidence
from analysis.inference.variational.natural_gradient import approximate
from analysis.inference.whitening import Frame

OFFSETS = np.linspace(-1, 1, CHAINS)  # Of each mean and shared parameter, in prior SDs
NEGLIGIBLE = 20  # In log posterior, beyond three standard errors


class Tuned(NamedTuple):
    """What warm-up has learned about people. None of it depends on covariates."""

    person_steps: np.ndarray
    people: np.ndarray  # Those who are resampled
    cover: Cover | None  # Theirs

    def of(self, people: np.ndarray) -> "Tuned":
        kept = np.flatnonzero(np.isin(people, self.people))
        rows = np.searchsorted(self.people, people[kept])
        return Tuned(
            self.person_steps[people], kept, self.cover.of(rows) if self.cover and len(kept) else None
        )


class Start(NamedTuple):
    group: np.ndarray  # (chain, group entry)
    values: np.ndarray  # (chain, parameter, person)
    guide: Approximation  # For the first tuning
    searches: int  # How many ended somewhere plausible
    tuned: Tuned | None = None  # From an earlier fit


def search(
    rng: np.random.Generator, likelihood: Target, population: Population, progress: Callable[[float], None]
) -> Start:
    found: list[Approximation] = []
    for origin in _origins(rng, likelihood, population):
        found.append(
            approximate(
                likelihood,
                population,
                origin,
                rng,
                lambda done: progress((len(found) + done) / (CHAINS + 1)),
                rough=True,
            )
        )
    # A chain left on a peak that the data rule out would never agree with the others.
    evidence = np.array([log_evidence(one, likelihood, rng) for one in found]).clip(-1e30)
    common = [
        population.log_prior(one.group)[0].sum() / likelihood.count - one.frame.log_sd.sum() for one in found
    ]
    shares = evidence + np.array(common)[:, None]
    best = shares.sum(axis=1).argmax()
    behind = shares[best] - shares
    plausible = behind.sum(axis=1) < NEGLIGIBLE + 3 * np.sqrt(likelihood.count * behind.var(axis=1))
    found = [one if kept else found[best] for one, kept in zip(found, plausible, strict=True)]

    group = np.stack([one.group for one in found])
    values = np.concatenate([one.frame.mean for one in found])
    values = highest_peaks(rng, likelihood, Frame(population, found[best].sites, group), values)
    return Start(group, values, found[best], int(plausible.sum()))


def _origins(rng: np.random.Generator, likelihood: Target, population: Population) -> np.ndarray:
    """A group for each chain, on both sides of each typical value, wherever the model is defined."""
    centre = population.centre.vector()
    offsets = rng.permuted(np.outer(OFFSETS, population.scale.vector()), axis=0)
    coefficients, spreads, _ = population.split(offsets)
    coefficients[..., 1:] = spreads[:] = 0
    while True:
        coefficients, _, shared = population.split(centre + offsets)
        undefined = np.isinf(likelihood(coefficients @ population.design, shared)[0]).any(axis=1)
        if not offsets[undefined].any():
            return centre + offsets
        offsets[undefined] /= 2
