"""The exact fit: warm up, then sample until converged or out of sweeps."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from analysis.inference.convergence import ess_and_rhat
from analysis.inference.likelihood import CHAINS
from analysis.inference.sampler import Sampler

MAX_GROUP_RHAT = 1.01
MAX_PERSON_RHAT = 1.05
MIN_DRAWS, MAX_DRAWS = 250, 1000  # Kept for each chain. Longer runs are thinned.
WARM_UP, RETUNING = (20, 30, 50, 100), (80, 100)  # Windows, in sweeps
GROWTH = 1.1  # Of the run, between checks
MAX_SCATTER = 2000  # Fresh draws for each person, at a review
SLOW = 0.08  # Effective draws a sweep, below which the sampler is given more moves


@dataclass(frozen=True)
class Sample:
    """Draws on the unbounded scale. MCMC adds the ESS and R-hat of each quantity."""

    group: np.ndarray  # (chain, draw, group entry)
    personal: np.ndarray  # (chain, draw, parameter, person)
    sweeps: int
    converged: bool
    group_diagnostics: tuple[np.ndarray, np.ndarray] | None = None
    person_diagnostics: tuple[np.ndarray, np.ndarray] | None = None


class Trace:
    """Evenly spaced draws in a fixed amount of memory: when it is full, every other draw is dropped."""

    def __init__(self, sampler: Sampler) -> None:
        self._chains = sampler.chains
        self._group = np.empty((CHAINS, MAX_DRAWS, self._chains.frame.group.shape[1]))
        self._personal = np.empty((CHAINS, MAX_DRAWS, *self._chains.values.shape[1:]), np.float32)
        self.sweeps, self._kept, self._thinning = 0, 0, 1

    def record(self) -> None:
        if self.sweeps % self._thinning == 0:
            if self._kept == MAX_DRAWS:
                self._kept, self._thinning = MAX_DRAWS // 2, self._thinning * 2
                for chain in (*self._group, *self._personal):
                    chain[: self._kept] = chain[::2]
            self._group[:, self._kept] = self._chains.frame.group
            self._personal[:, self._kept] = self._chains.values
            self._kept += 1
        self.sweeps += 1

    def drop_early_draws(self, min_ess: float) -> None:
        """If the later half alone has a larger `min_ess`, the chains were still arriving in the first."""
        half = self._kept // 2
        if half >= MIN_DRAWS and all(
            ess_and_rhat(draws[:, half:])[0].min() > min_ess for draws in (self.group, self.personal)
        ):
            for chain in (*self._group, *self._personal):
                chain[: self._kept - half] = chain[half : self._kept]
            self._kept -= half

    @property
    def group(self) -> np.ndarray:
        return self._group[:, : self._kept]

    @property
    def personal(self) -> np.ndarray:
        return self._personal[:, : self._kept]


def sample(
    sampler: Sampler, target_ess: float, max_sweeps: int, progress: Callable[[str, float], None]
) -> Sample:
    sampler.tune(WARM_UP, partial(progress, "Warming up"))
    trace, retuned, shown = Trace(sampler), False, 0.0
    goal, review, expected = MIN_DRAWS, MIN_DRAWS, 4 * MIN_DRAWS
    while True:
        while trace.sweeps < goal:
            sampler.sweep()
            trace.record()
            shown += (1 - shown) / (expected - trace.sweeps + 2)
            progress("Sampling", shown)

        # The group is usually the slowest, and checking it is nearly free.
        of_group = ess_and_rhat(trace.group)
        shortfall = _shortfall(*of_group, target_ess, MAX_GROUP_RHAT)
        if shortfall <= 1 or goal >= min(review, max_sweeps):
            of_people = ess_and_rhat(trace.personal)
            shortfall = max(shortfall, _shortfall(*of_people, target_ess, MAX_PERSON_RHAT))
            if shortfall <= 1 or goal >= max_sweeps:
                return Sample(trace.group, trace.personal, goal, shortfall <= 1, of_group, of_people)
        expected = min(max_sweeps, int(goal * max(shortfall, GROWTH)))
        if sampler.leaps:
            sampler.leaps.refocus(trace.group, trace.personal)
        if goal >= review:
            review = 2 * goal
            if shortfall > 2 and sampler.reinforce(trace.group, trace.personal, SLOW * goal):
                sampler.chains.scatter(min(goal, MAX_SCATTER))
                sampler.tune(RETUNING, lambda _: None)
                if not retuned:
                    # Chains this slow had probably not arrived either, so what came before was warm-up.
                    trace, retuned, goal, review = Trace(sampler), True, MIN_DRAWS, MIN_DRAWS
                    continue
            trace.drop_early_draws(min(of_group[0].min(), of_people[0].min()))
        goal = min(max_sweeps, int(goal * GROWTH))


def _shortfall(ess: np.ndarray, rhat: np.ndarray, target_ess: float, max_rhat: float) -> float:
    """About how many times longer the run must be. At most 1 when it has converged."""
    return float(max(target_ess / ess.min(), (rhat.max() - 1) / (max_rhat - 1)))
