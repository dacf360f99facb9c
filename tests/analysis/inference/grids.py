"""Posteriors that are known without any sampler."""

import numpy as np
import pytest
from scipy import stats


def on_a_grid(model, people):
    """Posterior (mean, SD) of the group mean, the group SD and each person, on the unbounded scale."""
    (parameter,) = model.parameters
    free, means, sds = np.linspace(-9, 9, 721), np.linspace(-5, 5, 101), np.arange(0.02, 4.5, 0.04)
    values = {"level": parameter.constrain(free)[:, None]}
    fits = np.exp([np.sum(model.log_likelihood(values, data), axis=1) for data in people.values()]).T
    population = stats.norm.pdf(free, means[:, None, None], sds[:, None])
    evidence = population @ fits + 1e-300
    weight = (
        evidence.prod(axis=-1)
        * stats.norm.pdf(means, 0, parameter.uncertainty)[:, None]
        * stats.chi.pdf(sds * np.sqrt(parameter.firmness), parameter.firmness)
    )
    weight /= weight.sum()
    first, second = (
        np.r_[
            weight.sum(axis=1) @ means**power,
            weight.sum(axis=0) @ sds**power,
            np.einsum("ms,msn->n", weight, population @ (fits * free[:, None] ** power) / evidence),
        ]
        for power in (1, 2)
    )
    return first, np.sqrt(second - first**2)


def assert_matches_the_grid(sample, model, people, tolerance):
    draws = np.dstack([sample.group[..., 0], np.exp(sample.group[..., 1]), sample.personal[:, :, 0]])
    mean, sd = on_a_grid(model, people)
    assert np.abs((draws.mean(axis=(0, 1)) - mean) / sd).max() < tolerance
    assert draws.std(axis=(0, 1)) == pytest.approx(sd, rel=tolerance)


RAGGED = [[1] * 12, [0] * 3, [1, 0, 1, 1], [1], [0, 0, 1] * 5, []]
