"""Pessimistic value iteration."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from typing import overload

import numpy as np

from analysis.pessimism.beliefs import Belief, own_actions, weights
from analysis.pessimism.world import Floats, World
from app.errors import WaryError

MAX_SWEEPS = 50_000
PRECISION = 1e-10
NEGLIGIBLE = 1e-100  # lets a value that fades to zero count as settled


@dataclass(frozen=True)
class Cutoff:
    """Stop after `sweeps`, or once no value changes by `change`, whether or not the values are right."""

    sweeps: int
    change: float


@dataclass(frozen=True, eq=False)
class Values:
    """One agent's action values."""

    world: World = field(repr=False)
    w: float
    q: Floats = field(repr=False)  # (S, A); NaN where there is no action
    sweeps: int
    snapshots: dict[int, "Values"] = field(default_factory=dict, repr=False)

    def __getitem__(self, state_and_action: tuple[Hashable, Hashable]) -> float:
        return float(self.q[self.world.slot(*state_and_action)])

    @property
    def v(self) -> Floats:
        """(S,): the best action's value, which is what the agent acts on; 0 where the episode ends."""
        return np.where(self.world.terminal, 0.0, np.fmax.reduce(self.q, axis=1))

    def on_grid(self) -> Floats:
        """A grid world's `v` as (rows, columns), with NaN where there is no cell."""
        cells = np.array(self.world.states).T
        laid_out = np.full(cells.max(axis=1) + 1, np.nan)
        laid_out[*cells] = self.v
        return laid_out

    def path(self) -> list[Hashable]:
        """The states that greedy choices visit from the start, up to the end or the first step back.

        Ties go to the first action, and each action has its likeliest outcome.
        """
        world, state = self.world, self.world.start
        visited: dict[int, Hashable] = {}
        while state not in visited:
            visited[state] = world.states[state]
            if not world.terminal[state]:
                action = np.nanargmax(self.q[state])
                state = world.successor[state, action, world.probability[state, action].argmax()]
        return list(visited.values())


@overload
def solve(
    world: World,
    w: float,
    *,
    about: Belief = ...,
    snapshots: Collection[int] = ...,
    cutoff: Cutoff | None = ...,
) -> Values: ...
@overload
def solve(
    world: World,
    w: Sequence[float] | Floats,
    *,
    about: Belief = ...,
    snapshots: Collection[int] = ...,
    cutoff: Cutoff | None = ...,
) -> list[Values]: ...
def solve(
    world: World,
    w: float | Sequence[float] | Floats,
    *,
    about: Belief = own_actions,
    snapshots: Collection[int] = (),
    cutoff: Cutoff | None = None,
) -> Values | list[Values]:
    """Sweep synchronously from Q = 0 until the values settle, for one w or for several at once.

    Values are settled when each changes little beside the size of its own state's values. A fixed tolerance
    would stop before a distant reward, discounted to almost nothing, had shown the way from the start.
    """
    every_w = np.atleast_1d(weights(w))
    sweep = about(world)
    taken: list[dict[int, Values]] = [{} for _ in every_w]
    solved: dict[int, Values] = {}
    agents = np.arange(len(every_w))  # those not yet settled
    q = np.zeros((len(agents), *world.allowed.T.shape))

    def values(row: int, sweeps: int, earlier: dict[int, Values]) -> Values:
        table = np.where(world.allowed, q[row].T, np.nan)
        return Values(world, float(every_w[agents[row]]), table, sweeps, earlier)

    for count in range(1, (cutoff.sweeps if cutoff else MAX_SWEEPS) + 1):
        before, q = q, sweep(q, every_w[agents, None])
        if count in snapshots:
            for row, agent in enumerate(agents):
                taken[agent][count] = values(row, count, {})
        change = np.abs(np.subtract(before, q, out=before), out=before).max(axis=1)
        if cutoff:
            settled = (change.max(axis=1) < cutoff.change) | (count == cutoff.sweeps)
        else:
            settled = (change <= PRECISION * np.abs(q).max(axis=1) + NEGLIGIBLE).all(axis=1)
        if not settled.any():
            continue
        for row in np.flatnonzero(settled).tolist():
            unchanged = {later: values(row, count, {}) for later in snapshots if later > count}
            solved[agents[row]] = values(row, count, taken[agents[row]] | unchanged)
        agents, q = agents[~settled], q[~settled]
        if not len(agents):
            return [solved[agent] for agent in sorted(solved)] if np.ndim(w) else solved[0]

    raise WaryError(
        f"The values for w = {', '.join(f'{x:g}' for x in every_w[agents])} were still changing after "
        f"{count:,} sweeps. Without discounting, a loop that gains or loses each time round may be worth "
        f"an unlimited amount. Give the world a gamma lower than {world.gamma:g}."
    )
