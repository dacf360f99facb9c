"""When to stop sampling, and when to go back to warm-up."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from analysis.inference.convergence import limits, mixing
from analysis.inference.mcmc.starts import Start
from analysis.inference.mcmc.trace import Trace
from analysis.inference.sample import Sample

MIN_SWEEPS = 250  # Before the first check, and the lowest cap
GROWTH = 1.1  # Of the run, between checks
UNSETTLED = 2.6  # The shortfall to assume if derived measures hold a run back, as checking them is costly
TOO_SLOW = (6, 8, 16)  # Shortfalls at which to tune again: the first time, the second, and later
STUCK = 0.04  # Effective draws a sweep, of a group whose tuning has failed
SUSPECTS = 32  # The slowest series among people, which are checked before the rest
HOPELESS_RHAT, HOPELESS_SHARE = 1.3, 0.1  # Of the group, once this share of the cap is spent


class Chains(Protocol):
    sweeps: int

    @property
    def divergences(self) -> int | None: ...

    @property
    def position(self) -> tuple[np.ndarray, np.ndarray]:
        """Each chain's group, and everyone's values."""

    @property
    def learned(self) -> Start:
        """What is known of each person's likelihood, for a later fit to start from."""

    def warm_up(self, progress: Callable[[float], None]) -> None: ...

    def sweep(self) -> object: ...

    def retune(self, trace: Trace, laggard: bool, stuck: bool) -> bool:
        """Warm up again, if that could help a person who lags or a stuck group. Says whether it did."""


def samples(
    chains: Chains,
    target_ess: float,
    max_sweeps: int,
    progress: Callable[[float], None],
) -> Iterator[Sample]:
    """Ever longer runs whose parameters meet the limits. The last, at the cap, may not.

    Nothing is tuned while draws are kept. A run that is far too slow becomes warm-up as a whole.
    """
    (for_group, for_people), first = limits(target_ess), int(np.clip(target_ess, 100, MIN_SWEEPS))
    trace, goal, review, retunings = Trace(*chains.position), first, MIN_SWEEPS, 0
    expected, shown, suspects = 4 * first, 0.0, np.zeros(1, int)
    while True:
        while trace.sweeps < goal:
            chains.sweep()
            trace.record(*chains.position)
            shown += (1 - shown) / (max(0, expected - trace.sweeps) + 20)
            progress(shown)

        sample = Sample(trace.group, trace.personal, chains.sweeps, chains.divergences)
        of_group, left = mixing(sample.group), max_sweeps - chains.sweeps
        apart = of_group.rhat.max() > HOPELESS_RHAT and goal >= 2 * MIN_SWEEPS
        # Likewise if the group would not converge within the cap at this rate.
        too_slow = goal * target_ess / of_group.ess.min() > max_sweeps and goal >= 4 * MIN_SWEEPS
        if left <= 0 or ((apart or too_slow) and chains.sweeps >= HOPELESS_SHARE * max_sweeps):
            yield sample
            return
        watched = sample.personal.reshape(*sample.personal.shape[:2], -1)[..., suspects]
        shortfall = max(for_group.shortfall(of_group).max(), for_people.shortfall(mixing(watched)).max())
        if shortfall <= 1 or goal >= review:
            of_people = for_people.shortfall(sample.person_mixing).ravel()
            shortfall, suspects = max(shortfall, of_people.max()), of_people.argsort()[-SUSPECTS:]
        if shortfall <= 1:
            yield sample
            shortfall = UNSETTLED
        expected = min(goal + left, int(goal * max(shortfall, GROWTH)))
        if goal >= review:
            review = 2 * goal
            needed = target_ess / TOO_SLOW[min(retunings, len(TOO_SLOW) - 1)]
            group, person = of_group.ess.min(), np.nanmin(sample.person_mixing.ess)
            laggard, stuck = person < min(needed, group / 2), group < min(needed, STUCK * goal)
            if left > 4 * goal and chains.retune(trace, laggard, stuck):
                trace, goal, retunings = Trace(*chains.position), first, retunings + 1
                continue
        goal = min(goal + left, int(goal * max(GROWTH, min(shortfall / 2, 1.5))))
