"""How far people's estimates move with the seed, on the real files.

python -m tests.benchmarks.inference_seeds [FILE [SEEDS [MODEL]]]     (FILE is a name in `REAL_FILES`)
"""

import sys

import numpy as np

from tests.benchmarks.inference_data import REAL_FILES, default_case, describe, timed_fit

for name in sys.argv[1:2] or REAL_FILES:
    (model, people), tables = default_case(name, None, *sys.argv[3:]), []
    for seed in range(int(sys.argv[2]) if sys.argv[2:] else 5):
        found, seconds = timed_fit(model, people, seed=seed)
        measures = list(found.diagnostics.reliability)
        tables.append([found.people[[measure + end for measure in measures]] for end in ("", "_sd")])
        means, sds = np.swapaxes(tables, 0, 1)
        apart = np.ptp(means, axis=0) / np.sqrt((sds**2).mean(axis=0))
        person, measure = np.unravel_index(np.nanargmax(apart), apart.shape)
        print(f"{name}, seed {seed}: {describe(found, seconds)}")
        print(
            f"  At most {np.nanmax(apart):.2f} SD apart: {measures[measure]} of {list(people)[person]}",
            flush=True,
        )
