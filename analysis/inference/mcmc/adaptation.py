"""Warm-up: choosing the sampler's moves and tuning them. None of its draws are kept."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from analysis.inference.convergence import bulk_ess
from analysis.inference.likelihood import Target
from analysis.inference.mcmc import group_hmc
from analysis.inference.mcmc.focus import Focus, Survey
from analysis.inference.mcmc.population_monte_carlo import Cover
from analysis.inference.mcmc.sampler import Sampler
from analysis.inference.mcmc.score_matching import relearn
from analysis.inference.mcmc.starts import Start, Tuned
from analysis.inference.mcmc.state import State
from analysis.inference.mcmc.trace import Trace
from analysis.inference.mcmc.transport import NonCentred, fit_flow
from analysis.inference.whitening import Frame

# Windows, in sweeps
FIRST, LATER = (20, 40, 40), (30, 70)  # Before and after the choice of moves
ARRIVING = (40, 60, 80, 100)  # Between those, with a flow, for as long as the group is on its way
LONGER = 300  # After them, with a flow, if the group has too few effective draws to be tuned by
SETTLING = 20  # At the end, for the step sizes alone
LOOSENING = 10  # Steps of people alone, who start on their peaks

ARRIVED = 3  # Posterior SDs that the group may move from one window to the next
ENOUGH = 20  # Effective draws
ACCEPTANCE = 0.85  # High, because a rejection reverses the momentum
MAX_PERSON_STEP = 1.2
MIN_GROUP_STEP = 0.05  # Below this, rejections come from rounding, which shorter steps do not cure.
FEWEST_FOR_FLOW = 32  # A smaller study's group roams too far from where the flow was fitted.
FEWEST_FOR_RIDGES = 500  # In a smaller study, following thin ridges pays only once someone has lagged.


class AdaptiveSampler(Sampler):
    divergences: int | None = None

    def __init__(self, rng: np.random.Generator, likelihood: Target, start: Start) -> None:
        guide, log_sds = start.guide, start.guide.population.log_sds
        variance = np.diag(np.linalg.inv(guide.information))[log_sds]
        axes = group_hmc.Softened(log_sds, np.exp(guide.group[log_sds]) * np.sqrt(variance))
        stretch = axes.stretch(axes.position(guide.group))
        self._start, self._information = start, guide.information * np.outer(stretch, stretch)
        state = State.at(likelihood, Frame(guide.population, guide.sites, start.group), start.values)
        tuning = group_hmc.Tuning(axes, group_hmc.scale_for(self._information), 0.2, NonCentred())
        super().__init__(rng, likelihood, state, np.full(likelihood.count, 0.5), tuning)
        self._cover: Cover | None = None
        self._retuned, self._follows_ridges = False, likelihood.count >= FEWEST_FOR_RIDGES

    @property
    def learned(self) -> Start:
        guide = replace(self._start.guide, sites=self.state.frame.sites)
        return self._start._replace(guide=guide, tuned=Tuned(self.person_steps, self._helped, self._cover))

    def warm_up(self, progress: Callable[[float], None]) -> None:
        tuned = self._start.tuned
        total = sum(LATER) + SETTLING + (0 if tuned else sum(FIRST))

        def report() -> None:
            progress(min(1, self.sweeps / total))

        if tuned:
            self.person_steps = tuned.person_steps
            if tuned.cover:
                self._focus_on(tuned.people, tuned.cover)
            self._learn(LATER, report)
            self._window(SETTLING, report)
            return
        for index in range(LOOSENING):
            self._resize_people(self.move_people(), index)
        trace = self._learn(FIRST, report)
        self._choose(trace, first=True)
        if self._flows:
            self._choose(self._arrive(trace, report))
        self._finish(report)

    def retune(self, trace: Trace, laggard: bool, stuck: bool) -> bool:
        """Give help to whoever mixed slowly in these draws. A stuck group is tuned again, but only once."""
        stuck = stuck and not self._retuned
        self._retuned |= stuck
        self._follows_ridges |= laggard
        if laggard and self._flows and not stuck:
            self._help_laggards(trace)
            self._window(SETTLING, _nothing)
        elif laggard or stuck:
            self._choose(trace)
            self._finish(_nothing)
        return laggard or stuck

    @property
    def _helped(self) -> np.ndarray:
        return self.focus.people if self.focus else np.empty(0, int)

    @property
    def _flows(self) -> bool:
        return self._would_flow(self._helped)

    def _would_flow(self, helped: np.ndarray) -> bool:
        return len(helped) == self.likelihood.count >= FEWEST_FOR_FLOW

    def _survey(self, trace: Trace) -> Survey:
        return Survey(self.rng, self.likelihood, self.state.frame, trace, self._start.values)

    def _choose(self, trace: Trace, first: bool = False) -> None:
        survey = self._survey(trace)
        if len(people := survey.needy(self.person_steps, self._helped)):
            rough = first and self._would_flow(people)  # These mixtures serve only until the group arrives.
            self._focus_on(people, survey.covered(people, again=bool(self.focus), rough=rough))

    def _help_laggards(self, trace: Trace) -> None:
        assert self._cover
        survey = self._survey(trace)
        people = survey.laggards()
        self._focus_on(self._helped, self._cover.with_part(people, survey.covered(people, again=True)))

    def _focus_on(self, people: np.ndarray, cover: Cover) -> None:
        self._cover, self.focus = cover, Focus.on(people, self.likelihood, cover)

    def _arrive(self, trace: Trace, after_sweep: Callable[[], None]) -> Trace:
        """Resampling can take a large group far from its variational fit. Gives the draws where it stops."""
        for length in ARRIVING:
            earlier, trace = trace, self._learn((length,), after_sweep)
            if _moved(earlier, trace) < ARRIVED:
                break
        return trace

    def _finish(self, after_sweep: Callable[[], None]) -> None:
        trace = self._learn(LATER, after_sweep)
        if self._flows and bulk_ess(trace.group[:, LATER[0] :]).min() < ENOUGH:
            self._learn((LONGER,), after_sweep)
        self._window(SETTLING, after_sweep)

    def _learn(self, lengths: tuple[int, ...], after_sweep: Callable[[], None]) -> Trace:
        """Windows, each followed by the sites, the transport and the group's scale that it suggests."""
        trace = Trace(*self.position)

        def record() -> None:
            trace.record(*self.position)
            after_sweep()

        for length in lengths:
            draws, gradients = self._window(length, record)
            frame, groups, later = self.state.frame, draws.frame.group, slice(len(gradients) // 4, None)
            sites = relearn(frame, groups, draws.values, draws.slope[:, : draws.values.shape[1]])
            self.state = self.state._replace(frame=frame.with_sites(sites))
            if self._flows:
                flow = fit_flow(draws._replace(frame=draws.frame.with_sites(sites)))
                self.group_tuning = self.group_tuning._replace(transport=flow)
            self.group_tuning = self.group_tuning.learned(groups[later], gradients[later], self._information)
        return trace

    def _window(self, length: int, after_sweep: Callable[[], None]) -> tuple[State, np.ndarray]:
        """Adapt the step sizes. Gives the draws, which stand as chains, and the group's gradients."""
        if self.focus and self._follows_ridges:
            self.focus = self.focus.weighed(self.rng, self.state.frame)
        seen, sizes = [], []
        for sweep in range(length):
            acceptance, info = self.sweep()
            self._resize_people(acceptance, sweep)
            size = max(MIN_GROUP_STEP, self.group_tuning.size * _growth(info.acceptance, sweep))
            self.group_tuning = self.group_tuning._replace(size=size)
            seen.append([info.gradient, self.state.frame.group, *self.state[1:]])
            sizes.append(np.log(np.r_[size, self.person_steps]))
            after_sweep()
        average = np.exp(np.mean(sizes[length // 3 :], axis=0))
        self.group_tuning, self.person_steps = self.group_tuning._replace(size=average[0]), average[1:]
        gradients, groups, *rest = (np.concatenate(part) for part in zip(*seen, strict=True))
        frame = self.state.frame
        return State(Frame(frame.population, frame.sites, groups), *rest), gradients

    def _resize_people(self, acceptance: np.ndarray, sweep: int) -> None:
        self.person_steps = (self.person_steps * _growth(acceptance, sweep)).clip(max=MAX_PERSON_STEP)


def _nothing() -> None:
    pass


def _moved(earlier: Trace, later: Trace) -> float:
    """The group's largest move between the second halves of two runs, in posterior SDs."""
    before, after = (trace.group[:, trace.group.shape[1] // 2 :] for trace in (earlier, later))
    return (abs(after.mean(axis=(0, 1)) - before.mean(axis=(0, 1))) / after.std(axis=(0, 1))).max()


def _growth(acceptance: np.ndarray | float, sweep: int) -> Any:
    return np.exp(1.5 * (acceptance - ACCEPTANCE) / np.sqrt(1 + sweep))
