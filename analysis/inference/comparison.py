"""WAIC and PSIS-LOO (Vehtari, Gelman & Gabry 2017), one person at a time, and the table that compares models.

Both ask how well a model predicts one more observation from a person it has already seen.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from app.errors import WaryError

MAX_PARETO_K = 0.7


@dataclass(frozen=True)
class Accuracy:
    """Expected log predictive densities as (person, observation), zero where nothing was observed."""

    waic: np.ndarray
    loo: np.ndarray
    penalty: np.ndarray
    pareto_k: np.ndarray
    observed: np.ndarray


def pointwise_accuracy(terms: np.ndarray) -> np.ndarray:
    """The first four fields of `Accuracy`, from log-likelihoods (observation, draw)."""
    count = terms.shape[1]
    ordered = np.sort(terms, axis=1)
    lowest, highest = ordered[:, :1], ordered[:, -1:]
    penalty = ordered.var(axis=1)
    waic = np.log(np.exp(ordered - highest).mean(axis=1)) + highest[:, 0] - penalty

    # A draw's weight is one over its likelihood, so the heaviest come first.
    tail = int(min(count / 5, 3 * math.sqrt(count)))
    weights = np.exp((lowest - ordered).clip(-80))
    smoothed, shape = _smooth(weights[:, :tail] - weights[:, tail, None])
    smoothed = (smoothed + weights[:, tail, None]).clip(max=1)
    # Outside the tail, weight × likelihood is the same for every draw.
    numerator = count - tail + (smoothed / weights[:, :tail]).sum(axis=1)
    loo = lowest[:, 0] + np.log(numerator / (smoothed.sum(axis=1) + weights[:, tail:].sum(axis=1)))
    return np.stack([waic, loo, penalty, shape])


def _smooth(excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Quantiles of a generalised Pareto fit to falling excesses (Zhang & Stephens 2009), and its k."""
    size = excess.shape[1]
    points = 30 + math.isqrt(size)
    quartile = excess[:, size - int(size / 4 + 0.5), None]
    with np.errstate(all="ignore"):
        spacing = 1 - np.sqrt(points / (np.arange(points, dtype=np.float32) + 0.5))
        rates = 1 / excess[:, :1] + spacing / (3 * quartile)
        shapes = np.log(1 - rates[..., None] * excess[:, None]).mean(axis=-1)
        # A rate of almost exactly zero rounds to a shape of zero; its neighbours stand in for it.
        profile = np.nan_to_num(size * (np.log(-rates / shapes) - shapes - 1), nan=-np.inf, posinf=-np.inf)
        belief = np.exp(profile - profile.max(axis=1, keepdims=True))
        rate = (rates * belief).sum(axis=1, keepdims=True, dtype=float) / belief.sum(axis=1, keepdims=True)
        shape = np.log1p(-rate * excess).mean(axis=1, keepdims=True)
        scale = -shape / rate
        shape = (size * shape + 5) / (size + 10)
        smoothed = scale * np.expm1(-shape * np.log((np.arange(size) + 0.5) / size)) / shape
    # No fit exists where the weights are all but equal, and there none is needed.
    fitted = np.isfinite(smoothed).all(axis=1, keepdims=True)
    dominated = excess[:, :1] > 0.5
    return np.where(fitted, smoothed, excess), np.where(fitted, shape, np.where(dominated, np.inf, 0))[:, 0]


def compare(models: Mapping[str, Accuracy]) -> pd.DataFrame:
    """One row a model, best WAIC first. Differences are from the best, with errors clustered by person."""
    if not models:
        raise WaryError("There are no fitted models to compare.")
    best = max(models.values(), key=lambda accuracy: accuracy.waic.sum())
    if not all(np.array_equal(accuracy.observed, best.observed) for accuracy in models.values()):
        raise WaryError("Models can be compared only when they were fitted to the same observations.")
    winners = np.argmax([accuracy.waic.sum(axis=1) for accuracy in models.values()], axis=0)

    def error(difference: np.ndarray) -> float:
        # One person's trials are not independent, so people are the units wherever there are several.
        units = difference.sum(axis=1) if len(difference) > 1 else difference[best.observed]
        return math.sqrt(len(units) * units.var(ddof=1))

    rows = [
        {
            "model": name,
            "waic": -2 * accuracy.waic.sum(),
            "elpd_loo": accuracy.loo.sum(),
            "waic_difference": 2 * (best.waic - accuracy.waic).sum(),
            "waic_difference_se": 2 * error(accuracy.waic - best.waic),
            "elpd_difference": (accuracy.loo - best.loo).sum(),
            "elpd_difference_se": error(accuracy.loo - best.loo),
            "effective_parameters": accuracy.penalty.sum(),
            "unreliable_share": np.mean(accuracy.pareto_k[accuracy.observed] > MAX_PARETO_K),
            "people_best": np.sum(winners == index),
        }
        for index, (name, accuracy) in enumerate(models.items())
    ]
    return pd.DataFrame(rows).sort_values("waic", ignore_index=True)
