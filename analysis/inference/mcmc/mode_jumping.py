"""Jumps between a person's bulk and a higher peak that their variational fit does not cover.

Each proposal comes from a t distribution on one or the other, so the peak gets its true weight even if no
chain stayed on it during warm-up.
"""

from typing import NamedTuple

import numpy as np

from analysis.inference.likelihood import Target
from analysis.inference.mcmc.metropolis import accept
from analysis.inference.mcmc.state import State
from analysis.inference.variational.approximation import Approximation
from analysis.inference.variational.natural_gradient import site_at
from analysis.inference.whitening import Frame, Sites

FREEDOM = 4
UNCOVERED = 4  # How far, in log density, a peak must stand above the variational fit
LEAST_MASS = 0.003  # Of a peak, as a share of the bulk's


class Modes(NamedTuple):
    bulk: Sites
    peak: Sites
    distinct: np.ndarray  # Whether each person's peak needs jumps

    def of(self, people: np.ndarray) -> "Modes":
        return Modes(self.bulk.of(people), self.peak.of(people), self.distinct[people])


def find_modes(
    rng: np.random.Generator,
    likelihood: Target,
    guide: Approximation,
    evidence: np.ndarray,
    peaks: np.ndarray,
) -> Modes:
    """`peaks` are each chain's highest, and `evidence` is the log mass of each person's bulk."""
    bulk = guide.frame
    heights = likelihood.totals(peaks, bulk.shared.repeat(len(peaks), axis=0)) + bulk.log_population(peaks)
    top = np.take_along_axis(peaks, heights.argmax(axis=0)[None, None], axis=0)
    peak = Frame(bulk.population, site_at(likelihood, bulk, top[0], rng), bulk.group)
    height = heights.max(axis=0) - evidence
    above = height + bulk.log_volume[0] + (bulk.residual(top)[0] ** 2).sum(axis=0) / 2
    return Modes(
        guide.sites, peak.sites, (above > UNCOVERED) & (height + peak.log_volume[0] > np.log(LEAST_MASS))
    )


def step(rng: np.random.Generator, state: State, likelihood: Target, modes: Modes) -> State:
    frames, shape = (
        [state.frame.with_sites(sites) for sites in (modes.bulk, modes.peak)],
        state.log_likelihood.shape,
    )
    residual = (
        rng.standard_normal(state.values.shape) * np.sqrt(FREEDOM / rng.chisquare(FREEDOM, shape))[:, None]
    )
    values = np.where(rng.random(shape)[:, None] < 0.5, *(frame.values(residual) for frame in frames))
    proposal = State.at(likelihood, state.frame, values)
    here, there = (
        one.log_people() - np.logaddexp(*(_log_density(frame, one.values) for frame in frames))
        for one in (state, proposal)
    )
    return state.with_people(accept(rng, there - here), proposal)


def _log_density(frame: Frame, values: np.ndarray) -> np.ndarray:
    distance = (frame.residual(values) ** 2).sum(axis=1)
    return -frame.log_volume - (FREEDOM + values.shape[1]) / 2 * np.log1p(distance / FREEDOM)
