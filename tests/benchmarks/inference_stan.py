"""The smallest effective sample size a CPU-second, against Stan on the same model and data.

    python -m tests.benchmarks.inference_stan FOLDER sticky|habits [PEOPLE [WARM_UP DRAWS]]

Install CmdStan apart (`micromamba create -n stan cmdstan`), and run this with that environment active, so
that CMDSTAN is set. Stan's one chain is slow, so it is kept in FOLDER and used again. Neither time includes
compiling. Wary's is the whole default fit, over two seeds.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.inference.convergence import bulk_ess
from analysis.inference.likelihood import stack
from analysis.models.asteroids.learning import PUBLISHED, RULES
from tests.benchmarks.inference_data import (
    agreement,
    all_draws,
    as_people,
    default_case,
    describe,
    study,
    timed_fit,
)


def stan_data(model, people):
    data, every = stack(people), model.personal + model.shared
    found = {name: data[name].T for name in ("wall", "density_if_still")} | {
        "N": len(people),
        "T": data["position"].shape[1],
        "y": data["position"].T,
        "safe": np.c_[data["top_safe"][0], data["bottom_safe"][0]],
        **{name: [getattr(p, name) for p in every] for name in ("centre", "uncertainty")},
        **{name: [getattr(p, name) for p in model.personal] for name in ("spread", "firmness")},
    }
    return {name: np.asarray(value).tolist() for name, value in found.items()}


def run_stan(program, data, output, warm_up, draws):
    shutil.copy(Path(__file__).with_name(f"{program.name}.stan"), program.parent)
    subprocess.run(["make", "-s", "-C", os.environ["CMDSTAN"], "STANCFLAGS=--O1", program], check=True)
    output.with_suffix(".json").write_text(json.dumps(data))
    before = sum(os.times()[2:4])
    arguments = f"sample num_warmup={warm_up} num_samples={draws} random seed=1".split()
    files = ["data", f"file={output.with_suffix('.json')}", "output", f"file={output}"]
    subprocess.run([program, *arguments, *files], check=True, capture_output=True)
    output.with_suffix(".seconds").write_text(str(sum(os.times()[2:4]) - before))


def stan_draws(output):
    """In the order of `all_draws`."""
    table = pd.read_csv(output, comment="#")
    mu, sigma, z, shared = (
        table.filter(regex=f"^{name}").to_numpy() for name in ("mu", "sigma", "z", "(free_precision|middle)")
    )
    people = mu[..., None] + sigma[..., None] * z.reshape(*mu.shape, -1)
    return np.hstack([mu, sigma, shared, people.reshape(len(mu), -1)])[None]


def compare(case, output):
    theirs, their_seconds = stan_draws(output), float(output.with_suffix(".seconds").read_text())
    print(f"Stan: ESS {(their_ess := bulk_ess(theirs).min()):.0f} in {their_seconds:.0f} CPU-s")
    timed_fit(*case, method="variational")  # Compiles
    for seed in range(2):
        found, seconds = timed_fit(*case, seed=seed)
        ratio = found.diagnostics.min_ess / seconds / (their_ess / their_seconds)
        print(f"Wary: {describe(found, seconds)}. {ratio:.0f} times Stan's rate")
        print(f"  {agreement(all_draws(found), theirs)}", flush=True)


if __name__ == "__main__":
    folder, name, given = Path(sys.argv[1]).resolve(), sys.argv[2], [int(number) for number in sys.argv[3:]]
    count, warm_up, draws = given + [50, 500, 1000][len(given) :]
    case = (
        (RULES[PUBLISHED].model, as_people(study(count)[1]))
        if name == "sticky"
        else default_case("two-spot", count)
    )
    output = folder / f"{name}-{count}-{warm_up}-{draws}.csv"
    data, saved = stan_data(*case), output.with_suffix(".json")
    if not output.with_suffix(".seconds").exists() or json.loads(saved.read_text()) != data:
        folder.mkdir(exist_ok=True)
        run_stan(folder / name, data, output, warm_up, draws)
    compare(case, output)
