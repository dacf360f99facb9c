"""Symptom effects inside the hierarchical model, without evaluating the task's likelihood again.

The first fit takes each person's parameters as z-scores with a standard normal prior. Here their prior is
Normal(predictors · effects, what variance is left), so a person's posterior is their existing draws,
reweighted by the ratio of the two. The group's means and total SDs stay as first fitted: freeing them makes
the weights unbounded, and the sampler then runs off to a few extreme draws.

Each sweep also regresses the measures at the draws held. That gives effects on the two-step scale, and for
derived measures as well as parameters.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from analysis.symptoms.design import Design
from analysis.symptoms.regression import MASS

EFFECT_PRIOR_SD = 0.5  # in SDs of the parameter
CHAINS = 4
WARMUP = 100
SWEEPS = 500
MOST_SWEEPS = 4000
TARGET_ESS = 400


@dataclass(frozen=True)
class PersonDraws:
    """A finished fit, as far as it is needed here."""

    participants: pd.Index
    scores: np.ndarray  # [person, draw, parameter]: unbounded values, in that draw's group SDs from its mean
    measures: dict[str, np.ndarray]  # each [person, draw]


class Sampler:
    """Metropolis moves of the effects given the people, and of every person given the effects."""

    def __init__(
        self, draws: PersonDraws, people: np.ndarray, x: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.rng, self.x, self.xx = rng, x, x.T @ x
        _, self.count, size = draws.scores.shape
        self.scores = draws.scores.reshape(-1, size)
        self.first_draw = people * self.count
        self.precision = self.xx + np.eye(x.shape[1]) / EFFECT_PRIOR_SD**2
        self.covariance = np.linalg.inv(self.precision)
        self.root = np.linalg.cholesky(self.covariance)
        self.held = self._any_draws()
        self.effects = np.zeros((CHAINS, x.shape[1], size))

    def sweep(self) -> np.ndarray:
        """The draw that each person now holds, [chain, person], as an index into [person × draw]."""
        scores = self.scores.take(self.held, axis=0)
        self._move_effects(scores)
        expected, left = self.x @ self.effects, self._variance_left(self.effects)

        def log_weight(values: np.ndarray) -> np.ndarray:
            return np.einsum("cnp->cn", values**2 - (values - expected) ** 2 / left) / 2

        proposed = self._any_draws()
        gain = log_weight(self.scores.take(proposed, axis=0)) - log_weight(scores)
        self.held = np.where(self._accept(gain), proposed, self.held)
        return self.held

    def _move_effects(self, scores: np.ndarray) -> None:
        """Proposals come from the ordinary regression, which does not tie the variance to the effects."""
        n, products = len(self.x), self.x.T @ scores
        centre = self.covariance @ products
        squares = np.einsum("cnp,cnp->cp", scores, scores)[:, None]
        variance = (squares - dot(centre, products)) / n

        def log_ratio(effects: np.ndarray) -> np.ndarray:
            left = self._variance_left(effects)
            residual = squares - 2 * dot(effects, products) + dot(effects, self.xx @ effects)
            target = n * np.log(left) + residual / left + dot(effects, effects) / EFFECT_PRIOR_SD**2
            return (dot(effects - centre, self.precision @ (effects - centre)) / variance - target) / 2

        proposed = centre + np.sqrt(variance) * (self.root @ self.rng.standard_normal(centre.shape))
        self.effects = np.where(
            self._accept(log_ratio(proposed) - log_ratio(self.effects)), proposed, self.effects
        )

    def _variance_left(self, effects: np.ndarray) -> np.ndarray:
        return (1 - dot(effects, self.xx @ effects) / len(self.x)).clip(1e-9)

    def _any_draws(self) -> np.ndarray:
        return self.first_draw + self.rng.integers(self.count, size=(CHAINS, len(self.x)))

    def _accept(self, gain: np.ndarray) -> np.ndarray:
        return gain > -self.rng.exponential(size=gain.shape)


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Over the predictors of [chain, predictor, parameter]."""
    return (a * b).sum(axis=1, keepdims=True)


def draw_slopes(outcomes: np.ndarray, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One draw from the standardised regression's posterior for each row of outcomes [..., person]."""
    n, k = x.shape
    inverse = np.linalg.inv(x.T @ x)
    products = outcomes @ x / outcomes.std(axis=-1, ddof=1, keepdims=True)
    slopes = products @ inverse
    squares = n - 1 - (slopes * products).sum(axis=-1, keepdims=True)
    sd = np.sqrt(squares / rng.chisquare(n - k - 1, squares.shape))
    return slopes + sd * (rng.standard_normal(slopes.shape) @ np.linalg.cholesky(inverse).T)


def hierarchical_effects(
    draws: PersonDraws, participants: pd.Index, design: Design, outcomes: Sequence[str], seed: int
) -> pd.DataFrame:
    """outcome, term, mean, sd, low, high, ess and rhat, for the design's effects among `participants`."""
    rng = np.random.default_rng(seed)
    sampler = Sampler(draws, draws.participants.get_indexer(participants), design.matrix, rng)
    measures = np.array([draws.measures[name].ravel() for name in outcomes], dtype=float)
    for _ in range(WARMUP):
        sampler.sweep()
    rounds = []
    for _ in range(MOST_SWEEPS // SWEEPS):
        held = np.stack([sampler.sweep() for _ in range(SWEEPS)], axis=1)
        rounds.append(
            [draw_slopes(values[held], design.matrix, rng)[..., design.is_effect] for values in measures]
        )
        slopes = np.moveaxis(np.concatenate(rounds, axis=2), -1, 1)  # [outcome, term, chain, sweep]
        ess = array_stats.ess(slopes)
        if ess.min() >= TARGET_ESS:
            break
    pooled = slopes.reshape(*slopes.shape[:2], -1)
    interval = array_stats.hdi(pooled, MASS)
    terms = np.array(design.names)[design.is_effect]
    summary = {
        "mean": pooled.mean(axis=-1),
        "sd": pooled.std(axis=-1),
        "low": interval[..., 0],
        "high": interval[..., 1],
        "ess": ess,
        "rhat": array_stats.rhat(slopes),
    }
    index = pd.MultiIndex.from_product([outcomes, terms], names=["outcome", "term"])
    return pd.DataFrame({name: values.ravel() for name, values in summary.items()}, index).reset_index()
