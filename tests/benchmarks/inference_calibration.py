"""Simulation-based calibration of a task's default model: draw the truth from the prior, play, and fit.

    python -m tests.benchmarks.inference_calibration TASK[:DESIGN] [STUDIES [PEOPLE [TRIALS]]]

If the fits are right, the truth's rank among the draws is uniform, and 90% intervals hold it 90% of the time.
The ranks that are tested are independent: one a study, which for people is the first person's.
"""

import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from analysis.fitting.predictive import play
from analysis.inference import NotConvergedError, fit
from analysis.inference.likelihood import stack
from analysis.recovery.simulation import Simulator


def from_the_prior(model, count, rng):
    """The group and everyone's values, on the unbounded scale and in the engine's order."""
    means, shared = (
        [rng.normal(p.centre, p.uncertainty) for p in part] for part in (model.personal, model.shared)
    )
    sds = [p.spread * np.sqrt(rng.chisquare(p.firmness) / p.firmness) for p in model.personal]
    return np.r_[means, np.log(sds), shared], rng.normal(means, sds, (count, len(means))).T


def ranks(model, games, seed):
    """The share of draws below the truth, by quantity, and whether the fit converged."""
    rng, people = np.random.default_rng(seed), stack(games.people(model))
    group, personal = from_the_prior(model, count := len(people["observed"]), rng)
    free = [*personal, *(np.full(count, value) for value in group[2 * len(personal) :])]
    values = {p.name: p.constrain(row) for p, row in zip(model.personal + model.shared, free, strict=True)}
    played = replace(games, frame=games.family.replayed(games.frame, play(model, values, people, rng)))
    try:
        found = fit(
            replace(model, derived=None), played.people(model), seed=seed, target_ess=100, max_sweeps=3000
        )
    except NotConvergedError as error:
        found = error.fit  # Leaving it out would bias the ranks.
    names = [f"{kind} {p.name}" for kind in ("mean", "sd") for p in model.personal]
    names += [f"shared {p.name}" for p in model.shared] + [f"person {p.name}" for p in model.personal]
    below = [
        *(found.sample.group < group).mean(axis=(0, 1))[:, None],
        *(found.sample.personal < personal).mean(axis=(0, 1)),
    ]
    return dict(zip(names, below, strict=True)), found.diagnostics.converged


def report(studies):
    table = pd.DataFrame()
    for name in studies[0][0]:
        below = np.array([study[name] for study, _ in studies])
        covered = 100 * (abs(below - 0.5) < 0.45).mean(axis=1)
        table[name] = covered.mean(), stats.sem(covered), stats.kstest(below[:, 0], "uniform").pvalue
    print(table.T.set_axis(["coverage", "se", "uniformity p"], axis=1).round(3).to_string())
    refused = sum(not converged for _, converged in studies)
    print(f"{len(studies)} studies, {refused} at the cap, {time.process_time():.0f} CPU-seconds", flush=True)


if __name__ == "__main__":
    task, _, design = sys.argv[1].partition(":")
    given = [int(number) for number in sys.argv[2:]]
    count, people, trials = given + [200, 8, 60][len(given) :]
    simulator = Simulator(task, design or None)
    model = next(one for one in simulator.models if one.name == simulator.family.default_model)
    games = simulator.study(model, people, np.random.default_rng(0))[1]
    games, studies = (
        replace(games, frame=games.frame.groupby("participant").head(trials).reset_index(drop=True)),
        [],
    )
    for seed in range(count):
        studies.append(ranks(model, games, seed))
        if len(studies) % 50 == 0 or len(studies) == count:
            report(studies)
