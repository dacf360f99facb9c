"""Simulated annealing, with which fitting starts: gradients would climb only the nearest peak."""

import numpy as np

from analysis.inference.likelihood import CHAINS, Target
from analysis.inference.population import Population, partly_redrawn
from analysis.inference.whitening import Sites

HEATS = np.geomspace(0.1, 1, 60)  # Powers of the likelihood, one a step
START_SHARPNESS = 15  # People start with a quarter of the population's SD, so as to stay on their peak.


def anneal(
    likelihood: Target,
    population: Population,
    origin: np.ndarray,
    rng: np.random.Generator,
    heats: np.ndarray = HEATS,
) -> tuple[Sites, np.ndarray]:
    """Anneal each person several times from the group `origin`. Gives sites at their best, and a group."""
    coefficients, spreads, shared = population.split(np.stack([origin] * CHAINS))
    values, log_sd = coefficients @ population.design, population.log_sd(spreads)
    fits = likelihood.totals(values, shared)
    for heat in heats:
        proposal = partly_redrawn(values, coefficients @ population.design, np.exp(log_sd), rng)
        proposed = likelihood.totals(proposal, shared)
        better = heat * (proposed - fits) > -rng.exponential(size=fits.shape)
        values, fits = np.where(better[:, None], proposal, values), np.where(better, proposed, fits)
        # The population follows its people, but stays as wide as it began so that they keep exploring.
        coefficients = population.draw_coefficients(values, log_sd, rng)

    expected, weight = coefficients.mean(axis=0) @ population.design, np.exp(-2 * log_sd[0, :, None])
    scores = fits - (weight * (values - expected) ** 2).sum(axis=1) / 2
    best = np.take_along_axis(values, scores.argmax(axis=0)[None, None], axis=0)[0]
    precision = np.repeat(np.diag(START_SHARPNESS * weight[:, 0])[..., None], likelihood.count, axis=-1)
    sites = Sites(precision, best).centred(best, expected, weight)
    return sites, population.split(origin)._replace(coefficients=coefficients.mean(axis=0)).vector()
