import re
from pathlib import Path

import pandas as pd
import pytest

from app.errors import WaryError
from app.questionnaires.outside import score_file
from tests.questionnaires import SLEEP, fill_in, own, questionnaire

ANSWERS = {
    "1": 4,
    "2": 2,
    "attention1": 3,
    "3": 2,
    "room": 1,
    "rested": 70,
    "hours": 7.5,
    "dream": " Flying ",
}


def test_one_file_gives_a_form_with_scores(tmp_path):
    step = own(tmp_path, SLEEP.replace("\n", "\r\n"), encoding="utf-8-sig")
    _, entries = fill_in(step, lambda item: ANSWERS[item.name.removeprefix("sleep_")])
    assert step.person_row(entries) | {"sleep_wording": ""} == {
        "sleep_1": 3, "sleep_2": 1, "sleep_attention1": 1, "sleep_3": 1, "sleep_room": "Alone",
        "sleep_rested": 70, "sleep_hours": 7.5, "sleep_dream": "Flying",
        "sleep": 3 + 2 + 1, "sleep_night": 3 + 2, "sleep_wording": "", "sleep_flags": None,
    }  # fmt: skip
    assert [column.name for column in step.person_columns() if column.free_text] == ["sleep_dream"]
    assert "Flying" not in str(list(step.rows(entries)))
    assert step.problems() == []


def test_the_same_file_scores_outside_data(tmp_path):
    own(tmp_path, SLEEP)
    answers = pd.DataFrame({"participant": ["a"], "sleep_1": [3], "sleep_2": [1], "sleep_3": [1]})
    scores = score_file(answers, own=[tmp_path / "questionnaires" / "sleep.toml"]).scores
    assert scores.iloc[0].to_dict() == {"participant": "a", "sleep": 6, "sleep_night": 5}


def test_items_with_unlike_ranges_are_not_prorated(tmp_path):
    items = ", ".join(['{text = "?"}'] * 5 + ['{text = "?", options = ["a", "b", "c"]}'])
    step = own(tmp_path, f'title = "T"\noptions = ["a", "b"]\nitems = [{items}]')
    assert (
        step.person_row(fill_in(step, lambda item: None if item.name == "sleep_6" else 2)[1])["sleep"] is None
    )


def test_the_manuals_example_works(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "questionnaires.md").read_text(encoding="utf-8")
    step = own(tmp_path, re.search(r"```toml\n(title = .*?)```", manual, re.DOTALL)[1])
    assert {"sleep", "sleep_night", "sleep_hours"} <= {column.name for column in step.person_columns()}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("reversed = true", "reverse = true", "item 2: reverse is not a setting. Did you mean reversed"),
        ('expect = "Often"', 'expect = "often"', "item 3 expects “often”"),
        ('name = "room"', 'name = "night"', "the name night is taken"),
        ('name = "room"', "reversed = true", "item 5: a choice item takes no reversed"),
        ('name = "rested"', "reversed = true", "item 6 is reversed but counts toward no score"),
        ("max = 24", "max = -1", "item 7: `min` must be below `max`"),
        ('"Sometimes", "Often"', '"Often", "Often"', "same option twice"),
        ('options = ["Never", "Sometimes", "Often", "Always"]', "", "item 1 needs options"),
        ("max = 24", "first_value = 0", "item 7: first_value is not a setting.*above the first"),
        ('"Your sleep"', "“Your sleep”", "line 2"),
    ],
)
def test_slips_are_refused(tmp_path, old, new, message):
    with pytest.raises(WaryError, match=message):
        own(tmp_path, SLEEP.replace(old, new))


@pytest.mark.parametrize("name", ["compulsivity", "lsas_fear", "My Scale"])
def test_a_files_name_must_suit_its_columns(tmp_path, name):
    with pytest.raises(WaryError, match="name"):
        own(tmp_path, SLEEP, name)


def test_an_unknown_instrument_lists_the_known_ones(tmp_path):
    own(tmp_path, SLEEP)
    with pytest.raises(WaryError, match=r"sticsa_trait, .*, sleep"):
        questionnaire(tmp_path, "../study")


def test_the_codebook_describes_ones_own_items_unless_they_are_licensed(tmp_path):
    columns = {column.name: column for column in own(tmp_path, SLEEP).person_columns()}
    assert columns["sleep_1"].meaning == "Your sleep: item 1. I lay awake."
    assert columns["sleep_1"].coding == "0 = Never | 1 = Sometimes | 2 = Often | 3 = Always"
    assert columns["sleep_rested"].coding == "0 (Exhausted) to 100 (Fresh)"
    described = " ".join(
        c.meaning + c.coding for c in own(tmp_path, f"licensed = true{SLEEP}").person_columns()
    )
    assert not [words for words in ("awake", "Sometimes", "Exhausted") if words in described]


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("I lay awake.", "I snored.", {"1", "", "night"}),
        ("first_value = 0", "first_value = 1", {"1", "2", "3", "", "night"}),
        ("reversed = true", "", {"", "night"}),
        ('["Alone", "=Shared"]', '["=Shared", "Alone"]', {"room"}),
        ('units = "hours"', 'units = "minutes"', {"hours"}),
        ('expect = "Often"', 'expect = "Never"', {"attention1"}),
        ('title = "Your sleep"', 'title = "Sleep"', set()),
    ],
)
def test_an_edit_gives_a_new_identity_to_the_columns_that_it_changes(tmp_path, old, new, changed):
    before, after = (own(tmp_path, text).person_columns() for text in (SLEEP, SLEEP.replace(old, new)))
    differing = {a.name for a, b in zip(before, after, strict=True) if a.identity != b.identity}
    assert differing == {f"sleep_{name}".rstrip("_") for name in changed}


def test_a_studys_own_phq9_is_still_used(tmp_path):
    step = own(tmp_path, SLEEP, "phq9")
    assert (step.title(), step.problems()) == ("Your sleep", [])
    answers = pd.DataFrame({"participant": ["a"], "phq9_1": [3], "phq9_2": [1], "phq9_3": [1]})
    assert score_file(answers, own=[tmp_path / "questionnaires" / "phq9.toml"]).scores["phq9"][0] == 6


@pytest.mark.parametrize(("key", "count"), [("", 0), ("instructed = true", 1)])
def test_ones_own_attention_item_can_lead_to_rejection_only_if_it_is_instructed(tmp_path, key, count):
    step = own(tmp_path, SLEEP.replace('expect = "Often"', f'expect = "Often"\n{key}'))
    assert step.rejectable_checks(fill_in(step, lambda item: 1 if item.options else None)[1]) == count
