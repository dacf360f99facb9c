"""Symptom effects inside the hierarchical model, without evaluating the task's likelihood again.

A person's posterior draws, each weighted by one over the group density it was drawn under, stand for that
person's likelihood. So a second group model, whose means depend on symptoms and covariates, can be sampled by
moving each person among their own draws. Each sweep then regresses the measures at those draws on the design,
which gives effects on the two-step scale, for derived measures as well as parameters.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from scipy import special

from analysis.symptoms.design import Design
from analysis.symptoms.regression import MASS

EFFECT_PRIOR_SD = 0.5  # in residual SDs of the parameter
CHAINS = 4
WARMUP = 100
SWEEPS = 500
MOST_SWEEPS = 2500
TARGET_ESS = 400
MIXTURE = 40  # group draws behind the density that people were drawn under


@dataclass(frozen=True)
class PersonDraws:
    """A finished fit, as far as it is needed here."""

    participants: pd.Index
    parameters: np.ndarray  # [person, draw, parameter], on the unbounded scale
    log_weights: np.ndarray  # [person, draw]
    measures: dict[str, np.ndarray]  # each [person, draw]


def likelihood_weights(parameters: np.ndarray, means: np.ndarray, sds: np.ndarray) -> np.ndarray:
    """Minus the log density of each draw under the fitted group, whose draws are [draw, parameter]."""
    picked = np.linspace(0, len(means) - 1, MIXTURE).astype(int)
    means, precisions = means[picked], sds[picked] ** -2.0
    constant = (np.log(precisions) - precisions * means**2).sum(axis=1) / 2
    return np.array(
        [
            -special.logsumexp(
                draws @ (precisions * means).T - draws**2 @ precisions.T / 2 + constant, axis=1
            )
            for draws in parameters
        ]
    )


class Sampler:
    """Gibbs sampling of the group model, with a Metropolis move for every person at once."""

    def __init__(
        self, draws: PersonDraws, people: np.ndarray, x: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.rng, self.x = rng, x
        _, self.count, size = draws.parameters.shape
        self.parameters = draws.parameters.reshape(-1, size)
        self.log_weights = draws.log_weights.ravel()
        self.first_draw = people * self.count
        self.covariance = np.linalg.inv(x.T @ x + np.eye(x.shape[1]) / EFFECT_PRIOR_SD**2)
        self.root = np.linalg.cholesky(self.covariance)
        self.held = self.propose()

    def propose(self) -> np.ndarray:
        return self.first_draw + self.rng.integers(self.count, size=(CHAINS, len(self.x)))

    def sweep(self) -> np.ndarray:
        """The draw that each person now holds, [chain, person], as an index into [person × draw]."""
        rng, n = self.rng, len(self.x)
        values = self.parameters.take(self.held, axis=0)
        average = np.full((1, n), 1 / n) @ values
        products = self.x.T @ values
        effects = self.covariance @ products
        squares = np.einsum("cnp,cnp->cp", values, values)[:, None] - n * average**2
        squares -= (effects * products).sum(axis=1, keepdims=True)
        sd = np.sqrt(squares / rng.chisquare(n - 2, squares.shape))  # a flat prior on each SD
        effects += sd * (self.root @ rng.standard_normal(effects.shape))
        expected = average + sd / np.sqrt(n) * rng.standard_normal(sd.shape) + self.x @ effects

        proposed = self.propose()
        others = self.parameters.take(proposed, axis=0)
        gain = ((values - others) * (values + others - 2 * expected)) @ (0.5 / sd**2).mT
        gain = gain[..., 0] + self.log_weights[proposed] - self.log_weights[self.held]
        self.held = np.where(gain > -rng.exponential(size=gain.shape), proposed, self.held)
        return self.held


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
