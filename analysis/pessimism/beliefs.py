"""What an agent is pessimistic about. Each belief turns a world into one sweep of value iteration.

A sweep maps values (W, A, S) and weights (W, 1) to new values. States come last, so that taking the best
action is a comparison of whole rows, and unused slots repeat a state's first action, so that nothing needs
a mask.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from analysis.pessimism.world import Floats, Indices, World
from app.errors import WaryError

Sweep = Callable[[Floats, Floats], Floats]
Belief = Callable[[World], Sweep]
Array = TypeVar("Array")


def mixture(w: Array, best: Array, worst: Array) -> Array:
    """What an agent expects when it trusts things to go well with weight w. Takes NumPy or JAX arrays."""
    return w * best + (1 - w) * worst  # type: ignore[operator]


def weights(w: ArrayLike) -> Floats:
    """One or more values of w, checked."""
    values = np.asarray(w, dtype=float)
    if values.ndim > 1 or not values.size or not np.all((values >= 0) & (values <= 1)):
        raise WaryError(f"w must be a number between 0 and 1, or a list of them, not {values}.")
    return values


def own_actions(world: World) -> Sweep:
    """The published model: later on, the agent may take its worst action instead of its best."""
    expect = _expectation(world)
    return lambda q, w: expect(mixture(w, q.max(axis=1), q.min(axis=1)))


def transitions(world: World) -> Sweep:
    """The world may not obey: whatever the agent does, it may deal the worst outcome that the state has."""
    expect = _expectation(world)
    successor, probability, reward = _dense(world)
    only_possible = np.where(probability > 0, reward, np.inf)

    def sweep(q: Floats, w: Floats) -> Floats:
        value = q.max(axis=1)
        worst = (only_possible + world.gamma * value.take(successor, axis=1)).min(axis=(1, 2))
        return mixture(w[:, None], expect(value), np.where(world.terminal, 0.0, worst)[:, None])

    return sweep


def current_state(world: World, confusable: Mapping[Hashable, Iterable[Hashable]] | None = None) -> Sweep:
    """The agent may not be where it thinks, but in whichever similar state suits its action least.

    By default a state is confused with those one step away. Only actions of the same name are compared.
    """
    expect = _expectation(world)
    twins = _twins(world, confusable)

    def sweep(q: Floats, w: Floats) -> Floats:
        if_right = expect(q.max(axis=1))
        if_wrong = if_right.reshape(len(q), -1).take(twins, axis=1).min(axis=1)
        return mixture(w[:, None], if_right, if_wrong)

    return sweep


def _dense(world: World) -> tuple[Indices, Floats, Floats]:
    """Successors, probabilities and rewards as (K, A, S)."""
    successor, probability, reward = (
        np.where(world.allowed[..., None], array, array[:, :1]).T.copy()
        for array in (world.successor, world.probability, world.reward)
    )
    return successor, probability, reward


def _expectation(world: World) -> Callable[[Floats], Floats]:
    """From what states are worth (W, S) to what actions are worth (W, A, S)."""
    successor, probability, reward = _dense(world)
    immediate = (probability * reward).sum(axis=0)
    discounted = world.gamma * probability

    def expect(worth: Floats) -> Floats:
        q = np.einsum("kas,wkas->was", discounted, worth.take(successor, axis=1))
        q += immediate
        return q

    return expect


def _twins(world: World, confusable: Mapping[Hashable, Iterable[Hashable]] | None) -> Indices:
    """(C, A, S): each action's place in a flat (A, S) array, then the places of its look-alikes."""
    count, slots = world.allowed.shape
    if confusable is None:
        similar = [set(to[chance > 0]) for to, chance in zip(world.successor, world.probability, strict=True)]
    else:
        similar = [set() for _ in world.states]
        for state, others in confusable.items():
            similar[world.index(state)] = {world.index(other) for other in others}

    twins = np.tile(np.arange(slots * count).reshape(slots, count), (1 + max(map(len, similar)), 1, 1))
    for s, actions in enumerate(world.actions):
        for c, other in enumerate(similar[s], start=1):
            for a, action in enumerate(actions):
                if action in world.actions[other]:
                    twins[c, a, s] = world.actions[other].index(action) * count + other
    return np.where(world.allowed.T, twins, twins[:, :1])
