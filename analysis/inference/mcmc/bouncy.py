"""Two half steps with a reflection off the posterior's contour between (Ludkin & Sherlock 2023).

This follows a thin ridge whichever way it has turned, so it works in tails that warm-up never saw.
"""

import numpy as np

from analysis.inference.likelihood import Target
from analysis.inference.mcmc.metropolis import Momentum, jitter
from analysis.inference.mcmc.state import State

LENGTH, FRICTION = 0.9, 0.2  # In residuals


def step(
    rng: np.random.Generator, state: State, momentum: Momentum, likelihood: Target
) -> tuple[State, Momentum]:
    frame, length = state.frame, jitter(rng, LENGTH, state.log_likelihood.shape)[:, None]
    momentum = momentum.refreshed(rng, FRICTION * length)
    middle = frame.point(state.values, state.slope).residual + length / 2 * momentum.motion
    values = frame.values(middle)
    normal = frame.point(values, likelihood(values, frame.shared)[1], middle).force - middle
    across = (momentum.motion * normal).sum(axis=1) / (normal**2).sum(axis=1)
    motion = momentum.motion - 2 * normal * across[:, None]
    proposal = State.at(likelihood, frame, frame.values(middle + length / 2 * motion))
    momentum, accepted, _ = momentum.tested(motion, proposal.log_people() - state.log_people())
    return state.with_people(accepted, proposal), momentum
