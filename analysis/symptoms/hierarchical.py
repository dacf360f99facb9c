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

from analysis.inference.convergence import ess_and_rhat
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
        self.rng, self.x, self.xx = rng, x.astype(np.float32), x.T @ x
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
        proposed = self._any_draws()
        others = self.scores.take(proposed, axis=0)
        # The change in each person's log weight, which is Σ (z² − (z − expected)² / left) / 2.
        inverse = (1 / self._variance_left(self.effects)).astype(np.float32)
        step, expected = others - scores, self.x @ self.effects.astype(np.float32)
        gain = (step * (others + scores)) @ ((1 - inverse.mT) / 2) + (step * expected) @ inverse.mT
        self.held = np.where(self._accept(gain[..., 0]), proposed, self.held)
        return self.held

    def _move_effects(self, scores: np.ndarray) -> None:
        """Proposals come from the ordinary regression, which does not tie the variance to the effects."""
        n, products = len(self.x), self.x.T @ scores
        centre = self.covariance @ products
        squares = np.ones((1, n), np.float32) @ scores**2
        variance = (squares - dot(centre, products)) / n
        proposed = centre + np.sqrt(variance) * (self.root @ self.rng.standard_normal(centre.shape))

        both = np.stack([self.effects, proposed])
        left, distance = self._variance_left(both), both - centre
        residual = squares + dot(both, self.xx @ both - 2 * products)
        target = n * np.log(left) + residual / left + dot(both, both) / EFFECT_PRIOR_SD**2
        here, there = (dot(distance, self.precision @ distance) / variance - target) / 2
        self.effects = np.where(self._accept(there - here), proposed, self.effects)

    def _variance_left(self, effects: np.ndarray) -> np.ndarray:
        return (1 - dot(effects, self.xx @ effects) / len(self.x)).clip(1e-9)

    def _any_draws(self) -> np.ndarray:
        return self.first_draw + self.rng.integers(self.count, size=(CHAINS, len(self.x)))

    def _accept(self, gain: np.ndarray) -> np.ndarray:
        return gain > -self.rng.exponential(size=gain.shape)


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Over the predictors of [..., predictor, parameter]."""
    return (a * b).sum(axis=-2, keepdims=True)


def draw_slopes(outcomes: np.ndarray, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One draw from the standardised regression's posterior for each row of outcomes [..., person]."""
    n, k = x.shape
    inverse = np.linalg.inv(x.T @ x)
    products = outcomes @ x / outcomes.std(axis=-1, ddof=1, keepdims=True)
    slopes = products @ inverse
    squares = n - 1 - (slopes * products).sum(axis=-1, keepdims=True)
    sd = np.sqrt(squares / rng.chisquare(n - k - 1, squares.shape))
    return slopes + sd * (rng.standard_normal(slopes.shape) @ np.linalg.cholesky(inverse).T)


def narrowest_interval(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The HPDI of each column."""
    ordered, inside = np.sort(draws, axis=0), int(MASS * len(draws))
    first, columns = (ordered[inside:] - ordered[:-inside]).argmin(axis=0), np.arange(draws.shape[1])
    return ordered[first, columns], ordered[first + inside, columns]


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
        slopes = np.moveaxis(np.concatenate(rounds, axis=2), 0, 2)  # [chain, sweep, outcome, term]
        ess, rhat = ess_and_rhat(slopes)
        if ess.min() >= TARGET_ESS:
            break
    pooled = slopes.reshape(-1, ess.size)
    low, high = narrowest_interval(pooled)
    terms = np.array(design.names)[design.is_effect]
    summary = {
        "mean": pooled.mean(axis=0),
        "sd": pooled.std(axis=0),
        "low": low,
        "high": high,
        "ess": ess,
        "rhat": rhat,
    }
    index = pd.MultiIndex.from_product([outcomes, terms], names=["outcome", "term"])
    return pd.DataFrame({name: values.ravel() for name, values in summary.items()}, index).reset_index()
