"""The time from an export of the full protocol to its report, by each method, and again with the fits reused.

    python tests/benchmarks/export_to_report.py FOLDER [variational] [mcmc]

400 people are simulated into FOLDER/export unless it is already there. Nothing compiled is carried over.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PLANTED = ["asteroids.tau_danger=0.3", "bart.w=-0.3", "free-choice.w=-0.3"]


def wary(*arguments, **environment):
    command = [sys.executable, "-c", "from app.cli import main; main()", *map(str, arguments)]
    start, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, env=os.environ | environment)
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return f"{time.perf_counter() - start:.0f} s, {used:.0f} CPU-seconds"


def main(folder, methods):
    study, export = folder / "study", folder / "export"
    if not export.exists():
        wary("init", study)
        wary("simulate", study, "--participants", 400, "--seed", 0, *(f"--plant={one}" for one in PLANTED))
        wary("export", study, "--out", export, "--include-simulated")
    lines = []
    for method in methods:
        with tempfile.TemporaryDirectory() as cache:
            command = [
                "analyze",
                export,
                "--out",
                tempfile.mkdtemp(prefix=f"{method}-", dir=folder),
                "--method",
                method,
            ]
            times = [wary(*command, JAX_COMPILATION_CACHE_DIR=cache) for _ in range(2)]
        lines.append(f"{method}: {times[0]}; with the fits reused, {times[1]}")
    print("\n".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["variational", "mcmc"])
