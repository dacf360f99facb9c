"""Metropolis proposals from the population, which cross between broad peaks and leave flat tails."""

import numpy as np

from analysis.inference.likelihood import Target
from analysis.inference.mcmc.metropolis import accept
from analysis.inference.mcmc.state import State
from analysis.inference.population import partly_redrawn


def step(rng: np.random.Generator, state: State, likelihood: Target) -> State:
    """Each person tries fresh values for a random subset of their parameters."""
    frame = state.frame
    proposal = State.at(
        likelihood, frame, partly_redrawn(state.values, frame.expected, np.exp(frame.log_sd), rng)
    )
    return state.with_people(accept(rng, proposal.log_likelihood - state.log_likelihood), proposal)
