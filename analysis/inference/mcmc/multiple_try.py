"""Multiple-try Metropolis (Liu, Liang & Wong 2000), for people with a curved ridge or several peaks.

Proposals are independent of where a person is. They come from a mixture fitted to the person's warm-up draws
in all chains, so a peak that one chain has found is open to the others.
"""

from typing import NamedTuple

import numpy as np

from analysis.inference.likelihood import Target
from analysis.inference.mcmc.mixtures import Mixture, fit_components
from analysis.inference.mcmc.state import State
from analysis.inference.shears import Shear, bent, straightened
from analysis.inference.whitening import Frame, times


class Proposals(NamedTuple):
    tries: np.ndarray  # Whose each try is, in order. Everyone has at least one.
    likelihood: Target  # Of each try
    mixture: Mixture  # Of each try
    own_mixture: Mixture  # Of each person
    follow: np.ndarray  # (parameter, parameter, person): how a mixture shifts with the population's mean
    shears: tuple[Shear, ...]  # Mixtures are in the coordinates that these straighten.


def fit_proposals(
    rng: np.random.Generator,
    likelihood: Target,
    frame: Frame,
    tries: np.ndarray,
    values: np.ndarray,
    expected: np.ndarray,
) -> Proposals:
    """Past `values` and the population's mean at each are as (draw, parameter, person)."""
    # A person follows the population's mean only in the directions that their data leave open.
    follow = np.einsum("kin,kjn->ijn", frame.factor[0], frame.factor[0]) * frame.weight[0]
    shears = frame.sites.shears
    points = rng.permutation(straightened(shears, values)[0] - times(follow, expected)).transpose(2, 0, 1)
    middle = (frame.expected[0] - times(follow, frame.expected[0])).T
    components = fit_components(points, middle, np.exp(frame.log_sd.mean(axis=0)))
    return Proposals(
        tries, likelihood.of(tries), Mixture(components, tries), Mixture(components), follow, shears
    )


def step(rng: np.random.Generator, state: State, likelihood: Target, proposals: Proposals) -> State:
    tries, of_tries, mixture, own_mixture, follow, shears = proposals
    origin, offsets = times(follow, state.frame.expected), mixture.draw(rng)
    values = bent([shear.of(tries) for shear in shears], origin[..., tries] + offsets)
    frame = state.frame
    there = (
        of_tries.totals(values, frame.shared)
        - (frame.weight * (values - frame.expected[..., tries]) ** 2).sum(axis=1) / 2
    )
    # Importance weights, relative to that of where the person is now.
    here = state.log_people() - own_mixture.log_density(straightened(shears, state.values)[0] - origin)
    weight = np.exp((there - mixture.log_density(offsets) - here[:, tries]).clip(-300, 300))

    firsts = np.searchsorted(tries, np.arange(here.shape[1]))
    score = weight / rng.exponential(size=weight.shape)
    chosen = score == np.maximum.reduceat(score, firsts, axis=1)[:, tries]
    total = np.add.reduceat(weight, firsts, axis=1)[:, tries]
    chain, slot = np.nonzero(chosen & (rng.random(weight.shape) * (total - weight + 1) < total))
    moved = state.values.copy()
    moved[chain, :, tries[slot]] = values[chain, :, slot]
    proposal = State.at(likelihood, frame, moved)
    return state.with_people(np.isfinite(proposal.log_likelihood), proposal)
