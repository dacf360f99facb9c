"""Coverage of 90% intervals, and recovery, by the default fit of the sticky model to 400 simulated people.

    python -m tests.benchmarks.inference_coverage [SEED …]

People in one study share its group estimates, so their misses are correlated and several studies are needed.
"""

import sys

import numpy as np
import pandas as pd

from analysis.inference import fit
from analysis.models.asteroids.learning import PUBLISHED, RULES
from tests.benchmarks.inference_data import as_people, study

studies = []
for seed in map(int, sys.argv[1:] or range(1, 7)):
    truth, positions = study(seed=seed)
    result = fit(RULES[PUBLISHED].model, as_people(positions))
    covered = pd.DataFrame()
    for name, values in truth.items():
        low, high = result.draws["posterior"][name].quantile([0.05, 0.95], ["chain", "draw"]).to_numpy()
        covered[name] = (low < values) & (values < high)
    studies.append(covered.assign(all=covered.mean(axis=1).to_numpy()))
    truth["threat_bias"] = np.log(truth["tau_danger"] / truth["tau_safe"])
    recovery = (
        f"{name} {np.corrcoef(values, result.people[name])[0, 1]:.3f}" for name, values in truth.items()
    )
    print(f"Seed {seed}: {result.diagnostics.sweeps} sweeps, coverage {studies[-1]['all'].mean():.1%}")
    coefficients, log_sd, _ = result.population.split(result.sample.group)
    print("  Group means, logit:", coefficients[..., 0].mean(axis=(0, 1)).round(2))
    print("  Group SDs (true 0.6):", np.exp(log_sd).mean(axis=(0, 1)).round(2))
    print("  Recovery r:", *recovery, flush=True)

print(pd.concat(studies).mean().round(3).to_string())
