"""Simulations of what the paper describes in words only. Their designs are Wary's."""

import numpy as np
from numpy.typing import ArrayLike

from analysis.pessimism import worlds
from analysis.pessimism.beliefs import current_state, own_actions, transitions
from analysis.pessimism.builders import prune
from analysis.pessimism.learning import Learners
from analysis.pessimism.planning import Values, solve
from analysis.pessimism.published import APPROACH_W, CHOICE_W, free_choice_shares
from analysis.pessimism.world import Floats
from app.steps import Json
from app.tasks.predator import MAX_TOKENS, RISKS


def numbers(seed: int = 0) -> Json:
    return {
        "beliefs": beliefs(),
        "predator_speed": predator_speed(),
        "response_times": response_times(),
        "relief": relief(),
        "lasting_avoidance": lasting_avoidance(seed),
        "free_choice_branches": free_choice_branches(seed),
    }


def response_time(
    advantage: ArrayLike, fastest: float = 0.35, slowest: float = 1.0, beta: float = 1.0
) -> Floats:
    """Seconds to approach: from `fastest`, when approach is far the better action, to `slowest`."""
    return fastest + (slowest - fastest) * (1 - np.tanh(beta * np.asarray(advantage) / 2)) / 2


def beliefs(w: float = 0.5) -> list[Json]:
    """The open field under pessimism about one's actions, about transitions, and about one's state."""
    solved = {
        about.__name__: solve(worlds.open_field(), w, about=about)
        for about in (own_actions, transitions, current_state)
    }
    return [
        {"about": about, "w": w, "V": values.on_grid().tolist(), "path": values.path()}
        for about, values in solved.items()
    ]


def predator_speed() -> list[Json]:
    """The worth of waiting rather than fleeing at once. It depends on w only if a choice is still to come."""
    every_w = np.linspace(0, 1, 21)
    return [
        {
            "predator": name,
            "steps": steps,
            "w": every_w.tolist(),
            "go_minus_stop": [
                _advantage(values, 0) for values in solve(worlds.approaching_predator(steps), every_w)
            ],
        }
        for name, steps in (("fast", 1), ("slow", 30))
    ]


def response_times() -> list[Json]:
    """The time taken to go for each next token while the predator sleeps."""
    return [
        {
            "p": risk,
            "w": values.w,
            "seconds": response_time([_advantage(values, s) for s in range(MAX_TOKENS)]).tolist(),
        }
        for risk in RISKS
        for values in solve(worlds.sleeping_predator(risk), APPROACH_W)
    ]


def relief() -> list[Json]:
    """The worth of accepting the large loss, in trees that differ only in the poor endings behind it."""
    amounts = list(range(0, 41, 10))
    trees = [worlds.pruning_tree(amount) for amount in amounts]
    agents = {
        "optimist": [solve(tree, 1.0) for tree in trees],
        "pessimist": [solve(tree, 0.5) for tree in trees],
        "pruner": [solve(prune(tree, worlds.LARGE_LOSS, keep=0.5), 1.0) for tree in trees],
    }
    return [
        {"agent": name, "relief": amounts, "left_minus_right": [q[0, 1] - q[0, 2] for q in solved]}
        for name, solved in agents.items()
    ]


def lasting_avoidance(seed: int = 0, agents: int = 50, before: int = 10, after: int = 60) -> list[Json]:
    """Agents who have learnt to give up at w = 0.6 are corrected to w = 1. How many then reach the reward?"""
    world = worlds.anxiety_to_depression()
    learnt = solve(world, 0.6)
    results = []
    for replays in (0, 20, 100):
        learners = Learners(world, agents, eta=0.5, replays=replays, familiar=True, values=learnt, seed=seed)
        phases = [
            learners.run(episodes, w=w, beta=60, max_steps=60) for episodes, w in ((before, 0.6), (after, 1))
        ]
        reached = np.concatenate([phase.ended_in(worlds.GOAL) for phase in phases]).mean(axis=1)
        results.append(
            {"replays": replays, "episode": list(range(-before, after)), "reached": reached.tolist()}
        )
    return results


def free_choice_branches(seed: int = 0) -> list[Json]:
    """The free-choice premium with and without the published world's extra step."""
    return [
        {
            "equal_branches": equal,
            "w": CHOICE_W,
            "mean": free_choice_shares(worlds.free_choice(equal), seed).mean(axis=1).tolist(),
        }
        for equal in (False, True)
    ]


def _advantage(values: Values, state: int) -> float:
    return values[state, "go"] - values[state, "stop"]
