"""The variational fit against 40,000 steps of PyMC's ADVI, on 400 people × 269 trials.

    python -m tests.benchmarks.inference_variational PYTHON_WITH_PYMC

Wary's time includes compiling and its table of people. PyMC's includes neither.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import jax
import numpy as np

from analysis.inference import fit
from analysis.models.asteroids.learning import PUBLISHED, RULES
from tests.benchmarks.inference_data import as_people, schedule, study

jax.config.update("jax_enable_compilation_cache", False)
positions = study()[1]
started = time.process_time()
table = fit(RULES[PUBLISHED].model, as_people(positions), method="variational").people
ours = time.process_time() - started
print(f"Wary: {len(table)} people in {ours:.1f} CPU-seconds", flush=True)

with tempfile.TemporaryDirectory() as folder:
    saved = Path(folder) / "study.npz"
    np.savez(saved, positions=positions, outcomes=schedule())
    command = [sys.argv[1], "-P", Path(__file__).with_name("inference_advi.py"), saved]
    pymc = json.loads(subprocess.check_output(command).splitlines()[-1])
theirs = 40_000 * pymc["step"]
print(f"PyMC {pymc['version']}: {theirs:.0f} CPU-seconds, extrapolated; {theirs / ours:.0f} times as long")
