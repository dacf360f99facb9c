"""Reports on studies with visits and groups."""

import json

import numpy as np
import pandas as pd
import pytest

from analysis.fitting import load_visits
from analysis.pipeline.loading import load_dataset
from analysis.pipeline.retests import Sitting, series_of
from analysis.pipeline.settings import Settings
from app.errors import WaryError
from app.export.description import write_codebook
from app.questionnaires.keys import Key, Scale
from app.steps import Column
from tests.analysis.pipeline.test_report import analyze, words

PEOPLE, VISITS = 160, ["screening", "first", "second"]
PROTOCOL = {"title": "Visits", "conditions": {}, "rules": [{"name": "odd"}]}


def write_study(folder, task=True, visits=VISITS):
    """Aim follows that day's state anxiety, and the patients' rises. p0–p9 are not invited; p10–p19 drop out.

    The screening asks trait anxiety, both visits ask state anxiety, and the first asks about sleep twice.
    """
    rng = np.random.default_rng(0)
    names, patient = np.array([f"p{n}" for n in range(PEOPLE)]), np.arange(PEOPLE) % 2
    trait, sleep, skill = rng.normal(size=(3, PEOPLE))
    runs, trials = [], []
    for visit in visits:
        state = rng.normal(size=PEOPLE)
        run = pd.DataFrame(
            {"participant": names, "visit": visit, "kind": "live", "status": "complete", "excluded": 0}
        )
        run = run.assign(
            exclusion_reason="",
            flags=np.where(patient & (visit == "screening"), "odd", ""),
            group=np.where(patient, "patient", "control"),
        )
        if visit == "screening":
            runs.append(run.assign(sticsa_trait=40 + 9 * trait, age=rng.integers(18, 66, PEOPLE)))
            continue
        run = run.assign(
            sticsa_state=35 + 8 * state, phq9=8 + 5 * patient + 3 * trait + rng.normal(size=PEOPLE)
        )
        for prefix, shift in [("", 0), ("after_", 1)] * (visit == "first"):
            items = pd.DataFrame(sleep[:, None] + shift + rng.normal(size=(PEOPLE, 3))).add_prefix(
                f"{prefix}sleep_"
            )
            run = run.join(items).assign(**{f"{prefix}sleep": items.sum(axis=1)})
        run["care_kind"] = np.where(patient, "Therapy", "None")
        aim = 0.8 * skill - 0.6 * state + patient * (visit == "second")
        throws = pd.DataFrame({"participant": names.repeat(6), "visit": visit, "step": f"darts-{visit}"})
        runs.append(
            run[10:]
            if visit == "first"
            else run[19:].assign(status=["abandoned"] + ["complete"] * (PEOPLE - 20))
        )
        trials.append(
            throws.assign(throw=rng.normal(aim.repeat(6)))[throws.participant.isin(runs[-1].participant)]
        )
    (folder / "data").mkdir(parents=True)
    pd.concat(runs[::-1]).to_csv(folder / "data/description-participants_data.csv", index=False)
    if task:
        pd.concat(trials).to_csv(folder / "data/task-darts_data.csv", index=False)
    (folder / "study.json").write_text(
        json.dumps({"format": 2, "visits": visits, "protocols": {"v1": PROTOCOL}})
    )
    keys = tuple(Key(f"sleep_{n}", (f"sleep_{n}",), 1, 4) for n in range(3))
    scales = [Scale(name, "Sleep quality: total", keys).column() for name in ("sleep", "after_sleep")]
    scales.append(Column("care_kind", "Care: item kind. Which?", coding="None | Therapy"))
    write_codebook(folder, {"data/description-participants_data.csv": scales}, wording=False)
    return folder


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("visits")
    (folder / "analysis.toml").write_text('compare = "none"')
    analyze(write_study(folder / "export"), folder / "out", "--analysis", folder / "analysis.toml")
    return folder / "out"


def test_each_visit_is_related_to_its_own_scores_and_to_the_screenings(report):
    main = pd.read_csv(report / "tables/regressions.csv").query("family == 'main' and is_effect")
    second = main[main.outcome == "darts_aim_at_second"].set_index("term")
    assert list(second.index) == [
        *("sticsa_state_at_second", "sticsa_trait", "phq9_at_second"),
        *("sleep", "group[patient vs control]", "after_sleep"),
    ]
    assert second.n.unique().tolist() == [140]
    assert list(second.index[second.standing == "clear"][:1]) == ["sticsa_state_at_second"]
    assert (
        "Higher state anxiety at the first visit went with lower aim in the darts game at the first visit"
        in words(report)
    )


def test_reliability_change_and_their_methods_are_reported(report):
    aim = pd.read_csv(report / "tables/darts_retest.csv", index_col="measure").loc["aim"]
    assert aim.people == 140
    assert aim.icc < aim.latent_r
    assert aim.latent_r_low < 0.64 < aim.latent_r_high
    change = pd.read_csv(report / "tables/darts_change.csv").query("measure == 'aim'").set_index("level")
    interaction = change.loc["patient vs control"]
    assert interaction.latent_d_low < 1 < interaction.latent_d_high
    assert change.latent_d_low.iloc[0] < 0.5 < change.latent_d_high.iloc[0]
    assert change.low.control < 0 < change.high.control
    for phrase in (
        "Aim changed differently between groups from the first visit to the second visit",
        "ICC(A,1)",
        "Mean change, from first to second",
        "sleep quality rose from “first time” to “after”",
        "Depression (PHQ-9)",
    ):
        assert phrase in words(report)
    assert " nan" not in words(report).lower()


def test_everyone_is_accounted_for_at_every_visit(report):
    flow = pd.read_csv(report / "tables/participant_flow.csv").groupby("stage").people.agg(list)
    assert flow["Study"] == [160, -10, 150]
    assert flow["The second visit"] == [-9, -1, 140]
    assert flow["Darts game at the second visit"] == [140]


def test_questionnaires_and_groups_alone_make_a_report(tmp_path):
    said = analyze(write_study(tmp_path / "export", task=False, visits=["first"]), tmp_path / "out")
    assert "Of 4 planned tests of a difference between groups, 1 is clear" in said
    assert "Left out" not in said
    assert "Group (patient vs control) went with higher depression (PHQ-9)" in words(tmp_path / "out")
    assert "Care: kind 150 None (75); Therapy (75)" in words(tmp_path / "out")
    assert "Wise & Dolan" not in words(tmp_path / "out")


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("darts_aim ~ age", "darts_aim_at_first or darts_aim_at_second"),
        ("darts_aim_at_first ~ phq9", "phq9_at_first or phq9_at_second"),
    ],
)
def test_a_formula_must_say_which_visit_it_means(tmp_path, formula, advice):
    with pytest.raises(WaryError, match=advice):
        load_dataset(write_study(tmp_path), Settings(regressions={"Mine": formula}), None, {}, None, {})


def test_ones_own_table_may_have_a_row_for_each_visit(tmp_path):
    (tmp_path / "own.csv").write_text("participant,visit,hours,site\np30,first,7,a\np30,second,8,a\n")
    settings = Settings(symptoms=["hours", "site"])
    people = load_dataset(
        write_study(tmp_path / "export"), settings, tmp_path / "own.csv", {}, None, {}
    ).people
    assert people.loc["p30", ["hours_at_first", "hours_at_second", "site"]].tolist() == [7, 8, "a"]


def test_people_whom_a_rule_flagged_at_one_visit_can_be_left_out_of_all(tmp_path):
    dataset = load_dataset(write_study(tmp_path), Settings(exclude_flags=["odd"]), None, {}, None, {})
    assert set(dataset.retained.index) == {f"p{n}" for n in range(10, PEOPLE, 2)}


def test_an_unfinished_visit_costs_only_that_visit(tmp_path):
    first, second = load_visits(write_study(tmp_path), "darts").values()
    assert "p19" in set(first.frame.participant)
    assert second.excluded == {"p19": "did not finish the visit"}


def test_a_task_twice_in_each_visit_is_followed_across_visits_and_within_them():
    sittings = [Sitting(visit, step, visit + step) for visit in "12" for step in "ab"]
    found = [(step, visit, list(things.values())) for step, visit, things in series_of(sittings)]
    assert found == [
        *(("a", "", ["1a", "2a"]), ("b", "", ["1b", "2b"])),
        *(("", "1", ["1a", "1b"]), ("", "2", ["2a", "2b"])),
    ]
