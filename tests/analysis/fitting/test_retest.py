import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

from analysis.fitting import fit, load_result, load_trials, load_visits
from analysis.fitting.icc import icc
from analysis.fitting.joint import _one_model
from analysis.fitting.retest import retest
from analysis.fitting.visit_names import in_order
from app.cli import main
from app.errors import WaryError
from tests.analysis.pipeline.conftest import only_darts  # noqa: F401
from tests.reference import reference

# Shrout & Fleiss (1979): six targets, four judges
RATINGS = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7.0]])


def test_the_icc_of_the_textbook_example():
    assert icc(RATINGS) == pytest.approx((6, 0.29, 0.019, 0.761, 0.715), abs=0.001)


def test_with_missed_visits_the_interval_still_covers():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(600):
        values = rng.normal(size=(40, 1)) * 0.6**0.5 + rng.normal(size=(40, 3)) * 0.4**0.5
        found = icc(np.where(rng.random(values.shape) < 0.25, np.nan, values))
        covered.append(found.icc_low < 0.6 < found.icc_high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_a_constant_measure_has_no_icc_and_an_unchanging_one_has_1():
    assert np.isnan(icc(np.full((5, 2), 0.1)).icc)
    assert icc(np.arange(5.0)[:, None].repeat(2, axis=1)).icc == 1


@pytest.mark.parametrize(("name", "people", "expected"), [("uniform", 110, 0.579), ("normal", 107, 0.442)])
def test_the_iccs_of_adjusted_pumps_in_real_data(name, people, expected):
    visits = load_visits(reference(f"bart/retest_{name}.csv"), "bart", max_pumps=64)
    found = retest({visit: one.family.describe(one.frame) for visit, one in visits.items()})
    row = found.reliability.set_index("measure").loc["adjusted_pumps"]
    assert (row.people, row.icc) == pytest.approx((people, expected), abs=0.0005)


def test_change_is_a_paired_test_and_its_interaction_welchs():
    rng = np.random.default_rng(0)
    group = pd.Series(["patient", "control"] * 100).astype(pd.CategoricalDtype(["patient", "control"]))
    patient = (group == "patient").to_numpy()
    before = 3 * patient + rng.normal(size=200)
    after = 3.5 * patient + rng.normal(size=200)
    found = retest({"a": pd.DataFrame({"x": before}), "b": pd.DataFrame({"x": after})}, group.to_frame("arm"))
    changes, moved = found.changes.set_index("level"), after - before
    assert changes.p[""] == pytest.approx(stats.ttest_rel(after, before).pvalue)
    welch = stats.ttest_ind(moved[~patient], moved[patient], equal_var=False)
    assert changes.loc["control vs patient", ["low", "high"]].tolist() == pytest.approx(
        welch.confidence_interval()
    )
    (row,) = found.reliability.itertuples()
    assert abs(row.icc_within_groups) < 0.15 < 0.6 < row.icc  # Only the groups differ lastingly.


def test_counterbalanced_schedules_do_not_lower_the_icc_within_groups():
    trait, order = np.random.default_rng(0).normal(size=100), np.resize([-1, 1], 100)
    visits = {"1": pd.DataFrame({"x": trait + order}), "2": pd.DataFrame({"x": trait - order})}
    (row,) = retest(visits, pd.DataFrame({"condition": order}).astype("category")).reliability.itertuples()
    assert row.icc < 0.2
    assert row.icc_within_groups == pytest.approx(1)


@pytest.mark.parametrize(
    "visits",
    [
        ["2", "10"],
        ["T1", "T2", "T10"],
        ["Pre", "Post", "follow-up"],
        ["ses-01", "ses-02"],
        ["screening", "pre-treatment", "mid-treatment", "post-treatment"],
        ["preop", "postop1", "postop2"],
        ["Baseline", "week 4", "week 12"],
    ],
)
def test_visits_are_put_in_order(visits):
    assert in_order(reversed(visits)) == visits


@pytest.mark.parametrize("visits", [["intake", "baseline"], ["pre", "post", "6 months"], ["drug", "control"]])
def test_visits_whose_names_leave_doubt_stay_as_they_come(visits):
    assert in_order(visits) == visits


def throws(people=80, visits=3, correlation=0.7, trials=4):
    rng = np.random.default_rng(0)
    aims = rng.normal(size=people) * correlation**0.5
    aims = aims + rng.normal(size=(visits, people)) * (1 - correlation) ** 0.5
    aims[1:] += 0.6
    index = pd.MultiIndex.from_product([range(1, visits + 1), [f"p{n}" for n in range(people)]])
    table = pd.DataFrame({"aim": aims.ravel()}, index.set_names(["visit", "participant"])).reset_index()
    table = table.loc[table.index.repeat(trials)]
    return table.assign(throw=rng.normal(table.pop("aim")))


def wary_fit(table, tmp_path, *options):
    table.to_csv(tmp_path / "throws.csv", index=False)
    arguments = ["fit", tmp_path / "throws.csv", "--task", "darts", "--method", "variational", *options]
    result = CliRunner().invoke(main, list(map(str, [*arguments, "--out", tmp_path / "out"])))
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture
def darts_by_name(monkeypatch):
    from app.cli._fitting import TASKS

    monkeypatch.setattr(TASKS, "choices", (*TASKS.choices, "darts"))


@pytest.mark.usefixtures("darts_by_name")
def test_three_visits_that_some_missed_and_then_one_of_them(tmp_path):
    table, out = throws(), tmp_path / "out"
    table = table[(table.visit != 2) | (table.participant < "p6")]
    assert "Latent correlation" in wary_fit(table, tmp_path)
    parameters = pd.read_csv(out / "parameters.csv")
    assert parameters.iloc[:, :2].equals(
        table[["participant", "visit"]]
        .drop_duplicates()
        .sort_values(["participant", "visit"], ignore_index=True)
    )
    found = pd.read_csv(out / "retest.csv", index_col="measure")
    assert list(found.index) == ["aim", "quirk", "best"]
    aim = found.loc["aim"]
    assert aim.icc_low < aim.icc < aim.consistency < aim.latent_r
    assert aim.latent_r_low < 0.7 < aim.latent_r_high
    changes = pd.read_csv(out / "change.csv").query("measure == 'aim'")
    assert changes.people.tolist() == [56, 80]
    assert (changes.latent_d_low < 0.6).all()
    assert (changes.latent_d_high > 0.6).all()
    assert {"model", "reliability", "misfit"} < set(json.loads((out / "diagnostics.json").read_bytes()))
    assert len(load_result(out / "visit-2").parameters) == 56

    wary_fit(table, tmp_path, "--visit", "3")
    assert len(load_result(out).parameters) == 80
    assert not [*out.glob("retest*"), *out.glob("visit-*")]


def test_unrelated_visits_show_no_reliability_and_a_parameter_that_is_not_measured_no_change():
    result = fit(throws(200, 2, correlation=0), "darts", method="variational", joint=False)
    assert result.retest.icc.abs().max() < 0.15
    assert result.change.set_index("measure").p.to_dict() == pytest.approx(
        {"aim": 0, "best": 0, "quirk": 0.53}, abs=0.48
    )


def test_when_nobody_returns_each_visit_is_still_fitted():
    table = throws(10, 2)
    result = fit(
        table.assign(participant=table.participant + table.visit.astype(str)), "darts", method="variational"
    )
    assert len(result.parameters) == 20
    assert "same ID at every visit" in result.warnings[-1]


def balloons(**columns):
    index = pd.MultiIndex.from_product(
        [[1, 2], list("abc"), [1, 2]], names=["session", "participant", "trial"]
    )
    return index.to_frame(index=False).assign(pumps=3, burst=0, **columns)


def test_sessions_are_never_pooled_without_a_word():
    advice = "give --columns visit=session"
    with pytest.raises(WaryError, match=advice):
        load_trials(balloons(), "bart", max_pumps=32)
    assert advice in load_trials(balloons(), "bart", {"block": "session"}, max_pumps=32).notes[0]
    assert advice in load_trials(balloons(trial=range(12)), "bart", max_pumps=32).notes[0]
    with pytest.raises(WaryError, match="several visits"):
        load_trials(balloons(), "bart", {"visit": "session"}, max_pumps=32)


def test_bids_sessions_are_visits(tmp_path):
    for (session, person), rows in balloons().groupby(["session", "participant"]):
        name = f"sub-{person}_ses-{session}_task-bart_events.tsv"
        rows[["trial", "pumps", "burst"]].to_csv(tmp_path / name, sep="\t", index=False)
    assert [len(one.frame) for one in load_visits(tmp_path, "bart", max_pumps=32).values()] == [6, 6]


def test_visits_with_different_balloons_share_a_model_and_different_designs_do_not():
    table = balloons(most=lambda rows: 16 * rows.session, hazard_mean=8)
    model, people = _one_model(load_visits(table, "bart", {"visit": "session"}, max_pumps="most"), None)
    assert [own["a"]["kind"].tolist() for own in people.values()] == [[0, 0], [1, 1]]
    assert model.name == "pessimism"
    table = table.assign(design=np.where(table.session == 1, "paper", "classic"), max_pumps=128)
    with pytest.raises(WaryError, match="paper and classic have different models"):
        _one_model(load_visits(table, "bart", {"visit": "session"}), None)


@pytest.mark.parametrize(
    ("visit", "message"), [(["T1", "t1"] * 15, "Spell them one way"), (range(30), "the limit is 20")]
)
def test_a_column_that_cannot_hold_visits_is_refused(visit, message):
    with pytest.raises(WaryError, match=message):
        load_visits(pd.DataFrame({"participant": "a", "throw": 1, "visit": visit}), "darts")
