"""Updates of the means and SDs given everyone's values: the centred steps, which need no likelihood."""

import numpy as np

from analysis.inference.mcmc.metropolis import accept
from analysis.inference.mcmc.state import State
from analysis.inference.population import Group
from analysis.inference.whitening import Frame


def step(rng: np.random.Generator, state: State) -> State:
    frame, population = state.frame, state.frame.population
    coefficients = population.draw_coefficients(state.values, frame.log_sd, rng)
    squares = ((state.values - coefficients @ population.design) ** 2).sum(axis=-1)
    both = frame.spreads, population.propose_spreads(squares, rng)
    here, there = (population.log_prior(Group(coefficients, one, frame.shared).vector())[0] for one in both)
    # The spreads that belong to one parameter are accepted together.
    gain = (there - here)[:, population.spreads].reshape(len(here), -1, len(population.firmness))
    accepted = np.tile(accept(rng, gain.sum(axis=1)), gain.shape[1])
    group = Group(coefficients, np.where(accepted, both[1], both[0]), frame.shared).vector()
    return state._replace(frame=Frame(population, frame.sites, group))
