"""The simulated study that the inference benchmarks share."""

import numpy as np
from scipy.special import expit, logit

from analysis.models.asteroids.learning import PUBLISHED, RULES, person_data, simulate

MEDIANS = {
    "decay": 0.22,
    "tau_safe": 0.27,
    "tau_danger": 0.62,
    "omega": 0.65,
    "temperature": 0.5,
    "stickiness": 0.8,
    "variance_weight": 0.4,
    "ucb_weight": 0.5,
    "alpha": 0.25,
    "alpha_safe": 0.15,
    "alpha_danger": 0.4,
}


def schedule(trials=269):
    """Outcomes (top, bottom) in stretches of 20 to 80 trials, in which at least one zone is likely safe."""
    rng = np.random.default_rng(0)
    stretches = [(0.9, 0.1), (0.1, 0.9), (0.9, 0.9), (0.9, 0.1), (0.1, 0.9), (0.9, 0.9)]
    chance = np.repeat(stretches, [45, 60, 30, 50, 55, 29], axis=0)[:trials]
    safe = rng.random(chance.shape) < chance
    neither = ~safe.any(axis=1)
    safe[neither, chance[neither].argmax(axis=1)] = True
    return safe.T.astype(float)


def study(count=400, name=PUBLISHED, seed=1, trials=269):
    """True values by name, and positions (people, trials)."""
    rng = np.random.default_rng(seed)
    rule = RULES[name]
    truth = {key: expit(rng.normal(logit(MEDIANS[key]), 0.6, count)) for key in rule.parameters}
    return truth, simulate(rule, truth | {"precision": 8}, *schedule(trials), rng)


def as_people(positions):
    outcomes = schedule(positions.shape[1])
    return {f"p{index:04}": person_data(row, *outcomes) for index, row in enumerate(positions)}


def with_odd_people(positions, share=0.3, seed=0):
    """The same study, with a share of people replaced by ones whom no model describes."""
    rng = np.random.default_rng(seed)
    trials = positions.shape[1]
    kinds = [
        lambda: np.full(trials, 0.5),
        lambda: np.full(trials, rng.uniform(0.1, 0.9)),
        lambda: np.ones(trials),
        lambda: np.zeros(trials),
        lambda: np.where(np.cumsum(rng.random(trials) < 0.2) % 2, 0.9, 0.1),
        lambda: rng.integers(2, size=trials),
    ]
    odd = [kinds[index % len(kinds)]() for index in range(round(share * len(positions)))]
    return np.vstack([*odd, positions[len(odd) :]])
