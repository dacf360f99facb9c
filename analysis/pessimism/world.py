"""A finite Markov decision process as arrays, and the general way to write one down."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from app.errors import WaryError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# (probability, next state, reward)
Outcome = tuple[float, Hashable, float]
Transitions = Mapping[Hashable, Mapping[Hashable, Sequence[Outcome]]]


@dataclass(frozen=True, eq=False)
class World:
    """S states, each with at most A actions, each with at most K outcomes.

    Only possible outcomes are stored, so memory grows with S and not with its square. A state with no
    actions ends the episode and is worth 0.
    """

    states: tuple[Hashable, ...]
    actions: tuple[tuple[Hashable, ...], ...]  # each state's, in the order that breaks ties
    successor: Indices  # (S, A, K)
    probability: Floats  # (S, A, K); 0 in unused slots
    reward: Floats  # (S, A, K)
    start: int
    gamma: float

    @cached_property
    def allowed(self) -> NDArray[np.bool_]:
        """(S, A): which slots hold an action."""
        return self.probability.sum(axis=-1) > 0

    @cached_property
    def terminal(self) -> NDArray[np.bool_]:
        """(S,)"""
        return ~self.allowed[:, 0]

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return {state: number for number, state in enumerate(self.states)}

    def index(self, state: Hashable) -> int:
        if state not in self._numbers:
            raise WaryError(f"This world has no state {state!r}. Its first is {self.states[0]!r}.")
        return self._numbers[state]

    def slot(self, state: Hashable, action: Hashable) -> tuple[int, int]:
        """Where an action lies in an (S, A) array."""
        number = self.index(state)
        if action not in self.actions[number]:
            raise WaryError(f"State {state!r} has no action {action!r}. It has {self.actions[number]}.")
        return number, self.actions[number].index(action)


def build(transitions: Transitions, start: Hashable, gamma: float = 1.0) -> World:
    """A world from `{state: {action: [(probability, next state, reward), ...]}}`.

    States and actions may have any hashable names. A state that ends the episode maps to `{}`.
    """
    if not 0 <= gamma <= 1:
        raise WaryError(f"gamma must lie between 0 and 1, not {gamma}.")
    if not transitions.get(start):
        raise WaryError(f"The start, {start!r}, must be a state with at least one action.")
    numbers = {state: number for number, state in enumerate(transitions)}
    slots, outcomes = [], []
    for s, (state, actions) in enumerate(transitions.items()):
        for a, (action, results) in enumerate(actions.items()):
            _check(state, action, results, numbers)
            for k, (probability, successor, reward) in enumerate(results):
                slots.append((s, a, k))
                outcomes.append((probability, numbers[successor], reward))

    where = np.array(slots).T
    arrays = np.zeros((3, len(numbers), *(where[1:].max(axis=1) + 1)))
    arrays[:, *where] = np.array(outcomes).T
    if not np.isfinite(arrays).all():
        raise WaryError("Every reward must be a finite number.")
    return World(
        states=tuple(transitions),
        actions=tuple(tuple(actions) for actions in transitions.values()),
        probability=arrays[0],
        successor=arrays[1].astype(np.intp),
        reward=arrays[2],
        start=numbers[start],
        gamma=gamma,
    )


def _check(state: Hashable, action: Hashable, results: Sequence[Outcome], known: Mapping) -> None:
    chances = [probability for probability, _, _ in results]
    if not (abs(sum(chances) - 1) < 1e-9 and min(chances) >= 0):
        raise WaryError(
            f"The probabilities of action {action!r} in state {state!r} are {chances}. "
            "They must add up to 1, and none may be negative."
        )
    for _, successor, _ in results:
        if successor not in known:
            raise WaryError(
                f"Action {action!r} in state {state!r} leads to {successor!r}, which is not a state. "
                f"If the episode ends there, add {successor!r}: {{}}."
            )
