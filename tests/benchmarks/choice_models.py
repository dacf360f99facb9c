"""How well w comes back from simulated studies, and how long outside BART data take to fit.

Run: python tests/benchmarks/choice_models.py [CASE ...]     (no case: all of them)
A long case may name a model to fit, as in long-aiming:no-pessimism.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.recovery import simulate

REAL = Path(__file__).resolve().parents[3] / "shared" / "reference" / "bart" / "ds000030_balloons.csv"
HBAYESDM = {"participant": "subjID", "trial": "trial", "pumps": "pumps", "burst": "explosion"}
STUDIES = {"paper": "bart", "probe": "bart", "losses": "free-choice"}


def wary(*arguments):
    cpu, wall = sum(os.times()[2:4]), time.perf_counter()
    command = [Path(sys.executable).with_name("wary"), *map(str, arguments)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(
        f"  {arguments[0]}: {time.perf_counter() - wall:.0f} s, {sum(os.times()[2:4]) - cpu:.0f} CPU-s",
        flush=True,
    )
    return output


def fitted(folder, *arguments):
    print("  first line:", wary("fit", *arguments, "--out", folder / "fit").strip().splitlines()[0])
    found = json.loads((folder / "fit" / "diagnostics.json").read_text())
    print(f"  {found['sweeps']} sweeps, ESS {found['min_ess']:.0f}, R-hat {found['max_rhat']:.3f}")
    print(f"  reliability of w: {found['reliability'].get('w', np.nan):.2f}")
    people = pd.read_csv(folder / "fit" / "parameters.csv", index_col="participant")
    if "adjusted_pumps" in people:
        print(f"  r for adjusted pumps: {people.adjusted_pumps.corr(people.predicted_adjusted_pumps):.2f}")
    return people


def study(folder, design):
    """200 people through simulate, export and fit."""
    task, settings = STUDIES[design], folder / "study" / "study.toml"
    wary("init", settings.parent)
    head = settings.read_text(encoding="utf-8").partition("\n[[steps]]")[0]
    settings.write_text(f'{head}\n[[steps]]\nkind = "{task}"\ndesign = "{design}"\n', encoding="utf-8")
    wary("simulate", settings.parent, "--participants", 200, "--seed", 0, "--truth", folder / "truth.csv")
    wary("export", settings.parent, "--out", folder / "export", "--include-simulated")
    truth = pd.read_csv(folder / "truth.csv", index_col="participant").rename(
        columns=lambda name: name.split(".")[-1]
    )
    print(
        "  r:", fitted(folder, folder / "export", "--task", task).corrwith(truth).dropna().round(2).to_dict()
    )


def real(folder, _):
    """263 people of OpenNeuro ds000030."""
    fitted(folder, REAL, "--task", "bart", "--max-pumps", 12)


def aiming(people):
    """No model's people: each aims near a number of their own, about 39 on average."""
    rng, shape = np.random.default_rng(1), (people, 30)
    aim = rng.gamma(6, 6.5, (people, 1)) * rng.lognormal(0, rng.uniform(0.2, 0.6, (people, 1)), shape)
    aim, limit = aim.round().astype(int).clip(1, 127), rng.integers(1, 129, shape)
    columns = [*np.indices(shape) + 1, np.minimum(aim, limit), (aim >= limit).astype(int)]
    return pd.DataFrame({name: column.ravel() for name, column in zip(HBAYESDM, columns, strict=True)})


def long(folder, case):
    """1,500 people with balloons of 128 pumps, in hBayesDM's layout."""
    source, _, model = case.removeprefix("long-").partition(":")
    trials, truth = (aiming(1500), {}) if source == "aiming" else simulate("bart", 1500, source, "classic", 1)
    trials[list(HBAYESDM)].rename(columns=HBAYESDM).to_csv(folder / "long.txt", sep="\t", index=False)
    options = ["--task", "bart", "--max-pumps", 128, "--model", model or "pessimism"]
    people = fitted(folder, folder / "long.txt", *options)
    if "w" in truth and "w" in people:
        print(f"  r for w: {people.w.corr(truth.w):.2f}")


if __name__ == "__main__":
    cases = dict.fromkeys(STUDIES, study) | {"real": real}
    cases |= {f"long-{source}": long for source in ("aiming", "pessimism", "ewmv")}
    for name in sys.argv[1:] or cases:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            cases[name.partition(":")[0]](Path(scratch), name)
