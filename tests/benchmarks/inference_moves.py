"""What each of the rarer moves is worth: whole fits with all of them, and without each.

python -m tests.benchmarks.inference_moves CASE PEOPLE [SEEDS [MOVE ...]]     (cases as for `default_case`)
"""

import sys
from unittest.mock import patch

import numpy as np

from analysis.inference.mcmc import sampler
from tests.benchmarks.inference_data import default_case, timed_fit

model, people = default_case(sys.argv[1], int(sys.argv[2]))
seeds = range(int(sys.argv[3]) if sys.argv[3:] else 5)
for left_out in (None, *(sys.argv[4:] or sampler.PERIODS)):
    with patch.dict(sampler.PERIODS):
        sampler.PERIODS.pop(left_out, None)
        fits = (timed_fit(model, people, seed=seed) for seed in seeds)
        runs = [(found.diagnostics, seconds) for found, seconds in fits]
    # The first fit also compiles, which the median passes over.
    times = [seconds for _, seconds in runs]
    print(
        f"Without {left_out}: median {np.median(times):.1f} CPU-s ({min(times):.0f}–{max(times):.0f}) and "
        f"{np.median([checks.sweeps for checks, _ in runs]):.0f} sweeps, "
        f"{sum(not checks.converged for checks, _ in runs)} refused",
        flush=True,
    )
