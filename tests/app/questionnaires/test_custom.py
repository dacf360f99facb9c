import re
from pathlib import Path

import pandas as pd
import pytest

from app.errors import WaryError
from app.questionnaires.outside import score_file
from tests.questionnaires import SLEEP, fill_in, questionnaire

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


def own(folder, text, name="sleep", encoding="utf-8"):
    (folder / "questionnaires").mkdir(exist_ok=True)
    (folder / "questionnaires" / f"{name}.toml").write_text(text, encoding=encoding)
    return questionnaire(folder, name)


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
        ("max = 24", "max = -1", "item 7: min must be below max"),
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
