"""Who is resampled, from what mixture, and with how many tries."""

import math
from typing import NamedTuple

import numpy as np

from analysis.inference.convergence import bulk_ess, evenly_spaced
from analysis.inference.likelihood import CHAINS, LANES, Target
from analysis.inference.mcmc.bfgs import share_out
from analysis.inference.mcmc.hidden_peaks import find_peaks
from analysis.inference.mcmc.importance_resampling import Proposals
from analysis.inference.mcmc.population_monte_carlo import TRIES, Cover, cover
from analysis.inference.mcmc.restricted_hmc import mean_weights
from analysis.inference.mcmc.trace import Trace
from analysis.inference.whitening import Frame

ROUGH = 0.9  # A person whose steps are shorter is far from Gaussian.
SLOW = 0.15  # Effective draws a sweep
# If this share of people is rough or slow, everyone is resampled. That costs more and gains less in a model
# with many parameters.
MANY, MANY_IF_LARGE, LARGE = 0.1, 0.5, 8
COST_PER_BATCH, MOST_BATCHES, MEAN_BATCHES = 2.0, 24, 3


class Focus(NamedTuple):
    """The people who are resampled, since their other moves are too slow."""

    people: np.ndarray
    likelihood: Target
    proposals: Proposals
    mean_weights: np.ndarray | None = None  # Only once `weighed`, for the move along ridges

    @classmethod
    def on(cls, people: np.ndarray, likelihood: Target, known: Cover) -> "Focus":
        theirs = likelihood.of(people)
        return cls(people, theirs, Proposals(theirs, known.components, _batches(known.cost)))

    def weighed(self, rng: np.random.Generator, frame: Frame) -> "Focus":
        typical = _typical(frame, frame.group).of(self.people)
        found = mean_weights(rng, self.likelihood, typical, self.proposals.of_people)
        return self._replace(mean_weights=found)


class Survey:
    """What a run of draws, and a search for peaks that they missed, say about each person."""

    def __init__(
        self, rng: np.random.Generator, likelihood: Target, frame: Frame, trace: Trace, starts: np.ndarray
    ) -> None:
        groups, personal = (draws[:, draws.shape[1] // 5 :] for draws in (trace.group, trace.personal))
        self._rng, self._likelihood, self._frame = rng, likelihood, _typical(frame, np.concatenate(groups))
        self._rate = _own_ess(frame, groups, personal) / (0.8 * trace.sweeps)
        self._draws = np.concatenate(personal[:, evenly_spaced(personal.shape[1], TRIES // CHAINS)])
        self._peaks = find_peaks(rng, likelihood, self._frame, self._draws, starts)

    def needy(self, steps: np.ndarray, helped: np.ndarray) -> np.ndarray:
        needy = (steps < ROUGH) | (self._rate < SLOW) | self._peaks.hidden
        needy[helped] = True
        many = MANY_IF_LARGE if self._draws.shape[1] > LARGE else MANY
        return np.flatnonzero(needy | (needy.mean() >= many))

    def laggards(self) -> np.ndarray:
        return np.flatnonzero(self._rate <= max(2 * SLOW, self._rate.min()))

    def covered(self, people: np.ndarray, again: bool, rough: bool = False) -> Cover:
        theirs = self._likelihood.of(people), self._frame.of(people)
        found = cover(self._rng, *theirs, self._draws[..., people], self._peaks.places[people], rough)
        # Whoever was slow despite their tries needs more than the weights suggest.
        return found._replace(cost=found.cost * (SLOW / self._rate[people]).clip(1)) if again else found


def _typical(frame: Frame, groups: np.ndarray) -> Frame:
    return Frame(frame.population, frame.sites, frame.population.typical(groups))


def _batches(cost: np.ndarray) -> np.ndarray:
    """Whose each batch of tries is."""
    wanted = ((cost / COST_PER_BATCH) ** 1.5 - 1).clip(1e-3, max(MOST_BATCHES, len(cost) / 10))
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
