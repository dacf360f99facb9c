"""Pessimistic temporal-difference learning and Dyna, for many agents at once."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.pessimism.beliefs import mixture, weights
from analysis.pessimism.planning import Values
from analysis.pessimism.world import Floats, Indices, World
from app.errors import WaryError


@dataclass(frozen=True, eq=False)
class Episodes:
    """What N agents did in E episodes. Every array is (E, N)."""

    world: World = field(repr=False)
    first_action: Indices
    last_state: Indices
    reward: Floats
    steps: Indices

    def began_with(self, action: Hashable) -> NDArray[np.bool_]:
        return self.first_action == self.world.slot(self.world.states[self.world.start], action)[1]

    def ended_in(self, state: Hashable) -> NDArray[np.bool_]:
        return self.last_state == self.world.index(state)


class Learners:
    """Agents who choose by softmax and move each Q by `eta` toward the pessimistic target.

    With `replays` they are Dyna agents: after each step they also learn from that many remembered steps.
    `familiar` agents remember every action from the outset. `values` is where learning starts (default 0).
    """

    def __init__(
        self,
        world: World,
        agents: int,
        *,
        eta: float,
        replays: int = 0,
        familiar: bool = False,
        values: Values | None = None,
        seed: int | np.random.Generator = 0,
    ) -> None:
        if not 0 <= eta <= 1 or agents < 1 or replays < 0:
            raise WaryError(
                "Learning needs one agent or more, an eta between 0 and 1, and replays of 0 or more."
            )
        self.world, self.eta, self.replays = world, eta, replays
        self.rng = np.random.default_rng(seed)
        start = np.where(world.allowed, 0.0, np.nan) if values is None else values.q
        self.q = np.tile(start, (agents, 1, 1))  # (N, S, A)
        self.memory = _Memory(world, agents, familiar) if replays else None

    def run(
        self, episodes: int, *, w: ArrayLike, beta: float | Sequence[float] | Floats, max_steps: int = 1000
    ) -> Episodes:
        """Play on from the values learnt so far. `w` may differ by agent, and `beta` by episode."""
        world, count = self.world, len(self.q)
        if np.size(w) not in (1, count) or np.size(beta) not in (1, episodes):
            raise WaryError(
                f"Give one w or {count} (one an agent), and one beta or {episodes} (one an episode)."
            )
        every_w = np.broadcast_to(weights(w), count)
        first_action, steps = np.zeros((2, episodes, count), dtype=np.intp)
        states = np.full((episodes, count), world.start)
        rewards = np.zeros((episodes, count))

        for episode, sharpness in enumerate(np.broadcast_to(beta, episodes)):
            who = np.arange(count)  # those still playing
            for step in range(max_steps):
                s = states[episode, who]
                noisy = sharpness * self.q[who, s] + self.rng.gumbel(size=(len(who), self.q.shape[2]))
                a = np.where(world.allowed[s], noisy, -np.inf).argmax(axis=1)
                k = _draw(self.rng, world.probability[s, a])
                self._learn(who, s, a, k, every_w)
                if self.memory:
                    self.memory.add(who, s, a, k)
                    self._learn(*self.memory.recall(self.rng, who.repeat(self.replays)), every_w)
                if step == 0:
                    first_action[episode] = a
                states[episode, who] = world.successor[s, a, k]
                rewards[episode, who] += world.reward[s, a, k]
                steps[episode, who] += 1
                who = who[~world.terminal[states[episode, who]]]
                if not len(who):
                    break
        return Episodes(world, first_action, states, rewards, steps)

    def _learn(self, who: Indices, s: Indices, a: Indices, k: Indices, w: Floats) -> None:
        after = self.world.successor[s, a, k]
        ahead = self.q[who, after].T.copy()
        worth = mixture(w[who], np.fmax.reduce(ahead), np.fmin.reduce(ahead))
        target = self.world.reward[s, a, k] + self.world.gamma * np.where(
            self.world.terminal[after], 0, worth
        )
        self.q[who, s, a] += self.eta * (target - self.q[who, s, a])


class _Memory:
    """The actions that each agent has tried, and how often each outcome followed."""

    def __init__(self, world: World, agents: int, familiar: bool) -> None:
        self.outcomes = np.tile(world.probability * familiar, (agents, 1, 1, 1))  # (N, S, A, K)
        self.tried = np.tile(np.argwhere(world.allowed), (agents, 1, 1))  # the first `size` rows count
        self.size = np.full(agents, self.tried.shape[1] * familiar)

    def add(self, who: Indices, s: Indices, a: Indices, k: Indices) -> None:
        new = ~self.outcomes[who, s, a].any(axis=1)
        self.tried[who[new], self.size[who[new]]] = np.column_stack([s[new], a[new]])
        self.size[who[new]] += 1
        self.outcomes[who, s, a, k] += 1

    def recall(self, rng: np.random.Generator, who: Indices) -> tuple[Indices, Indices, Indices, Indices]:
        s, a = self.tried[who, rng.integers(self.size[who])].T
        return who, s, a, _draw(rng, self.outcomes[who, s, a])


def _draw(rng: np.random.Generator, chances: Floats) -> Indices:
    """One column for each row, in proportion to the row's entries."""
    if chances.shape[1] == 1:
        return np.zeros(len(chances), dtype=np.intp)
    total = chances.cumsum(axis=1)
    return (total > rng.random((len(total), 1)) * total[:, -1:]).argmax(axis=1)
