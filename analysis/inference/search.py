"""Where fitting starts. A likelihood may have several peaks, and gradients climb only the nearest."""

import numpy as np

from analysis.inference.likelihood import CHAINS, Likelihood
from analysis.inference.population import Group, Population, partly_redrawn
from analysis.inference.whitening import Frame, Sites

HEATS = np.geomspace(0.1, 1, 60)  # Powers of the likelihood, one a step
START_SHARPNESS = 15  # People start with a quarter of the population's SD, so as to stay on their peak.
MAX_FALL = 30  # In log density, from the best place that a person has been


def search(likelihood: Likelihood, population: Population, rng: np.random.Generator) -> tuple[Sites, Group]:
    """Anneal each person from several starts, without gradients, and centre a site on the best."""
    group = np.stack([population.centre.vector()] * CHAINS)
    coefficients, log_sd, shared = population.split(group)
    values = coefficients @ population.design
    fits = likelihood.totals(values, shared)
    for heat in HEATS:
        proposal = partly_redrawn(values, coefficients @ population.design, np.exp(log_sd), rng)
        proposed = likelihood.totals(proposal, shared)
        better = heat * (proposed - fits) > -rng.exponential(size=fits.shape)
        values, fits = np.where(better[:, None], proposal, values), np.where(better, proposed, fits)
        # The population follows its people, but stays as wide as its prior so that they keep exploring.
        coefficients = population.split(population.redraw(group, values, rng)).coefficients

    expected, weight = coefficients.mean(axis=0) @ population.design, population.spread[:, None] ** -2.0
    scores = fits - (weight * (values - expected) ** 2).sum(axis=1) / 2
    best = np.take_along_axis(values, scores.argmax(axis=0)[None, None], axis=0)[0]
    precision = np.repeat(np.diag(START_SHARPNESS * weight[:, 0])[..., None], likelihood.count, axis=-1)
    sites = Sites(precision, best).centred(best, expected, weight)
    return sites, population.centre._replace(coefficients=coefficients.mean(axis=0))


class Tether:
    """Gradients taken over a cliff can throw a person anywhere, and the population's SD would follow."""

    def __init__(self, likelihood: Likelihood, start: Frame) -> None:
        self.likelihood, self.best = likelihood, start.mean[0]

    def limit(self, frame: Frame, values: np.ndarray) -> np.ndarray:
        """These values, but whoever would fall too far goes back to their best place."""
        both = np.resize([values, self.best], (CHAINS, *values.shape))
        scores = self.likelihood.totals(both, frame.shared.repeat(CHAINS, axis=0)) + frame.log_population(
            both
        )
        self.best = np.where(scores[0] > scores[1], values, self.best)
        return np.where(scores[0] >= scores[1] - MAX_FALL, values, self.best)
