"""Power and interval width against sample size, by simulating the regression that the pipeline runs."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.symptoms.regression import MASS, Posterior, posterior_from_scatter

LARGEST_SAMPLE = 1_000_000
STUDIES = 5000


@dataclass(frozen=True)
class Scenario:
    effect: float  # the correlation between the true symptom and the true task measure
    reliability: float  # of the task measure
    symptom_reliability: float
    covariates: int = 3
    tests: int = 1  # how many effects share the 5% chance of a false finding

    @property
    def observed_effect(self) -> float:
        """Noise in either measure shrinks the correlation that can be seen."""
        return float(self.effect * np.sqrt(self.reliability * self.symptom_reliability))


def draw_wishart(freedom: int, covariance: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """By Bartlett's decomposition, all at once: SciPy's sampler loops over its draws."""
    size = len(covariance)
    factor = np.tril(rng.standard_normal((count, size, size)), -1)
    factor[:, range(size), range(size)] = np.sqrt(rng.chisquare(freedom - np.arange(size), (count, size)))
    factor = np.linalg.cholesky(covariance) @ factor
    return factor @ factor.mT


def simulate_studies(scenario: Scenario, n: int, studies: int, seed: int) -> dict[str, float]:
    """A study's sums of squares are Wishart, so drawing them directly costs the same at any n."""
    covariance = np.eye(scenario.covariates + 2)
    covariance[-1, -2] = covariance[-2, -1] = scenario.observed_effect
    scatter = draw_wishart(n - 1, covariance, studies, np.random.default_rng(seed))
    sd = np.sqrt(np.einsum("sii->si", scatter) / (n - 1))
    fit = posterior_from_scatter(scatter / sd[:, :, None] / sd[:, None, :], n)
    effect = Posterior(fit.mean[:, -1], fit.scale[:, -1], fit.freedom)
    found = (effect.p < (1 - MASS) / scenario.tests) & (effect.mean * scenario.effect >= 0)
    return {
        "n": n,
        "power": float(found.mean()),
        "hpdi_width": float(2 * effect.half_width.mean()),
        "mean_estimate": float(effect.mean.mean()),
    }


def power_curve(
    scenario: Scenario, sizes: Sequence[int], studies: int = STUDIES, seed: int = 0
) -> pd.DataFrame:
    return pd.DataFrame([simulate_studies(scenario, n, studies, seed) for n in sorted(set(sizes))])


def smallest_sample(scenario: Scenario, power: float, studies: int = STUDIES, seed: int = 0) -> int | None:
    """The sample, to the next ten, that reaches `power`; None beyond LARGEST_SAMPLE."""
    tens = range(20, LARGEST_SAMPLE + 1, 10)
    found = bisect.bisect_left(
        tens, power, key=lambda n: simulate_studies(scenario, n, studies, seed)["power"]
    )
    return tens[found] if found < len(tens) else None
