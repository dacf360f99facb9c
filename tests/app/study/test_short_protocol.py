import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from app.cli import main
from app.management.form_notes import notes
from app.questionnaires.instruments import INSTRUMENTS, TRANSDIAGNOSTIC
from app.questionnaires.selection import best_items
from app.questionnaires.steps import chosen_items
from app.study.loading import load_protocol
from app.study.scaffold import starter_protocol
from app.tasks.choices.forms import FORMS


def init(folder, *options):
    return CliRunner().invoke(main, ["init", str(folder), *map(str, options)], catch_exceptions=False)


def test_the_short_protocol_takes_about_35_minutes_and_asks_the_best_32_questions():
    short = starter_protocol("short")
    assert short.minutes == pytest.approx(35, abs=0.5)
    best = best_items(32, {name: INSTRUMENTS[name].items for name in TRANSDIAGNOSTIC})
    assert chosen_items(plan.build() for plan in short.all_plans) == best


def test_the_default_is_the_published_protocol(tmp_path):
    init(tmp_path)
    plans = load_protocol(tmp_path).all_plans
    assert plans == starter_protocol("published").all_plans
    assert not any(plan.settings.get("design") == "short" or plan.settings.get("items") for plan in plans)


def test_each_visit_has_its_own_form_and_check_notices_one_that_returns(tmp_path):
    init(tmp_path, "--protocol", "short", "--visits", FORMS, "--language", "de")
    study = load_protocol(tmp_path)
    forms = [
        [plan.settings["form"] for plan in visit.all_plans if "form" in plan.settings]
        for visit in study.visits
    ]
    assert forms == [[number] * 3 for number in range(1, FORMS + 1)]
    assert not notes(study)

    path = tmp_path / "study.toml"
    text = path.read_text("utf-8")
    path.write_text(text.replace('"bart", design = "short", form = 3', '"bart", design = "short"'), "utf-8")
    [note] = notes(load_protocol(tmp_path))
    assert note.startswith("Visit 3 gives form 1 of bart, as visit 1 does.")


def test_the_manuals_lines_give_half_of_people_the_forms_the_other_way_round(tmp_path):
    init(tmp_path, "--protocol", "short", "--visits", 2)
    manual = (Path(__file__).parents[3] / "docs/planning.md").read_text("utf-8")
    with (tmp_path / "study.toml").open("a", encoding="utf-8") as file:
        file.write(re.findall(r"```toml(.*?)```", manual, re.DOTALL)[0])
    study = load_protocol(tmp_path)
    forms = {
        name: [
            {plan.settings.get("form") for plan in visit.conditions[name]} - {None} for visit in study.visits
        ]
        for name in study.conditions
    }
    assert forms == {"forward": [{1}, {2}], "backward": [{2}, {1}]}
    assert not notes(study)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--visits", 2], "needs --protocol short"),
        (["--protocol", "short", "--visits", FORMS + 1], f"have {FORMS} forms"),
        (["--protocol", "short", "--demo"], "Leave out --protocol"),
    ],
)
def test_what_cannot_be_written_is_refused(tmp_path, options, message):
    assert message in init(tmp_path / "study", *options).stderr
    assert not (tmp_path / "study").exists()
