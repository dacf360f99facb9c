"""The numbers behind the paper's figures, computed with the authors' settings."""

from dataclasses import replace
from typing import Any

import numpy as np

from analysis.pessimism import worlds
from analysis.pessimism.builders import grid
from analysis.pessimism.learning import Learners
from analysis.pessimism.planning import Cutoff, Values, solve
from analysis.pessimism.world import Floats, World
from app.steps import Json
from app.tasks.bart.designs import PAPER_HAZARD_MEANS, PAPER_HAZARD_SD, PAPER_TOP_POT
from app.tasks.predator import MAX_TOKENS, RISKS

CUTOFF = Cutoff(sweeps=100, change=1e-4)
APPROACH_W = [1.0, 0.6, 0.2]
CHOICE_W = [1.0, 0.5, 0.0]
AGENTS, TRIALS, ETA = 1000, 100, 0.4

SOURCE = {
    "repo": "ndawlab/seqanx",
    "commit": "de44aa1baeb10646d538c185f0428d53b00db4b5",
    "licence": "MIT",
    "note": "The settings come from that repository. Wary computed the results.",
}
SOLVER = {
    "backup": "reward plus gamma times the next state's w * best + (1 - w) * worst action value",
    "init": "Q=0",
    "sweep": "synchronous",
    "tol": CUTOFF.change,
    "max_sweeps": CUTOFF.sweeps,
    "stop": "once no value changes by tol, or after max_sweeps",
    "V": "the value of the best action; 0 where the episode ends",
    "path": "best actions from the start, the first of any tie, until the end or a repeated state",
    "grid_actions": "one move to each adjacent [row,col]; entering a cell pays its reward",
    "grid_action_order": "the first adjacent cell in reading order, then the others from last to first",
}


def numbers(seed: int = 0) -> Json:
    """Each figure's `spec` and `results`. Only the free-choice figure depends on the seed."""
    return {
        "source": SOURCE,
        "solver": SOLVER,
        "fig1_open_field": _grid(worlds.OPEN_FIELD, [1.0, 0.5, 0.0], terminal_format="[row,col,reward]"),
        "fig2_bart": _balloons(),
        "fig2_predator": _predator(),
        "fig3_tree": _tree(),
        "fig4_anxiety_depression": _grid(
            worlds.CORRIDOR,
            [1.0, 0.6],
            snapshot_sweeps=[3, 5, CUTOFF.sweeps],
            note="the extra cell is giving up, which is possible only at the start",
        ),
        "cliff": _grid(
            worlds.CLIFF, [1.0, 0.8, 0.6], note="a fall ends the episode; the paper omits this world"
        ),
        "fig5_free_choice": _free_choice(seed),
    }


def free_choice_shares(world: World, seed: int) -> Floats:
    """(w, agent): how often each agent took the free option in the second half of its trials."""
    learners = Learners(world, len(CHOICE_W) * AGENTS, eta=ETA, seed=seed)
    played = learners.run(TRIALS, w=np.repeat(CHOICE_W, AGENTS), beta=np.geomspace(1, 15, TRIALS))
    return played.began_with("free")[TRIALS // 2 :].mean(axis=0).reshape(len(CHOICE_W), AGENTS)


def _grid(layout: Json, every_w: list[float], **more: Any) -> Json:
    world = grid(**layout)
    limits = more.get("snapshot_sweeps", [CUTOFF.sweeps])
    solved = [solve(world, every_w, cutoff=replace(CUTOFF, sweeps=limit)) for limit in limits]
    terminals = [[*cell, reward] for cell, reward in layout["terminals"].items()]
    return {
        "spec": {**layout, "terminals": terminals, "w": every_w, **more},
        "results": [
            {
                **_agent(values),
                "max_sweeps": limit,
                "V": [[None if np.isnan(v) else v for v in row] for row in values.on_grid().tolist()],
                "path": values.path(),
            }
            for stages in zip(*solved, strict=True)
            for limit, values in zip(limits, stages, strict=True)
        ],
    }


def _balloons() -> Json:
    results = []
    for mean in PAPER_HAZARD_MEANS:
        for values in solve(worlds.balloon(mean), APPROACH_W, cutoff=CUTOFF):
            go, stop, taken = _chain(values)
            results.append(
                _agent(values)
                | {
                    "mu": mean,
                    "Q_pump": go,
                    "Q_cash": stop,
                    "plotted_pumps": taken + 1,
                    "pump_actions": taken,
                }
            )
    spec = {
        "n_states": PAPER_TOP_POT,
        "states": "pumps so far, from 0",
        "cash_offset": 1,
        "cash": "banks s + cash_offset",
        "pump": "bursts at h(s), which costs s; not possible in the last state",
        "hazard": "h(s) is the normal distribution function at (s - mu) / sd",
        "mu": PAPER_HAZARD_MEANS,
        "sd": PAPER_HAZARD_SD,
        "gamma": 1,
        "w": APPROACH_W,
        "plotted_pumps": "pump_actions + 1",
    }
    return {"spec": spec, "results": results}


def _predator() -> Json:
    results = []
    for risk in RISKS:
        for values in solve(worlds.sleeping_predator(risk), APPROACH_W, cutoff=CUTOFF):
            go, stop, taken = _chain(values)
            advantage = np.subtract(go, stop[:-1]).tolist()
            results.append(
                _agent(values)
                | {"p": risk, "Q_go": go, "Q_stop": stop, "go_minus_stop": advantage, "go_actions": taken}
            )
    spec = {
        "n_states": MAX_TOKENS + 1,
        "states": "tokens held, from 0",
        "cash_offset": 0,
        "stop": "banks s",
        "go": "wakes the predator at p, which costs s; not possible in the last state",
        "p": RISKS,
        "gamma": 1,
        "w": APPROACH_W,
    }
    return {"spec": spec, "results": results}


def _tree() -> Json:
    every_w = [1.0, 0.5]
    results = [
        {
            **_agent(values),
            "Q_into_node_1_to_14": values.q[values.world.allowed].tolist(),
            "path": values.path(),
        }
        for values in solve(worlds.pruning_tree(), every_w, cutoff=CUTOFF)
    ]
    spec = {
        "nodes": "numbered level by level from the root, 0",
        "reward_into_node_1_to_14": worlds.TREE_REWARDS,
        "gamma": 1,
        "w": every_w,
    }
    return {"spec": spec, "results": results}


def _free_choice(seed: int) -> Json:
    world = worlds.free_choice()
    results = [
        {"w": w, "mean": row.mean(), "sd": row.std(), "median": np.median(row), "shares": row.tolist()}
        for w, row in zip(CHOICE_W, free_choice_shares(world, seed), strict=True)
    ]
    actions = {
        str(s): [world.successor[s, a, world.probability[s, a] > 0].tolist() for a in range(len(names))]
        for s, names in enumerate(world.actions)
        if names
    }
    spec = {
        "actions": actions,
        "actions_format": f"each state's actions, as equally likely successors; states are {world.states}",
        "reward_into": {str(world.index("lost")): -1, str(world.index("won")): 1},
        "eta": ETA,
        "gamma": 1,
        "Q0": 0,
        "trials": TRIALS,
        "beta": "rises geometrically from 1 to 15",
        "update": "one TD update after every step",
        "measure": "each agent's share of free choices in the second half of the trials",
        "agents": AGENTS,
        "w": CHOICE_W,
        "seed": seed,
    }
    return {"spec": spec, "results": results}


def _agent(values: Values) -> Json:
    return {"w": values.w, "sweeps": values.sweeps}


def _chain(values: Values) -> tuple[list[float], list[float], int]:
    """The values of going and of stopping, and how often a greedy agent goes if its luck holds."""
    states = range(int((~values.world.terminal).sum()))
    go, stop = [values[s, "go"] for s in states[:-1]], [values[s, "stop"] for s in states]
    return go, stop, next((s for s in states[:-1] if go[s] <= stop[s]), states[-1])
