"""Wary's exact regressions against Bambi's sampled ones, on the same 400 simulated people.

Bambi's plotting dependency clashes with Wary's matplotlib, so give it an environment of its own:

    python -m venv ../bambi-env && ../bambi-env/bin/pip install bambi 'matplotlib<3.11' pydantic
    PYTHONPATH=. ../bambi-env/bin/python tests/benchmarks/regressions_against_bambi.py

Bambi samples three of the regressions. Its time for the whole set is extrapolated from the quickest of them
at its default draws, which leaves out its first compilation. Agreement uses a longer run, since the ends of a
sampled interval are noisy.
"""

import logging
import time

import bambi
import numpy as np
import pandas as pd

from analysis.symptoms.design import Regression
from analysis.symptoms.published import FACTORS, published_regressions
from analysis.symptoms.regression import MASS, regress

OUTCOMES = ["tau_safe", "tau_danger", "mean_safety", "mean_uncertainty"]
COVARIATES = ["age", "sex", "control_score"]
SAMPLED = {
    "mean_safety ~ sticsa_trait + age + sex + control_score": [("sticsa_trait",)],
    f"tau_danger ~ {' + '.join(FACTORS)} + age + sex + control_score": [(name,) for name in FACTORS],
    "tau_safe ~ ius12 * sex + age + control_score": [("ius12",), ("ius12", "sex")],
}


def simulated_people(n=400):
    rng = np.random.default_rng(0)
    distress = rng.normal(size=n)
    subscales = [f"sticsa_{form}_{part}" for form in ("state", "trait") for part in ("cognitive", "somatic")]
    symptoms = [*subscales, "ius12_prospective", "ius12_inhibitory", *FACTORS]
    people = pd.DataFrame({name: 19 + 4 * (distress + rng.normal(size=n)) for name in symptoms})
    for total in ("sticsa_state", "sticsa_trait", "ius12"):
        people[total] = people.filter(like=f"{total}_").sum(axis=1)
    for name in [*OUTCOMES, "age", "control_score", "task_motivation"]:
        people[name] = 0.2 * distress + rng.normal(size=n)
    return people.assign(sex=rng.choice(["female", "male"], n, p=[0.6, 0.4]))


def narrowest_interval(draws):
    draws, inside = np.sort(draws), int(MASS * len(draws))
    start = np.argmin(draws[inside:] - draws[:-inside])
    return draws[start], draws[start + inside]


def main():
    logging.getLogger("pymc").setLevel(logging.ERROR)
    logging.getLogger("bambi").setLevel(logging.ERROR)
    people = simulated_people()
    start = time.process_time()
    table, regressions = published_regressions(
        people, dict.fromkeys(OUTCOMES, COVARIATES), ["task_motivation"]
    )
    _, skipped = regress(table, regressions)
    ours = time.process_time() - start
    assert not skipped

    numbers = people.drop(columns="sex")
    male = people.sex == "male"
    standardised = ((numbers - numbers.mean()) / numbers.std()).assign(sex=male - male.mean())
    seconds, gaps = [], []
    for formula, effects in SAMPLED.items():
        sampling = {"chains": 2, "cores": 1, "random_seed": 0, "progressbar": False}
        start = time.process_time()
        model = bambi.Model(formula, standardised)
        model.fit(**sampling)
        seconds.append(time.process_time() - start)
        posterior = model.fit(draws=10_000, **sampling).posterior
        regression = Regression(formula.split()[0], tuple(effects), tuple((name,) for name in COVARIATES))
        for row in regress(people, [regression])[0].itertuples():
            draws = posterior[row.term.replace("[male vs female]", "")].to_numpy().ravel()
            gaps.append(
                np.abs(np.subtract([row.mean, row.low, row.high], [draws.mean(), *narrowest_interval(draws)]))
            )

    worst = np.max(gaps, axis=0)
    print(f"Bambi {bambi.__version__}: {len(gaps)} coefficients, {len(SAMPLED)} regressions, 20,000 draws")
    print(f"Largest difference: mean {worst[0]:.4f}, HPDI end {worst[1:].max():.4f}")
    print(f"Wary, all {len(regressions)} regressions: {ours:.3f} CPU-seconds")
    print(f"Bambi, 2 × (1,000 + 1,000) draws: {', '.join(f'{s:.1f}' for s in seconds)} CPU-seconds")
    theirs = min(seconds) * len(regressions)
    print(f"Bambi, extrapolated to all: {theirs:.0f} CPU-seconds, {theirs / ours:,.0f} times Wary's")


if __name__ == "__main__":
    main()
