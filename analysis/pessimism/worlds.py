"""The environments of Zorowitz, Momennejad & Daw (2020), with the published settings as defaults."""

from collections.abc import Hashable
from typing import Any

from analysis.pessimism.builders import chain, grid, tree
from analysis.pessimism.world import Outcome, World, build
from app.tasks.bart.designs import paper_ladder
from app.tasks.predator import MAX_TOKENS

OPEN_FIELD: dict[str, Any] = {
    "rows": 11,
    "cols": 11,
    "start": (10, 5),
    "terminals": {(1, 2): 10, (1, 8): -10},
    "step_reward": 0,
    "extra_cells": [],
    "gamma": 0.95,
}
GOAL, GIVE_UP = (2, 0), (2, 15)
CORRIDOR: dict[str, Any] = {
    "rows": 5,
    "cols": 15,
    "start": (2, 14),
    "terminals": {GOAL: 10, (2, 7): -10, GIVE_UP: 0},
    "step_reward": 0,
    "extra_cells": [GIVE_UP],
    "gamma": 0.95,
}
CLIFF: dict[str, Any] = {
    "rows": 11,
    "cols": 12,
    "start": (10, 0),
    "terminals": {**{(10, col): -100 for col in range(1, 11)}, (10, 11): 0},
    "step_reward": -1,
    "extra_cells": [],
    "gamma": 1,
}
TREE_REWARDS = (-70, -20, -20, -70, -20, -70, -20, 20, 20, 140, -20, 20, -20, 20)
LARGE_LOSS = -70


def open_field() -> World:
    """Figure 1: a reward and a threat in an empty room."""
    return grid(**OPEN_FIELD)


def anxiety_to_depression() -> World:
    """Figure 4: a threat lies between the agent and a reward, and it can give up at the start for nothing."""
    return grid(**CORRIDOR)


def cliff() -> World:
    """Every step costs 1, and the shortest way runs along a drop that ends the episode."""
    return grid(**CLIFF)


def balloon(mean: float = 16) -> World:
    """Figure 2: s pumps are worth s + 1 points, and a burst, likely near `mean`, also costs s."""
    ladder = paper_ladder(mean)
    return chain(ladder.pots, ladder.risks, losses=range(ladder.top))


def sleeping_predator(risk: float = 0.1, tokens: int = MAX_TOKENS) -> World:
    """Figure 2: each token may wake the predator, who takes those held and as many again."""
    return chain(range(tokens + 1), [risk] * tokens, losses=range(tokens))


def approaching_predator(steps: int, penalty: float = 10.0) -> World:
    """Earn a point for each step of waiting, or flee. The risk of capture rises evenly to 1/2 over `steps`.

    A fast predator (`steps=1`) leaves a single choice; a slow one leaves more to come.
    """
    return chain(range(steps + 1), [(s + 1) / (2 * steps) for s in range(steps)], losses=[penalty] * steps)


def pruning_tree(relief: float = 0.0) -> World:
    """Figure 3: the best path begins with a large loss.

    `relief` is added to the worse ending of both last choices behind that loss. Up to 40, it changes nothing
    for an agent who expects to choose well.
    """
    return tree([reward + relief * (node in (7, 9)) for node, reward in enumerate(TREE_REWARDS, start=1)])


def free_choice(equal_branches: bool = False) -> World:
    """Figure 5: choose one of two bandits, or be given one. All three pay +1 or −1 at even odds.

    As published, the free branch takes a step more than the fixed one. `equal_branches` removes it.
    """
    coin: list[Outcome] = [(0.5, "lost", -1.0), (0.5, "won", 1.0)]
    arms = ("first", "second")
    states: dict[Hashable, dict[Hashable, list[Outcome]]] = {
        "start": {option: [(1.0, option, 0.0)] for option in ("free", "fixed")},
        "free": {arm: coin if equal_branches else [(1.0, arm, 0.0)] for arm in arms},
        "fixed": {"play": coin},
    }
    if not equal_branches:
        states |= {arm: {"play": coin} for arm in arms}
    return build({**states, "lost": {}, "won": {}}, "start")
