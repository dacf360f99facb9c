"""Warm-up: choosing the sampler's moves and tuning them. None of its draws are kept."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from analysis.inference.convergence import bulk_ess, evenly_spaced
from analysis.inference.likelihood import CHAINS, LANES, Target
from analysis.inference.mcmc import group_hmc
from analysis.inference.mcmc.bfgs import share_out
from analysis.inference.mcmc.hidden_peaks import find_peaks
from analysis.inference.mcmc.importance_resampling import Proposals
from analysis.inference.mcmc.population_monte_carlo import TRIES, cover
from analysis.inference.mcmc.sampler import Focus, Sampler
from analysis.inference.mcmc.score_matching import relearn
from analysis.inference.mcmc.starts import Start, Tuned
from analysis.inference.mcmc.state import State
from analysis.inference.mcmc.trace import Trace
from analysis.inference.mcmc.transport import AffineFlow, NonCentred, Transport, fit_flow
from analysis.inference.whitening import Frame

# Windows, in sweeps
FIRST, LATER = (20, 40, 40), (30, 70)  # Before and after the choice of moves
SETTLING = 20  # At the end, for the step sizes alone
LOOSENING = 10  # Steps of people alone, who start on their peaks

ACCEPTANCE = 0.85  # High, because a rejection reverses the momentum
MAX_PERSON_STEP = 1.2
MIN_GROUP_STEP = 0.05  # Below this, rejections come from rounding, which shorter steps do not cure.
ROUGH = 0.9  # A person whose steps are shorter is far from Gaussian.
SLOW = 0.15  # Effective draws a sweep
# If this share of people is rough or slow, everyone is resampled and a flow carries them. That costs more and
# gains less in a model with many parameters.
MANY, MANY_IF_LARGE, LARGE = 0.1, 0.5, 8
FEWEST_FOR_FLOW = 32  # A smaller study's group roams too far from where the flow was fitted.
MOST_NOISE = 1.0  # Under a flow, over that without one. A noisier flow is dropped.
COST_PER_BATCH, MOST_BATCHES, MEAN_BATCHES = 1.4, 24, 3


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
        self._tuned, self._retuned, self._may_flow = start.tuned, False, likelihood.count >= FEWEST_FOR_FLOW

    @property
    def learned(self) -> Start:
        guide = replace(self._start.guide, sites=self.state.frame.sites)
        return self._start._replace(guide=guide, tuned=self._tuned)

    def warm_up(self, progress: Callable[[float], None]) -> None:
        total = sum(LATER) + SETTLING + (0 if self._tuned else sum(FIRST))

        def report() -> None:
            progress(self.sweeps / total)

        def record() -> None:
            trace.record(*self.position)
            report()

        if not self._tuned:
            trace = Trace(*self.position)
            for index in range(LOOSENING):
                self._resize_people(self.move_people(), index)
            for length in FIRST:
                self._learn(length, record)
            self._tuned = self._chosen(trace)
        self._adopt(self._tuned, report)

    def retune(self, trace: Trace, laggard: bool, stuck: bool) -> bool:
        """Give help to whoever mixed slowly in these draws, and tune everything again.

        That can always help a person. A stuck group gets it once, or to be rid of a flow that it has outrun.
        """
        outrun = stuck and isinstance(self.group_tuning.transport, AffineFlow)
        if not (laggard or outrun or (stuck and not self._retuned)):
            return False
        self._may_flow, self._retuned = self._may_flow and not outrun, True
        self._tuned = self._chosen(trace)
        self._adopt(self._tuned, lambda: None)
        return True

    def _chosen(self, trace: Trace) -> Tuned:
        frame, later = self.state.frame, slice(trace.group.shape[1] // 5, None)
        groups, personal = trace.group[:, later], trace.personal[:, later]
        rate = _own_ess(frame, groups, personal) / (0.8 * trace.sweeps)
        typical = Frame(frame.population, frame.sites, frame.population.typical(np.concatenate(groups)))
        draws = np.concatenate(personal[:, evenly_spaced(personal.shape[1], TRIES // CHAINS)])
        peaks = find_peaks(self.rng, self.likelihood, typical, draws, self._start.values)
        needy = (self.person_steps < ROUGH) | (rate < SLOW) | peaks.hidden
        if self.focus:
            needy[self.focus.people] = True
        many = MANY_IF_LARGE if personal.shape[2] > LARGE else MANY
        people = np.flatnonzero(needy | (needy.mean() >= many))
        if not len(people):
            return Tuned(self.person_steps, people, None, np.empty(0), None)
        theirs = self.likelihood.of(people), typical.of(people)
        found = cover(self.rng, *theirs, draws[..., people], peaks.places[people])
        flows = self._may_flow and len(people) == len(needy)
        flow = fit_flow(self.likelihood, typical, found.points) if flows else None
        # Whoever was slow despite their tries needs more than the weights suggest.
        cost = found.cost * ((SLOW / rate[people]).clip(1) if self.focus else 1)
        return Tuned(self.person_steps, people, found.components, cost, flow)

    def _adopt(self, tuned: Tuned, after_sweep: Callable[[], None]) -> None:
        self.person_steps = tuned.person_steps
        flow = tuned.flow if self._may_flow else None  # A refit may have too few people.
        self.group_tuning = self.group_tuning._replace(transport=flow or NonCentred())
        if tuned.mixtures:
            likelihood, batches = self.likelihood.of(tuned.people), _batches(tuned.cost)
            self.focus = Focus(tuned.people, likelihood, Proposals(likelihood, tuned.mixtures, batches))
        for length in LATER:
            self._learn(length, after_sweep)
        states: list[State] = []

        def keep() -> None:
            states.append(self.state)
            after_sweep()

        self._window(SETTLING, keep if flow else after_sweep)
        if flow and self._noise(flow, states) > MOST_NOISE * self._noise(NonCentred(), states):
            self._tuned, self._may_flow = tuned._replace(flow=None), False
            self._adopt(self._tuned, lambda: None)

    def _noise(self, transport: Transport, states: list[State]) -> float:
        """How much the force on the group varies over these draws, relative to its posterior's curvature."""
        axes = self.group_tuning.axes
        forces = [axes.gradient(axes.position(one.frame.group), transport.gradient(one)) for one in states]
        return float(np.trace(np.linalg.solve(self._information, np.cov(np.concatenate(forces).T))))

    def _learn(self, length: int, after_sweep: Callable[[], None]) -> None:
        """One window, and then the sites and the group's scale that it suggests."""
        groups, values, slopes, gradients = self._window(length, after_sweep)
        frame, later = self.state.frame, slice(len(groups) // 4, None)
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


def _batches(cost: np.ndarray) -> np.ndarray:
    """Whose each batch of tries is."""
    wanted = (cost / COST_PER_BATCH - 1).clip(1e-3, MOST_BATCHES)
    total = min(len(cost) + wanted.sum(), MEAN_BATCHES * len(cost) + MOST_BATCHES)
    # A part-filled block of lanes costs as much as a full one.
    total = math.ceil(CHAINS * total / LANES) * LANES // CHAINS
    return np.sort(np.r_[np.arange(len(cost)), share_out(wanted, total - len(cost))])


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
