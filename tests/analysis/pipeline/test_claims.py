"""The report claims no more than it measured."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from analysis.family import Measure
from analysis.fitting import Export
from analysis.inference import Model, Parameter
from analysis.pipeline import standing
from analysis.pipeline.fits import Fits
from analysis.pipeline.measures import TaskMeasure
from analysis.pipeline.scales import cronbach_alpha, read_codebook
from analysis.report.methods import fit_text
from analysis.report.verdicts import agreement_verdict, pls_verdict
from analysis.symptoms.design import Regression
from analysis.symptoms.pls import run_pls
from app.export.description import write_codebook
from app.questionnaires.keys import Key, Scale

TASK = SimpleNamespace(title="Game", measures={"rate": Measure("Learning", "")})
NO_REFIT = np.nan


@pytest.mark.parametrize(
    ("reliability", "misfit", "p_holm", "inside", "expected"),
    [
        (0.9, False, 0.01, NO_REFIT, ("clear", "")),
        (None, False, 0.01, NO_REFIT, ("clear", "")),
        (0.9, False, 0.2, NO_REFIT, ("tentative", "")),
        (0.9, True, 0.01, 0.4, ("tentative", standing.MISFIT)),
        (0.3, False, 0.01, NO_REFIT, ("tentative", standing.UNCHECKED)),
        (0.3, False, 0.01, 0.4, ("clear", "")),
        (0.3, False, 0.01, 0.22, ("tentative", standing.UNCONFIRMED)),
        (0.9, False, 0.01, -0.4, ("tentative", standing.UNCONFIRMED)),
        (0.04, False, 0.01, 0.4, ("", standing.UNMEASURED)),
    ],
)
def test_what_an_effect_may_be_called(reliability, misfit, p_holm, inside, expected):
    row = {
        "family": "main",
        "model": "Anxiety",
        "outcome": "rate",
        "is_effect": True,
        "mean": 0.3,
        "p": 0.001,
    }
    row |= {"hierarchical_mean": inside, "hierarchical_sd": 0.1}
    regression = Regression("rate", (("anxiety",),), name="Anxiety", family="main")
    measures = {"rate": TaskMeasure(TASK, "rate", reliability, misfit)}
    judged = standing.judge(pd.DataFrame([row | {"p_holm": p_holm}]), [regression], measures).iloc[0]
    assert (judged.standing, judged.doubt) == expected


@pytest.mark.parametrize(
    ("reliability", "said"),
    [(0.04, "can't be compared"), (0.3, "than their reliabilities allow"), (0.7, "agreed")],
)
def test_two_sittings_agree_only_as_far_as_their_reliabilities_allow(reliability, said):
    results = SimpleNamespace(measures=dict.fromkeys("ab", TaskMeasure(TASK, "rate", reliability)))
    row = SimpleNamespace(term="a", outcome="b", mean=0.62, low=0.5, high=0.7, p_holm=0, ceiling=reliability)
    assert said in agreement_verdict(results, row)


@pytest.mark.parametrize(("people", "claim"), [(40, "were not shown to predict"), (400, "items predicted")])
def test_ten_held_out_people_are_no_prediction(people, claim):
    rng = np.random.default_rng(0)
    trait = rng.normal(size=(people, 1))
    items, outcomes = (pd.DataFrame(trait + 0.5 * rng.normal(size=(people, n))) for n in (12, 2))
    pls = run_pls(items, outcomes, permutations=99)
    assert pls.p < 0.05
    assert pls.gains.mean() == pytest.approx(pls.baseline_mse - pls.mse)
    assert claim in pls_verdict(pls)
    assert "permutation p < 0.001)" in pls_verdict(replace(pls, shuffled_mse=np.full(9999, np.inf)))


def test_the_methods_give_a_held_parameter_the_median_that_it_had():
    model = Model("mine", (Parameter("rate", "", 0, 1).held(),), None)
    task = SimpleNamespace(
        title="Game", design={}, choice="mine", model=model, family=SimpleNamespace(files=())
    )
    task.trials = SimpleNamespace(frame=pd.DataFrame({"participant": ["a"]}))
    result = SimpleNamespace(diagnostics={"method": "variational", "checked": False})
    assert "rate (median 0.5, SD 1 on the unbounded scale)" in fit_text(Fits(task, result))


@pytest.mark.parametrize("prefix", ["", "after_"])
def test_a_studys_own_scale_has_its_title_and_its_consistency(tmp_path, write_export, prefix):
    rng = np.random.default_rng(0)
    keyed = rng.normal(size=(2000, 1)) + rng.normal(size=(2000, 4))
    answers = pd.DataFrame(keyed * [1, -1, 1, 1]).add_prefix(f"{prefix}sleep_")
    decoys = pd.DataFrame(rng.normal(size=(2000, 4))).add_prefix("sleep_")
    write_export(tmp_path, n=2000, change=lambda people: people.assign(**decoys).assign(**answers))
    keys = tuple(Key(f"sleep_{n}", (f"sleep_{n}",), 1, 4, reversed=n == 1) for n in range(4))
    column = Scale(f"{prefix}sleep", "Sleep quality: total", keys).column()
    write_codebook(tmp_path, {"data/description-participants_data.csv": [column]}, wording=False)
    codebook = read_codebook(Export(tmp_path))
    assert codebook.labels[column.name] == "Sleep quality"
    # Four items that correlate .5, by the Spearman–Brown formula
    assert cronbach_alpha(codebook.items[column.name]) == pytest.approx(0.8, abs=0.02)
