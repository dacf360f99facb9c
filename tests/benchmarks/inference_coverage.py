"""Coverage of 90% intervals, and recovery, by the default fit of the sticky model to 400 simulated people.

    python -m tests.benchmarks.inference_coverage [SEED …]

People in one study share its group estimates, so their misses are correlated and several studies are needed.
The model moves positions in from the very edge, which biases the temperature of those who sit there.
"""

import sys

import numpy as np
import pandas as pd

from analysis.inference import fit
from analysis.models.asteroids.learning import DEFAULT, EDGE, RULES
from tests.benchmarks.inference_data import as_people, study

studies = []
for seed in map(int, sys.argv[1:] or (1, 2, 3)):
    truth, positions = study(seed=seed)
    result = fit(RULES[DEFAULT].model, as_people(positions))
    covered = pd.DataFrame(
        index=pd.Index((np.abs(positions - 0.5) > 0.5 - EDGE).any(axis=1), name="at an edge")
    )
    for name, values in truth.items():
        low, high = result.draws["posterior"][name].quantile([0.05, 0.95], ["chain", "draw"]).to_numpy()
        covered[name] = (low < values) & (values < high)
    studies.append(covered.assign(all=covered.mean(axis=1).to_numpy()))
    truth["threat_bias"] = np.log(truth["tau_danger"] / truth["tau_safe"])
    recovery = (
        f"{name} {np.corrcoef(values, result.people[name])[0, 1]:.3f}" for name, values in truth.items()
    )
    print(f"Seed {seed}: {result.diagnostics.sweeps} sweeps, coverage {studies[-1]['all'].mean():.1%}")
    print("  Recovery r:", *recovery, flush=True)

everyone = pd.concat(studies)
print(
    everyone.mean().round(3).to_string(), everyone.groupby("at an edge").mean().round(3).to_string(), sep="\n"
)
