"""Hamiltonian Monte Carlo in short steps, for the few people who are where resampling seldom proposes.

Such a place is usually a ridge too thin for a person's usual steps, and holds a chain for hundreds of sweeps.
A long trajectory follows it to where resampling can take over. The move both starts and ends only at high
importance weights, so it is reversible although it chooses whom to move.
"""

import numpy as np
from scipy.special import logsumexp

from analysis.inference.likelihood import Target
from analysis.inference.mcmc.importance_resampling import log_posteriors
from analysis.inference.mcmc.metropolis import accept
from analysis.inference.mcmc.mixtures import Mixture
from analysis.inference.mcmc.state import State
from analysis.inference.whitening import Frame

HEAVY = np.log(30)  # A weight, over the person's mean weight
MOST_PEOPLE = 32
LEAPS = 32
SHORTEST, LONGEST = 0.015, 0.25  # Of a leap. It is drawn anew each time, as a ridge may be of any width.
TRIES = 128


def mean_weights(rng: np.random.Generator, likelihood: Target, frame: Frame, mixture: Mixture) -> np.ndarray:
    """The logarithm of each person's mean importance weight, given the frame's one group."""
    tries = mixture.draw(rng, TRIES)
    return logsumexp(log_posteriors(likelihood, frame, tries) - mixture.log_density(tries), 1, 1 / TRIES)


def step(
    rng: np.random.Generator, state: State, likelihood: Target, mixture: Mixture, usual: np.ndarray
) -> State:
    """`usual` is what `mean_weights` gave."""
    weights = state.log_people() - mixture.log_density(state.values.T).T - usual
    heaviest = weights.max(axis=0)
    # Set by those who stay, so that the move back would choose the same people.
    least = np.sort(heaviest)[:-MOST_PEOPLE].max(initial=HEAVY)
    if not len(people := np.flatnonzero(heaviest > least)):
        return state
    before = state.of(people)
    after, gain = _trajectory(rng, before, likelihood.of(people))
    ends = after.log_people() - mixture.of(people).log_density(after.values.T).T - usual[people]
    moving = (weights[:, people] > least) & (ends > least) & accept(rng, gain)
    return state.with_part(people, before.with_people(moving, after))


def _trajectory(rng: np.random.Generator, start: State, likelihood: Target) -> tuple[State, np.ndarray]:
    """Where it ends, and the log of its acceptance ratio."""
    frame, state, first = start.frame, start, rng.standard_normal(start.values.shape)
    size = np.exp(rng.uniform(np.log(SHORTEST), np.log(LONGEST), start.log_likelihood.shape))[:, None]

    def kick(state: State) -> np.ndarray:
        return size / 2 * frame.whiten(state.slope[:, : first.shape[1]] - frame.pull(state.values))

    motion = first + kick(state)
    for leap in range(LEAPS):
        state = State.at(likelihood, frame, state.values + size * frame.unwhiten(motion))
        motion += kick(state) * (1 if leap == LEAPS - 1 else 2)
    return state, state.log_people() - start.log_people() + (first**2 - motion**2).sum(axis=1) / 2
