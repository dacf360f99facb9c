"""Warm-up: choosing the sampler's moves and tuning them. None of its draws are kept."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from analysis.inference.convergence import bulk_ess, evenly_spaced
from analysis.inference.likelihood import CHAINS, LANES, Target
from analysis.inference.mcmc import group_hmc, multiple_try
from analysis.inference.mcmc.bfgs import share_out
from analysis.inference.mcmc.sampler import Focus, Sampler
from analysis.inference.mcmc.score_matching import relearn
from analysis.inference.mcmc.starts import Start
from analysis.inference.mcmc.state import State
from analysis.inference.mcmc.trace import Trace
from analysis.inference.whitening import Frame

# Windows, in sweeps
WARM_UP, RESUMING, RETUNING = (20, 40, 100), (20, 50), (120,)
FOCUSING = (80, 120)  # Further ones, if many people are slow, in which their mixtures improve
SETTLING = 30  # At the end, for the step sizes alone
LOOSENING = 10  # Steps of people alone, who start on their peaks

ACCEPTANCE = 0.85  # High, because a rejection reverses the momentum
MAX_PERSON_STEP = 1.2
MIN_GROUP_STEP = 0.05  # Below this, rejections come from rounding, which shorter steps do not cure.
SLOW, VERY_SLOW = 0.6, 0.12  # Effective draws a sweep: to be slow, and to need help whatever it costs
FEW = 0.05  # A share of everyone whom it costs little to help
EXTRA_TRIES = 4  # For each slow person, on average
REMEMBERED = 250  # Draws of each chain, for mixtures


class AdaptiveSampler(Sampler):
    divergences: int | None = None

    def __init__(self, rng: np.random.Generator, likelihood: Target, start: Start) -> None:
        guide, log_sds = start.guide, start.guide.population.log_sds
        variance = np.diag(np.linalg.inv(guide.information))[log_sds]
        axes = group_hmc.Softened(log_sds, np.exp(guide.group[log_sds]) * np.sqrt(variance))
        stretch = axes.stretch(axes.position(guide.group))
        self._start, self._information = start, guide.information * np.outer(stretch, stretch)
        state = State.at(likelihood, Frame(guide.population, guide.sites, start.group), start.values)
        tuning = group_hmc.Tuning(axes, group_hmc.scale_for(self._information), 0.2)
        super().__init__(rng, likelihood, state, np.full(likelihood.count, 0.5), tuning, start.modes)
        self._past = [part[:, None][:, :0] for part in self.position]
        self._need = np.zeros(likelihood.count)  # Sweeps for an effective draw, without help

    @property
    def learned(self) -> Start:
        return self._start._replace(
            guide=replace(self._start.guide, sites=self.state.frame.sites), need=self._need
        )

    def warm_up(self, progress: Callable[[float], None]) -> None:
        resumed = self._start.need is not None
        for index in range(LOOSENING):
            self._resize_people(self.move_people(), index)
        windows = RESUMING if resumed else WARM_UP
        longest, trace = sum(windows + FOCUSING) + SETTLING, Trace(*self.position)

        def record() -> None:
            trace.record(*self.position)
            progress(self.sweeps / longest)

        for length in windows:
            self._learn(length, record, new_sites=not resumed)
        self._refocus(trace, self._start.need)
        for length in FOCUSING if self.many_are_slow and not resumed else ():
            trace = Trace(*self.position)
            self._learn(length, record)
            self._refocus(trace)
        self._window(SETTLING, record)

    def retune(self, trace: Trace) -> bool:
        """Give help to whoever mixed slowly in these draws, and tune everything again."""
        self._refocus(trace)
        for length in RETUNING:
            self._learn(length, lambda: None)
        self._window(SETTLING, lambda: None)
        return True

    def _refocus(self, trace: Trace, need: np.ndarray | None = None) -> None:
        frame, latest = self.state.frame, (trace.group, trace.personal)
        design = frame.population.design
        # Half of what is remembered is older, so that a peak which was once found stays within reach.
        old, new = (evenly_spaced(part.shape[1], REMEMBERED // 2) for part in (self._past[0], trace.group))
        self._past = [
            np.hstack([a[:, old], b[:, new]], dtype=b.dtype) for a, b in zip(self._past, latest, strict=True)
        ]
        if need is None:
            need = trace.sweeps / _own_ess(frame, *latest)
        if self.focus:
            need[self.focus.people] *= np.sqrt(1 + np.bincount(self.focus.proposals.tries))
        self._need = need = np.maximum(need, self._need / 2)
        people = np.sort(need.argsort()[-_whole_blocks(max(1, (need > 1 / SLOW).sum())) :])
        cheap = need.max() > 1 / SLOW and len(people) <= FEW * len(need)
        if not (cheap or self.focus or need.max() > 1 / VERY_SLOW):
            return
        extra = share_out(need[people] ** 2, _whole_blocks((1 + EXTRA_TRIES) * len(people)) - len(people))
        likelihood, tries = self.likelihood.of(people), np.sort(np.r_[np.arange(len(people)), extra])
        expected = frame.population.split(np.concatenate(self._past[0])).coefficients @ design[:, people]
        values = np.concatenate(self._past[1][..., people])
        proposals = multiple_try.fit_proposals(
            self.rng, likelihood, frame.of(people), tries, values, expected
        )
        self.focus_on(Focus(people, likelihood, proposals))

    def _learn(self, length: int, after_sweep: Callable[[], None], new_sites: bool = True) -> None:
        """One window, and then the sites and the group's scale that it suggests."""
        groups, values, slopes, gradients = self._window(length, after_sweep)
        frame, later = self.state.frame, slice(len(groups) // 4, None)
        if new_sites:
            sites = relearn(frame, groups, values, slopes[:, : values.shape[1]])
            self.state = self.state._replace(frame=frame.with_sites(sites))
        self.group_tuning = self.group_tuning.learned(groups[later], gradients[later], self._information)

    def _window(self, length: int, after_sweep: Callable[[], None]) -> list[np.ndarray]:
        """Adapt the step sizes. Gives groups, people's values and slopes, and the group's gradients."""
        seen, sizes = [], []
        for sweep in range(length):
            acceptance, info = self.sweep()
            self._resize_people(acceptance, sweep)
            size = max(MIN_GROUP_STEP, self.group_tuning.size * _growth(info.acceptance, sweep))
            self.group_tuning = self.group_tuning._replace(size=size)
            seen.append([*self.position, self.state.slope, info.gradient])
            sizes.append(np.log(np.r_[size, self.person_steps]))
            after_sweep()
        average = np.exp(np.mean(sizes[length // 3 :], axis=0))
        self.group_tuning, self.person_steps = self.group_tuning._replace(size=average[0]), average[1:]
        return [np.concatenate(part) for part in zip(*seen, strict=True)]

    def _resize_people(self, acceptance: np.ndarray, sweep: int) -> None:
        self.person_steps = (self.person_steps * _growth(acceptance, sweep)).clip(max=MAX_PERSON_STEP)


def _own_ess(frame: Frame, group: np.ndarray, personal: np.ndarray) -> np.ndarray:
    """Of each person's slowest parameter. One that only follows a slow group is quick as a z-score."""
    population = frame.population
    coefficients, spreads, _ = population.split(group.astype(np.float32))
    scores = coefficients @ -population.design.astype(np.float32)
    scores += personal
    scores /= np.exp(population.log_sd(spreads))[..., None]
    return np.nan_to_num(np.fmax(bulk_ess(scores), bulk_ess(personal)), nan=1).min(axis=0)


def _growth(acceptance: np.ndarray | float, sweep: int) -> Any:
    return np.exp(1.5 * (acceptance - ACCEPTANCE) / np.sqrt(1 + sweep))


def _whole_blocks(people: float) -> int:
    """As many more people as cost nothing to evaluate."""
    return math.ceil(CHAINS * people / LANES) * LANES // CHAINS
