"""How people are carried along when the group moves.

If they stood still, they would hold the group in place however little their data say. A transport keeps
each at a like place in their posterior. The Metropolis test has its Jacobian, so a poor one costs only time.
"""

from typing import NamedTuple, Protocol

import numpy as np

from analysis.inference.mcmc.state import State
from analysis.inference.runtime import in_parallel
from analysis.inference.whitening import Frame, Point, times

PENALTY = 60  # In draws. It holds a flow near none at all, as far as the draws say little.
PEOPLE_AT_ONCE = 16
MOST_TERMS, TOLERANCE = 40, 1e-9  # Of the exponential's series


class Transport(Protocol):
    def carried(self, state: State, moved: Frame) -> tuple[np.ndarray, np.ndarray]:
        """Everyone's values at the `moved` group, and the log Jacobian for each chain."""

    def gradient(self, state: State) -> np.ndarray:
        """Of the log density and Jacobian, with respect to the group."""


class NonCentred:
    """Holds residuals still, which is perfect for people whose likelihood is their Gaussian site."""

    def carried(self, state: State, moved: Frame) -> tuple[np.ndarray, np.ndarray]:
        values = moved.values(state.frame.residual(state.values))
        return values, (moved.log_volume - state.frame.log_volume).sum(axis=1)

    def gradient(self, state: State) -> np.ndarray:
        return state.frame.gradient(state.frame.point(state.values, state.slope), state.shared_slope.sum(-1))


class AffineFlow(NamedTuple):
    """Moves residuals too, at a learned velocity that is affine in them, so that people follow their ridges.

    There is one for each person and each way that the group can move: means, log SDs and shared parameters.
    """

    fields: np.ndarray  # (person, way, parameter × (parameter + 1)), acting on (residuals, 1)

    def carried(self, state: State, moved: Frame) -> tuple[np.ndarray, np.ndarray]:
        frame, (chains, size, count) = state.frame, state.values.shape
        alike = np.hstack([moved.log_sd - frame.log_sd, moved.shared - frame.shared])
        shift = (moved.expected - frame.expected).transpose(2, 0, 1)
        amounts = np.concatenate([shift, np.broadcast_to(alike, (count, *alike.shape))], axis=2, dtype="f4")
        field = np.moveaxis(amounts @ self.fields, 0, -1).astype(float, order="C")
        field = field.reshape(chains, size, size + 1, count)
        linear, residual = field[:, :, :-1], frame.residual(state.values)
        # The flow for unit time. Going back gives the opposite field, and so undoes it.
        term = times(linear, residual) + field[:, :, -1]
        for power in range(2, MOST_TERMS):
            residual += term
            if (reached := abs(term).max(axis=(1, 2)) < TOLERANCE).all():
                break
            term = times(linear, term) / power
        log_jacobian = np.einsum("ckkn->c", linear) + (moved.log_volume - frame.log_volume).sum(axis=1)
        return moved.values(residual), np.where(reached, log_jacobian, -np.inf)

    def gradient(self, state: State) -> np.ndarray:
        point, size = state.frame.point(state.values, state.slope), state.values.shape[1]
        pushes = np.moveaxis(_stein_terms(point) @ self.fields.swapaxes(1, 2), 0, -1)
        by_mean, by_log_sd, by_shared = np.split(_forces(state, point) + pushes, [size, 2 * size], axis=1)
        return state.frame.gathered(by_mean, by_log_sd, by_shared.sum(axis=-1))


def fit_flow(draws: State) -> AffineFlow:
    """The flow under which the force on the group varies least over these draws, which stand as chains.

    That is a regression on zero-variance control variates (Mira, Solgi & Imparato 2013), for each person.
    """
    count = draws.values.shape[-1]
    pieces = np.split(np.arange(count), range(PEOPLE_AT_ONCE, count, PEOPLE_AT_ONCE))
    return AffineFlow(np.concatenate(in_parallel(lambda people: _regress(draws.of(people)), pieces)))


def _forces(state: State, point: Point) -> np.ndarray:
    """Each person's force on the group (chain, way, person), if their residuals stand still."""
    return np.concatenate([*state.frame.pulls(point), state.shared_slope], axis=1)


def _stein_terms(point: Point) -> np.ndarray:
    """What each entry of a field adds to the force (person, chain, entry). Each has a mean of zero."""
    chains, size, count = point.residual.shape
    extended = np.ones((chains, 1, size + 1, count), "f4")
    extended[:, 0, :-1] = point.residual
    terms = ((point.force - point.residual).astype("f4")[:, :, None] * extended).reshape(chains, -1, count)
    terms[:, :: size + 2] += 1
    return terms.transpose(2, 0, 1).copy()


def _regress(draws: State) -> np.ndarray:
    point = draws.frame.point(draws.values, draws.slope)
    terms, forces = _stein_terms(point).astype(float), _forces(draws, point).transpose(2, 0, 1).copy()
    terms -= terms.mean(axis=1, keepdims=True)
    gram = terms.swapaxes(1, 2) @ terms + PENALTY * np.eye(terms.shape[-1])
    return -np.linalg.solve(gram, terms.swapaxes(1, 2) @ forces).swapaxes(1, 2).astype("f4", order="C")
