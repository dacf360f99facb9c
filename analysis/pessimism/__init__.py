"""Pessimistic evaluation (Zorowitz, Momennejad & Daw, 2020): worlds, solvers and the paper's figures."""

from analysis.pessimism.beliefs import current_state, own_actions, transitions
from analysis.pessimism.builders import chain, grid, prune, tree
from analysis.pessimism.learning import Episodes, Learners
from analysis.pessimism.planning import Values, solve
from analysis.pessimism.world import World, build

__all__ = [
    "Episodes",
    "Learners",
    "Values",
    "World",
    "build",
    "chain",
    "current_state",
    "grid",
    "own_actions",
    "prune",
    "solve",
    "transitions",
    "tree",
]
