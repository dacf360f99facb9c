"""Whether the symptom analyses mean what they say, over repeated simulated studies of 400 people.

    python tests/benchmarks/symptom_calibration.py [regressions] [pls] [model]

`model` fits simulated asteroid games variationally. Each game is paired with several simulated symptoms, so
its replications are not wholly independent.
"""

import itertools
import sys

import numpy as np
import pandas as pd
from scipy import stats
from threadpoolctl import threadpool_limits

from analysis import inference
from analysis.fitting import Trials, fit_trials
from analysis.models import family
from analysis.symptoms.design import Regression
from analysis.symptoms.pls import run_pls
from analysis.symptoms.regression import regress

N, EFFECT = 400, 0.3
PLANTED = ("tau_safe",)
COVARIATES = (("age",), ("sex",))


def correlated(scores, r, rng):
    return r * scores + np.sqrt(1 - r**2) * rng.normal(size=len(scores))


def demographics(rng):
    return {
        "age": rng.integers(18, 66, N),
        "sex": rng.choice(["female", "male", "other"], N, p=[0.55, 0.44, 0.01]),
    }


def show(title, rows, truth):
    print(
        f"{title}: mean {rows['mean'].mean():.3f} (true {truth:.3f}); HPDI covers the truth in "
        f"{((rows.low < truth) & (truth < rows.high)).mean():.1%} and excludes zero in "
        f"{(rows.low * rows.high > 0).mean():.1%} of {len(rows):,}"
    )


def regressions(rng, studies=500, nulls=8):
    tables = []
    for _ in range(studies):
        symptom = rng.gamma(4, 0.5, N) - 2  # skewed, as symptom scores are
        outcomes = {"planted": correlated(symptom, EFFECT, rng)} | {
            f"null{k}": rng.beta(2, 5, N) for k in range(nulls)
        }
        people = pd.DataFrame({"symptom": symptom, **outcomes, **demographics(rng)})
        planned = [Regression(name, (("symptom",),), COVARIATES, family=name[:4]) for name in outcomes]
        tables.append(regress(people, planned)[0].query("is_effect"))
    table = pd.concat(tables, keys=range(studies))
    null = table[table.outcome != "planted"]
    show("Planted", table[table.outcome == "planted"], EFFECT)
    show("Null", null, 0)
    print(
        f"Studies with any clear finding among {nulls} nulls: "
        f"{(null.p_holm < 0.05).groupby(level=0).any().mean():.1%}"
    )


def pls(rng, studies=200, permutations=99):
    def block(columns):
        return pd.DataFrame(rng.normal(size=(N, 1)) + rng.normal(size=(N, columns)))

    p = np.array([run_pls(block(96), block(8), permutations, seed).p for seed in range(studies)])
    tenths = np.histogram(p, np.linspace(0.005, 1.005, 11))[0]
    print(
        f"PLS under the null, {studies} studies of {permutations} permutations: p ≤ .05 in "
        f"{(p <= 0.05).mean():.1%}; tenths {tenths.tolist()}; χ² test of uniformity p = "
        f"{stats.chisquare(tenths).pvalue:.2f}"
    )


def model(rng, games=4, repeats=3):
    game, rows, reliabilities = family("asteroids"), [], []
    for _ in range(games):
        scores = {name: rng.normal(size=N) for name in PLANTED}
        truth = game.draw_population(N, rng, scores)
        trials = Trials(game, game.simulate(game.default_model, game.designs[0], truth, rng))
        result = fit_trials(trials, method="variational")
        reliabilities.append({name: result.diagnostics["reliability"][name] for name in PLANTED})
        for name, _ in itertools.product(PLANTED, range(repeats)):
            people = result.parameters.assign(symptom=correlated(scores[name], EFFECT, rng))
            two_step = regress(people, [Regression(name, (("symptom",),))])[0]
            chosen = trials.model()
            refit = inference.fit(
                chosen, trials.people(chosen), method="variational", covariates=people[["symptom"]]
            )
            inside = refit.effects[refit.effects.parameter == name].assign(outcome=name)
            rows += [two_step.assign(way="two-step"), inside.assign(way="inside the model")]
    print("Mean reliability:", pd.DataFrame(reliabilities).mean().round(2).to_dict())
    for (name, way), found in pd.concat(rows).groupby(["outcome", "way"]):
        show(f"{name}, {way}", found, EFFECT)


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        for part in (regressions, pls, model):
            if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                part(np.random.default_rng(0))
