"""The studies and measurements that the inference benchmarks share."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from analysis import recovery
from analysis.fitting import load_trials
from analysis.inference import NotConvergedError, fit
from analysis.inference.convergence import bulk_ess
from analysis.models.asteroids.learning import PUBLISHED, RULES, person_data, play_together
from tests.players.asteroids import KINDS, play

REFERENCE = Path(__file__).resolve().parents[3] / "shared" / "reference"
REAL_FILES = {
    "real-player": ("asteroids/real_player.csv", "asteroids", None, {}),
    "ds000030": ("bart/ds000030_balloons.csv", "bart", None, {"max_pumps": "12"}),
    **{
        f"{kind}-{visit}": (f"bart/retest_{kind}.csv", "bart", visit, {"max_pumps": "64"})
        for kind in ("uniform", "normal")
        for visit in (1, 2)
    },
}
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
    belts = person_data(np.full(trials, 0.5), *schedule(trials))
    return truth, play_together(rule, truth | {"precision": 8}, belts, rng)["position"]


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


def default_case(name, count=None, model=None):
    """A task's default model and people: a real file, a kind of asteroid player, or TASK[:DESIGN]."""
    if name in REAL_FILES:
        path, task, visit, options = REAL_FILES[name]
        frame = pd.read_csv(REFERENCE / path)
        frame = frame if visit is None else frame[frame.visit == visit].drop(columns="visit")
    elif name in KINDS:
        frame, task, options = play(name, count, np.random.default_rng(5))[0], "asteroids", {}
    else:
        (task, _, design), options = name.partition(":"), {}
        frame = recovery.simulate(task, count, design=design or None, seed=1)[0]
    trials = load_trials(frame, task, **options)
    chosen = trials.model(model)
    return chosen, dict(list(trials.people(chosen).items())[:count])


def timed_fit(model, people, **options):
    """The fit, even if it is refused, and its CPU-seconds."""
    started = time.process_time()
    try:
        found = fit(model, people, **options)
    except NotConvergedError as error:
        found = error.fit
    return found, time.process_time() - started


def describe(found, seconds):
    checks = found.diagnostics
    return (
        f"{'converged' if checks.converged else 'REFUSED'}, {checks.sweeps} sweeps, {seconds:.0f} CPU-s, "
        f"ESS {checks.min_ess:.0f}, R-hat {checks.max_rhat:.3f}, slowest {checks.slowest}"
    )


def agreement(ours, theirs):
    """Of two sets of draws (chain, draw, series), in words."""

    def moments(draws):
        mean, sd = draws.mean(axis=(0, 1), dtype=float), draws.std(axis=(0, 1), dtype=float)
        squares = (draws - mean) ** 2
        sd_error = squares.std(axis=(0, 1)) / np.sqrt(bulk_ess(squares)) / (2 * sd)
        return np.array([mean, sd]), np.array([sd / np.sqrt(bulk_ess(draws)), sd_error])

    (first, first_error), (second, second_error) = moments(ours), moments(theirs)
    means, sds = np.sqrt((((first - second) / np.hypot(first_error, second_error)) ** 2).mean(axis=1))
    return (
        f"{first.shape[1]} means differ by at most {(abs(first - second)[0] / second[1]).max():.2f} SD. "
        f"In Monte Carlo errors (RMS; 1 is agreement): means {means:.2f}, SDs {sds:.2f}"
    )


def all_draws(found):
    """Means, SDs, shared parameters and then people's values (chain, draw, series)."""
    group, personal = found.sample.group.copy(), found.sample.personal
    group[..., found.population.log_sds] = np.exp(group[..., found.population.log_sds])
    return np.dstack([group, personal.reshape(*personal.shape[:2], -1)])
