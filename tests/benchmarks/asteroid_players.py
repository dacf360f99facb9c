"""The asteroid models on players written apart from them, with settings drawn afresh for each cohort.

python -m tests.benchmarks.asteroid_players recovery [COHORTS [METHOD [KIND …]]]
python -m tests.benchmarks.asteroid_players findings [COHORTS [METHOD]]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.fitting import fit
from analysis.models.asteroids.learning import DEFAULT, PUBLISHED
from analysis.pipeline.loading import load_dataset
from analysis.pipeline.run import run_pipeline
from analysis.pipeline.settings import Settings
from analysis.progress import silent
from tests.players.asteroids import KINDS, Cohort, play

SEED = 2027
STUDIES_A_COHORT, LINK = 20, 0.4


def cohort(kind, number, size):
    rng = np.random.default_rng([SEED, KINDS.index(kind), number])
    return *play(kind, size, rng, Cohort.varied(rng)), rng


def recovery(cohorts, method, *kinds):
    rows = []
    for kind in kinds or KINDS:
        for number in range(cohorts):
            trials, truth, _ = cohort(kind, number, 200)
            for model in (DEFAULT, PUBLISHED)[: 1 + (kind == "two-spot" and method == "variational")]:
                started = time.process_time()
                result = fit(trials, "asteroids", model, method=method)
                found, true = result.parameters.threat_bias, truth.threat_bias
                rows.append(
                    {
                        "kind": kind,
                        "model": model,
                        "r": found.corr(true),
                        "r_habit": found.corr(truth.habit),
                        "true_r_habit": true.corr(truth.habit),
                        "median_error": found.median() - true.median(),
                        "overstated": result.diagnostics["reliability"]["threat_bias"]
                        - found.corr(true) ** 2,
                        "passes": not result.diagnostics["misfit"],
                        "cpu": time.process_time() - started,
                    }
                )
                print(
                    *(f"{one:.2f}" if isinstance(one, float) else one for one in rows[-1].values()),
                    flush=True,
                )
    table = pd.DataFrame(rows).groupby(["kind", "model"], sort=False)
    print(table.mean().assign(most_overstated=table.overstated.max()).round(2).to_string())


def findings(cohorts, method):
    """Anxiety goes with switching more, and with nothing else. Each cohort meets many draws of anxiety."""
    settings, studies = Settings(compare="none"), []
    for number in range(cohorts):
        trials, truth, rng = cohort("two-spot", 100 + number, 400)
        with tempfile.TemporaryDirectory() as name:
            table, people = Path(name) / "trials.csv", Path(name) / "people.csv"
            trials.to_csv(table, index=False)
            for _ in range(STUDIES_A_COHORT):
                anxiety = -LINK * truth.habit + np.sqrt(1 - LINK**2) * rng.standard_normal(len(truth))
                anxiety.rename("sticsa_trait").to_csv(people)
                dataset = load_dataset(table, settings, people, {}, "asteroids", {})
                main = run_pipeline(dataset, settings, Path(name) / "fits", method, 0, silent).effects("main")
                studies.append(
                    {"pass Holm": main.p_holm.min() < 0.05, "clear": any(main.standing == "clear")}
                )
        print(f"Of {len(studies)} studies:", pd.DataFrame(studies).sum().to_dict(), flush=True)


if __name__ == "__main__":
    part, cohorts, method, *rest = [*sys.argv[1:], *["recovery", "10", "variational"][len(sys.argv) - 1 :]]
    {"recovery": recovery, "findings": findings}[part](int(cohorts), method, *rest)
