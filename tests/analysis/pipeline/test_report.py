import html
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from analysis.inference import Parameter
from analysis.models import family
from analysis.report.diagnostics import sd_prior
from app.cli import main

ANALYSIS = """
permutations = 99
refit = "all"
groups = ["site"]
symptoms = ["Sleep hours"]
[regressions]
"<i>Caffeine</i>" = "first_aim ~ log(coffee) * sex + age"
"""


def analyze(source, out, *options):
    arguments = ["analyze", source, "--out", out, "--method", "variational", *options]
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def words(out):
    page = re.sub(
        r"<style>.*</style>", "", (out / "report.html").read_text(encoding="utf-8"), flags=re.DOTALL
    )
    return html.unescape(" ".join(re.sub(r"<[^>]+>", " ", page).split()))


@pytest.fixture(scope="module")
def full(tmp_path_factory, write_export):
    folder = tmp_path_factory.mktemp("full")
    write_export(
        folder / "export", steps=("first", "second"), change=lambda people: people.assign(kind="simulated")
    )
    (folder / "analysis.toml").write_text(ANALYSIS)
    rng = np.random.default_rng(1)
    own = {
        "Subject": [f"p{n}" for n in range(10, 125)],
        "Sleep hours": rng.normal(7, 1, 115),
        "Site": np.arange(115) % 2 + 1,
        "Coffee": rng.uniform(1, 5, 115),
    }
    pd.DataFrame(own).to_csv(folder / "own.csv", sep=";", decimal=",", index=False)
    analyze(
        folder / "export",
        folder / "out",
        "--analysis",
        folder / "analysis.toml",
        "--people",
        folder / "own.csv",
    )
    return folder / "out"


def test_the_planted_effect_leads_the_report_and_grows_inside_the_model(full):
    table = pd.read_csv(full / "tables/regressions.csv")
    row = table.query("family == 'main' and outcome == 'first_aim' and term == 'sticsa_trait'").iloc[0]
    assert row.n == 117
    assert row.hierarchical_low < -0.6 < row.hierarchical_high
    assert row.hierarchical_mean < row["mean"] < 0
    findings = words(full).split("Findings", 2)[2].split("Read with care")[0]
    assert "Clear Higher trait anxiety went with lower aim in the darts game (first)" in findings
    assert "Of 12 planned tests" in findings
    assert "as predicted (clear)" in words(full)


def test_every_person_is_accounted_for(full):
    flow = pd.read_csv(full / "tables/participant_flow.csv")
    assert flow.people.tolist() == [120, -1, -1, 118, -1, 117, -1, 117]
    assert "own.csv has rows for 110 of the 120" in words(full)


def test_low_reliability_is_marked_wherever_the_effect_appears(full):
    table = pd.read_csv(full / "tables/regressions.csv")
    assert set(table.outcome[table.low_reliability == 1]) == {"first_quirk", "second_quirk"}
    assert "Quirk †" in words(full)
    assert "Quirk\xa0†" in (full / "figures/first_effects.svg").read_text(encoding="utf-8")
    assert "Aim †" not in words(full)


def test_comparison_agreement_pls_and_failed_checks_are_reported(full):
    assert pd.read_csv(full / "tables/first_comparison.csv").model.tolist() == [
        "steady",
        "swaying",
        "lurching",
    ]
    agreement = pd.read_csv(full / "tables/agreement.csv").iloc[0]
    assert agreement.low < agreement.ceiling < agreement.high
    assert "permutation p = 0.010" in words(full)
    assert "do not show that people aim below the floor, though only 7 of the 117 people" in words(full)


def test_groups_get_their_medians_and_own_columns_their_names(full):
    medians = pd.read_csv(full / "figures/first_groups_1_medians.csv")
    assert medians[medians.parameter == "aim"].level.tolist() == [1, 2]
    assert "People: 1 (55) and 2 (55)" in words(full)
    assert "Site (2 vs 1)" in words(full)
    assert "log(Coffee)" in words(full)


def test_a_model_that_fails_its_checks_is_named_first_and_gives_no_clear_finding(tmp_path, write_export):
    (tmp_path / "analysis.toml").write_text('models.darts = "swaying"\ncompare = "none"')
    said = analyze(
        write_export(tmp_path / "export"), tmp_path / "out", "--analysis", tmp_path / "analysis.toml"
    )
    main = pd.read_csv(tmp_path / "out/tables/darts_effects.csv", index_col="outcome")
    assert main.p_holm.darts_aim < 0.001
    assert main.standing[["darts_aim", "darts_best"]].tolist() == ["tentative", "clear"]
    assert "the swaying model does not play as these people did" in said
    assert "Findings Darts game: the swaying model does not play" in words(tmp_path / "out")
    assert "These checks failed: height by throw" in words(tmp_path / "out")


OWN_MODEL = """
from analysis.inference import Model, Parameter

held = Parameter("wobble", "Does nothing").held()
MODEL = Model(
    "mine",
    (Parameter("mean_height", "Where throws centre"), held),
    lambda values, data: -((data["throw"] - values["mean_height"]) ** 2) / 2,
)
"""


def test_a_users_model_reaches_the_report_and_is_fitted_again_when_edited(
    tmp_path, write_export, monkeypatch
):
    monkeypatch.setattr(type(family("darts")), "curves", lambda *_: [])
    export, settings = write_export(tmp_path / "export"), tmp_path / "analysis.toml"
    settings.write_text('models.darts = "mine.py"\ncompare = "none"')
    for sign, direction in (("-", "lower"), ("+", "higher")):
        (tmp_path / "mine.py").write_text(OWN_MODEL.replace('"] - values', f'"] {sign} values'))
        analyze(export, tmp_path / "out", "--analysis", settings)
        assert f"Clear Higher trait anxiety went with {direction} mean height" in words(tmp_path / "out")
    assert "the mine model has no simulator" in words(tmp_path / "out")
    assert "held, not estimated, for wobble" in words(tmp_path / "out")
    assert "mine.py" in json.loads((tmp_path / "out/provenance.json").read_bytes())["sha256"]


def test_the_published_model_is_set_beside_the_default(tmp_path, write_export, monkeypatch):
    darts = type(family("darts"))
    backwards = replace(darts().models(None)["steady"], name="backwards")
    backwards = replace(
        backwards, log_likelihood=lambda values, data: -((data["throw"] + values["aim"]) ** 2) / 2
    )
    models = darts().models(None) | {"backwards": backwards}
    monkeypatch.setattr(darts, "models", lambda *_: models)
    monkeypatch.setattr(darts, "published_model", "backwards")
    analyze(write_export(tmp_path / "export"), tmp_path / "out")
    effects = pd.read_csv(tmp_path / "out/tables/darts_published_effects.csv", index_col="outcome")
    assert effects.disagrees.darts_aim
    assert not effects.disagrees.darts_best
    assert "the published analysis, with the backwards model, disagrees on" in words(tmp_path / "out")


def test_own_formulas_use_own_columns(full):
    own = pd.read_csv(full / "tables/own_regressions.csv")
    assert own.n.tolist() == [110, 110]
    assert own.term[0] == "log(coffee)"
    assert own.hierarchical_mean.notna().all()


def test_the_page_stands_alone_and_users_text_stays_text(full):
    page = (full / "report.html").read_text(encoding="utf-8")
    assert all(
        link.startswith(("#", "data:image/svg+xml")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )
    assert not re.search("<script|<b>bot|<i>Caffeine", page)
    assert "<b>bot</b>" in words(full)
    assert not re.search(r"\b(nan|None|NaN)\b", words(full))


def test_every_figure_and_table_is_a_file_that_says_it_is_simulated(full):
    named = re.findall(r"(?:figures|tables)/\w+\.\w+", words(full))
    assert len(named) > 20
    for path in (full / name for name in named):
        assert pd.read_csv(path.with_suffix(".csv")).simulated.all()
        assert path.suffix == ".csv" or "SIMULATED DATA" in path.read_text(encoding="utf-8")
    assert words(full).startswith("Simulated data")


def test_methods_and_record_follow_the_settings(full):
    assert "99 permutations that each repeated" in words(full)
    assert "by variational inference" in words(full)
    record = json.loads((full / "provenance.json").read_bytes())
    assert {"own.csv", "analysis.toml", "task-darts_data.csv"} < set(record["sha256"])
    assert record["sha256"]["own.csv"] in words(full)


def test_a_small_pilot_on_stand_ins_gets_a_short_report_that_says_why(tmp_path, write_export):
    def pilot(people):
        return people.assign(kind="pilot").rename(
            columns=lambda name: name.replace("sticsa_trait", "standin_worry")
        )

    analyze(write_export(tmp_path / "export", n=6, change=pilot), tmp_path / "out")
    text = words(tmp_path / "out")
    assert "can't yet say" in text
    assert "6 people who saw stand-in statements" in text
    assert "trait anxiety, intolerance of uncertainty and symptom dimensions: nobody has these scores" in text
    assert "sticsa" not in text.lower()
    assert "Simulated" not in text


@pytest.mark.parametrize(
    ("n", "reason"), [(2, "nobody has finished"), (3, "nobody is left after the exclusions")]
)
def test_with_nobody_to_fit_the_report_still_has_the_flow(tmp_path, write_export, n, reason):
    analyze(write_export(tmp_path / "export", n=n), tmp_path / "out")
    assert reason in words(tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/tables/participant_flow.csv").people.iloc[-1] == 0


def test_one_person_with_no_answers_gets_a_report(tmp_path, write_export):
    export = write_export(
        tmp_path / "export", n=4, change=lambda people: people.assign(age="", sex="", sticsa_trait="")
    )
    analyze(export, tmp_path / "out")
    assert "fitted hierarchically to 1 person" in words(tmp_path / "out")
    assert not re.search(r"\b(nan|None)\b", words(tmp_path / "out"))


def test_trials_from_elsewhere_need_only_a_table_of_people(tmp_path, write_export):
    data = write_export(tmp_path / "export", n=30) / "data"
    names = {"participant": "Code", "throw": "height", "sticsa_trait": "total"}
    (folder := tmp_path / "study").mkdir()
    (folder / "brain.nii").write_text("many gigabytes")
    pd.read_csv(data / "task-darts_data.csv").rename(columns=names).to_csv(folder / "throws.csv")
    people = pd.read_csv(data / "description-participants_data.csv").rename(columns=names)
    people.assign(dx=["anxious", "anxious", "control"] * 10).to_csv(tmp_path / "people.csv")
    (tmp_path / "analysis.toml").write_text('groups = ["dx"]')
    options = [
        "--task",
        "darts",
        "--people",
        tmp_path / "people.csv",
        "--analysis",
        tmp_path / "analysis.toml",
    ]
    columns = ",".join(map("=".join, names.items()))
    analyze(folder, tmp_path / "out", *options, "--columns", columns)
    assert pd.read_csv(tmp_path / "out/tables/darts_effects.csv").n.tolist() == [29, 29, 29]
    # Both in the regressions and inside the model, though the other group is larger and first in the alphabet
    assert set(re.findall(r"Dx \((.+?)\)", words(tmp_path / "out"))) == {"anxious vs control"}
    hashed = json.loads((tmp_path / "out/provenance.json").read_bytes())["sha256"]
    assert set(hashed) == {"throws.csv", "people.csv", "analysis.toml"}
    assert "Stopping rule" not in words(tmp_path / "out")


def test_the_priors_table_gives_a_firm_prior_as_it_is():
    assert sd_prior(Parameter("loose", "", spread=2)) == "HalfNormal(2)"
    assert sd_prior(Parameter("firm", "", spread=0.4, firmness=10)) == "0.4 × χ(10) / √10"


def test_empty_columns_are_hidden_and_terms_explained(full):
    assert "Smallest ESS" not in words(full)
    assert "Highest posterior density interval" in words(full)
