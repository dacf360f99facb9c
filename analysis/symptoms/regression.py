"""Gaussian linear models with their exact posterior.

The prior is flat on the coefficients and on log σ. Each coefficient's posterior is then a Student t, which is
symmetric, so its HPDI is its central interval, and that interval covers the truth 95% of the time at any n.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from analysis.symptoms.design import Design, NotEstimable, Regression, build_design

MASS, LEVEL = 0.95, 0.05
PRIORS = "flat priors on the coefficients and on the logarithm of the residual SD"
COLUMNS = ["family", "model", "outcome", "term", "is_effect", "n", "mean", "sd", "low", "high", "p", "notes"]


@dataclass(frozen=True)
class Posterior:
    """Student t posteriors of slopes, shaped [..., k]."""

    mean: np.ndarray
    scale: np.ndarray
    freedom: int

    @property
    def sd(self) -> np.ndarray:
        return self.scale * np.sqrt(self.freedom / (self.freedom - 2))

    @property
    def half_width(self) -> np.ndarray:
        return self.scale * special.stdtrit(self.freedom, (1 + MASS) / 2)

    @property
    def p(self) -> np.ndarray:
        """Twice the probability that the sign is wrong. Under this prior it equals the classical p-value."""
        return 2 * special.stdtr(self.freedom, -np.abs(self.mean / self.scale))


def posterior_from_scatter(scatter: np.ndarray, n: int) -> Posterior:
    """From centred sums of squares and products [..., k + 1, k + 1], the outcome last."""
    inverse = np.linalg.inv(scatter[..., :-1, :-1])
    products = scatter[..., :-1, -1]
    mean = np.einsum("...ij,...j->...i", inverse, products)
    freedom = n - scatter.shape[-1]
    variance = (scatter[..., -1, -1] - (mean * products).sum(-1)) / freedom
    return Posterior(mean, np.sqrt(variance[..., None] * np.einsum("...ii->...i", inverse)), freedom)


def posterior(design: Design) -> Posterior:
    data = np.column_stack([design.matrix, design.outcome])
    return posterior_from_scatter(data.T @ data, len(data))


def correlation_interval(r: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By Fisher's z. A standardised slope equals r, but its interval can reach past ±1."""
    margin = special.ndtri((1 + MASS) / 2) / np.sqrt(n - 3)
    return np.tanh(np.arctanh(r) - margin), np.tanh(np.arctanh(r) + margin)


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's adjustment, which holds the chance of any false finding to the chosen level."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def regress(
    people: pd.DataFrame, regressions: Iterable[Regression]
) -> tuple[pd.DataFrame, dict[Regression, str]]:
    """One row a coefficient, and the reason for each regression that could not be run."""
    rows, skipped = [], {}
    for regression in regressions:
        try:
            design = build_design(people, regression)
        except NotEstimable as reason:
            skipped[regression] = str(reason)
            continue
        fit = posterior(design)
        label = regression.family, regression.name, regression.outcome
        numbers = zip(
            fit.mean, fit.sd, fit.mean - fit.half_width, fit.mean + fit.half_width, fit.p, strict=True
        )
        for term, is_effect, values in zip(design.names, design.is_effect, numbers, strict=True):
            rows.append((*label, term, is_effect, len(design.outcome), *values, "\n".join(design.notes)))
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"is_effect": bool, "p": float})
    adjusted = table[table.is_effect].groupby("family").p.transform(lambda p: holm(p.to_numpy()))
    table.insert(COLUMNS.index("p") + 1, "p_holm", adjusted)
    return table, skipped
