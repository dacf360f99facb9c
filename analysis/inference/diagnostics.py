"""Whether a fit can be trusted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.inference.convergence import Mixing, by_arviz, limits
from analysis.inference.mcmc.starts import Start
from analysis.inference.sample import Sample
from analysis.inference.variational.approximation import Approximation

INTERVAL = (0.025, 0.975)
SUMMARY = ["mean", "sd", "low", "high"]
CHECKS = [*Mixing._fields, "mcse"]


@dataclass(frozen=True)
class Run:
    """How a sample was made."""

    method: str
    seed: int
    seconds: float
    target_ess: float
    guide: Approximation  # The variational fit, or what MCMC's warm-up made of it
    start: Start | None  # Of the chains, if there are any

    @property
    def has_chains(self) -> bool:
        return self.start is not None


@dataclass(frozen=True)
class Diagnostics:
    """`min_ess`, `min_tail_ess` and `max_rhat` cover the group and every measure of every person.

    A variational fit has none of them.
    """

    method: str
    converged: bool
    min_ess: float | None
    min_tail_ess: float | None
    max_rhat: float | None
    max_group_rhat: float | None
    max_person_rhat: float | None
    slowest: str | None
    divergences: int | None
    searches: int | None
    sweeps: int
    draws: int
    seed: int
    seconds: float
    reliability: dict[str, float | None]


def diagnose(
    run: Run, sample: Sample, group: pd.DataFrame, people: pd.DataFrame, reliability: dict[str, float | None]
) -> Diagnostics:
    """`group` and `people` have the `CHECKS` of each quantity, and its name in words as their index."""
    every, converged, slowest = pd.concat([group, people]), run.guide.settled, None
    if run.has_chains:
        shortfall = np.concatenate(
            [
                limit.shortfall(Mixing(*table[list(Mixing._fields)].to_numpy(float).T))
                for limit, table in zip(limits(run.target_ess), (group, people), strict=True)
            ]
        )
        converged, slowest = bool(shortfall.max() <= 1), every.index[shortfall.argmax()]
    figures = every.ess.min(), every.ess_tail.min(), every.rhat.max(), group.rhat.max(), people.rhat.max()
    ess, tail, rhat, group_rhat, person_rhat = (float(one) if run.has_chains else None for one in figures)
    return Diagnostics(
        run.method,
        converged,
        ess,
        tail,
        rhat,
        group_rhat,
        person_rhat,
        slowest,
        sample.divergences,
        run.start.searches if run.start else None,
        sample.sweeps,
        sample.group[..., 0].size,
        run.seed,
        run.seconds,
        reliability,
    )


def summary(draws: np.ndarray) -> list[np.ndarray]:
    """Mean, SD and the ends of the interval, over the first two axes."""
    series = np.sort(draws.reshape(draws.shape[0] * draws.shape[1], -1).T.copy())
    moments = series.mean(axis=1, dtype=float), series.std(axis=1, ddof=1, dtype=float)
    return [*moments, *np.quantile(series, INTERVAL, axis=1).astype(float)]


def group_table(labels: pd.DataFrame, draws: np.ndarray, run: Run) -> pd.DataFrame:
    """These labels, each with the summary and checks of its series in `draws` (chain, draw, series)."""
    checks: list[Any] = [np.nan] * len(CHECKS)
    if run.has_chains:
        mixing, mcse = by_arviz(draws)
        checks = [*mixing, mcse]
    return labels.assign(**dict(zip(SUMMARY + CHECKS, summary(draws) + checks, strict=True)))
