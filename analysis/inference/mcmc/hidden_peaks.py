"""Peaks of a person's posterior that their chains have left, or have never reached.

Each chain's search gives one candidate. Someone far from the population gets many more, from climbs that
begin far out: their known peak pays so much for its distance that another as distant can rival it.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from analysis.inference.likelihood import CHAINS, Target
from analysis.inference.mcmc.bfgs import climb
from analysis.inference.mcmc.importance_resampling import log_posteriors
from analysis.inference.mcmc.scouts import COMPARED, DEPTH, above_known
from analysis.inference.whitening import Frame

OUTLYING = 0.1  # The share of the population that lies further from its middle
CLIMBS, REACH = 64, 6  # In each chain, and how far out they begin, in the population's SDs
APART = 2  # Likewise, the least distance between two peaks
UNCOVERED = 4  # How far, in log density, a peak must stand above the person's Gaussian


class Peaks(NamedTuple):
    places: np.ndarray  # (person, parameter, candidate)
    hidden: np.ndarray  # Whether each person has one that small steps would miss


def find_peaks(
    rng: np.random.Generator, likelihood: Target, frame: Frame, draws: np.ndarray, searched: np.ndarray
) -> Peaks:
    """`draws` and `searched` are (draw or chain, parameter, person). `frame` has one group, a typical one."""
    known, places = draws[rng.integers(len(draws), size=COMPARED)], np.tile(searched.T, 2)
    distance = -2 * frame.log_population(known).mean(axis=0)
    if len(far := np.flatnonzero(distance > special.chdtri(draws.shape[1], OUTLYING))):
        places[far, :, CHAINS:] = _from_afar(rng, likelihood.of(far), frame.of(far), known[..., far])
    both = np.dstack([places, known.T])
    height = above_known(log_posteriors(likelihood, frame, both))
    gaussian = above_known(-(frame.residual(both.T) ** 2).sum(axis=1).T / 2)
    return Peaks(places, ((height > -DEPTH) & (height - gaussian > UNCOVERED)).any(axis=1))


def _from_afar(rng: np.random.Generator, likelihood: Target, frame: Frame, known: np.ndarray) -> np.ndarray:
    """The highest ends of climbs (person, parameter, end), apart from known draws and from each other."""
    count, sd = likelihood.count, np.exp(frame.log_sd)[..., None]
    copies = np.tile(np.arange(count), CLIMBS)
    middle = frame.expected[..., copies]
    starts = middle + sd * rng.uniform(-REACH, REACH, (CHAINS, *middle.shape[1:]))
    ends, heights = climb(likelihood.of(copies), middle, sd, frame.shared.repeat(CHAINS, axis=0), starts)
    ends = ends.reshape(CHAINS, -1, CLIMBS, count).swapaxes(1, 2).reshape(CHAINS * CLIMBS, -1, count)
    heights = heights.reshape(-1, count)
    picked: list[np.ndarray] = []
    for _ in range(CHAINS):
        for place in picked[-1:] or known:
            heights[(((ends - place) / sd) ** 2).sum(axis=1) < APART**2] = -np.inf
        picked.append(ends[heights.argmax(axis=0), :, np.arange(count)].T)
    return np.array(picked).T
