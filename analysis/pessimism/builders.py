"""Grids, chains and trees in a line or two."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from analysis.pessimism.world import Outcome, World, build
from app.errors import WaryError

Cell = tuple[int, int]
MOVES = {"up": (-1, 0), "left": (0, -1), "right": (0, 1), "down": (1, 0)}


def grid(
    rows: int,
    cols: int,
    start: Cell,
    terminals: Mapping[Cell, float],
    *,
    step_reward: float = 0.0,
    walls: Collection[Cell] = (),
    extra_cells: Collection[Cell] = (),
    gamma: float = 0.95,
) -> World:
    """States are (row, column), with row 0 on top. A move into a wall is not an action.

    Entering a cell of `terminals` pays its reward and ends the episode; any other move pays `step_reward`.
    """
    cells = {(row, col) for row in range(rows) for col in range(cols)}.union(extra_cells).difference(walls)
    for cell in (start, *terminals):
        if cell not in cells:
            raise WaryError(f"{cell} is a wall or lies outside the {rows} × {cols} grid. Cells count from 0.")

    def moves(row: int, col: int) -> dict[Hashable, list[Outcome]]:
        near = [(name, to) for name, (dy, dx) in MOVES.items() if (to := (row + dy, col + dx)) in cells]
        # This order breaks ties as the published paths do.
        return {name: [(1.0, to, terminals.get(to, step_reward))] for name, to in near[:1] + near[:0:-1]}

    return build({cell: {} if cell in terminals else moves(*cell) for cell in sorted(cells)}, start, gamma)


def chain(pots: Sequence[float], hazards: Sequence[float], losses: Sequence[float] | None = None) -> World:
    """Push your luck. In state s, "stop" banks `pots[s]`; "go" reaches s + 1 or, at `hazards[s]`, fails.

    Failing ends the episode and costs `losses[s]` (by default nothing but the unbanked pot). The last state
    can only stop, so there is one more pot than there are hazards.
    """
    losses = [0.0] * len(hazards) if losses is None else losses
    if not len(pots) - 1 == len(hazards) == len(losses):
        raise WaryError(
            f"A chain of {len(pots)} pots needs {len(pots) - 1} hazards and losses, "
            f"not {len(hazards)} and {len(losses)}."
        )
    states: dict[Hashable, dict[Hashable, list[Outcome]]] = {
        s: {"stop": [(1.0, "banked", pot)]} for s, pot in enumerate(pots)
    }
    for s, (hazard, loss) in enumerate(zip(hazards, losses, strict=True)):
        states[s]["go"] = [(1 - hazard, s + 1, 0.0), (hazard, "failed", -loss)]
    return build({**states, "banked": {}, "failed": {}}, 0)


def tree(rewards: Sequence[float], *, branches: int = 2, gamma: float = 1.0) -> World:
    """Nodes are numbered level by level from the root, 0, and entering node i pays `rewards[i - 1]`.

    An action is named after the node that it leads to.
    """
    if branches < 1 or len(rewards) % branches:
        raise WaryError(f"{len(rewards)} rewards can't be shared among nodes of {branches} branches each.")
    nodes = range(len(rewards) + 1)
    children = (nodes[branches * node + 1 : branches * (node + 1) + 1] for node in nodes)
    return build(
        {node: {to: [(1.0, to, rewards[to - 1])] for to in below} for node, below in enumerate(children)},
        0,
        gamma,
    )


def prune(world: World, loss: float, keep: float = 0.0) -> World:
    """The world as an aversive pruner sees it (Huys et al., 2012).

    After a loss of `loss` or more, the pruner looks further only with probability `keep`.
    """
    if not 0 <= keep <= 1:
        raise WaryError(f"keep must lie between 0 and 1, not {keep}.")
    cut = np.where(world.reward <= -abs(loss), (1 - keep) * world.probability, 0.0)

    def doubled(kept: np.ndarray, dropped: np.ndarray) -> np.ndarray:
        return np.pad(np.concatenate([kept, dropped], axis=-1), ((0, 1), (0, 0), (0, 0)))

    return replace(
        world,
        states=(*world.states, "pruned"),
        actions=(*world.actions, ()),
        successor=doubled(world.successor, np.full_like(world.successor, len(world.states))),
        probability=doubled(world.probability - cut, cut),
        reward=doubled(world.reward, world.reward),
    )
