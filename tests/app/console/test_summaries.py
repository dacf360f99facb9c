"""A lab's task in the builder: writing its summaries, and removing it."""

import html
import random
import tomllib

import pytest

from app.management.building.rows import rows_in, rows_text
from app.study.scaffold import EXAMPLES
from tests.building import Lab
from tests.own_tasks import OWN, plain_task
from tests.studies import finish, join

EXAMPLE = (EXAMPLES / "gonogo/models/gonogo.toml").read_text("utf-8")
FIRST = "_form.summaries.0."


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("All", {}),
        ("Cue IS go, stop or “a and b”", {"Cue": ["go", "stop", "a and b"]}),
        ("rt>=1,5 and rt ≤ 2000 and went == TRUE", {"rt": {"at_least": 1.5, "at_most": 2000}, "went": True}),
        ("response time is not empty", {"response time": {"not": ""}}),
        ("answer = don't know or '7' or −7", {"answer": ["don't know", "7", -7]}),
    ],
)
def test_a_choice_of_rows_is_read_as_it_was_meant(text, rows):
    assert rows_in(text) == rows


@pytest.mark.parametrize(
    "text",
    [
        *("rt > 150", "rt is above 150", "rt is > 150", "rt is at least fast", "rt is at most 1,500"),
        *("block is 1,2", "cue is a or cue is b", "cue is a and cue is b", "cue is a and b", "cue", "cue is"),
        *('key is " "', 'cue is "open', "and", "is 1", 'cue is {a="b"}'),
    ],
)
def test_a_choice_of_rows_that_could_be_misread_is_refused(text):
    with pytest.raises(ValueError, match=r"^[A-Z]|takes one number"):
        rows_in(text)


def test_any_choice_of_rows_comes_back_from_its_text():
    rng = random.Random(0)
    words = [
        "a",
        "is",
        "not",
        "or",
        "And",
        "all",
        "empty",
        "TRUE",
        "1",
        "1,5",
        "a b",
        "<b>",
        "'",
        '"',
        "é\\",
        "at",
    ]
    for _ in range(300):
        values = rng.sample([*words, "", 1, -2.5, 1e-7, True], 2)
        wanted = rng.choice([values, values[0], {"not": values}, {"at_least": -0.5, "at_most": 1e20}])
        rows = dict.fromkeys(rng.sample(words, 2), wanted)
        assert repr(rows_in(rows_text(rows))) == repr(rows)


def test_summaries_are_checked_against_a_pilot_and_reach_the_folder_when_published(make_study):
    lab = Lab(make_study([OWN], files=plain_task("")))
    finish(lab.app, join(lab.app))
    form = lab.open("/summaries/mine")
    assert 'data-insert="points"' in form.text
    form = form.send({"_form.rows": "all", FIRST + "name": "speed", FIRST + "column": "rts"}, do="add")
    assert "saved no column “rts”. Did you mean rt?" in form.text
    second = {"name": "speed", "kind": "rate", "column": "hidden", "rate": "points > 0", "first": "rt is 300"}
    form = form.send(
        {f"_form.summaries.1.{key}": text for key, text in second.items()} | {FIRST + "column": "rt"}
    )
    assert form.response.status_code == 400
    assert [name.removeprefix("_form.summaries.1.") for name in form.marks] == ["name", "rate", "second"]
    second = {"name": "wins", "rate": "points >= 1", "second": "rt is not 300", "exclude_below": "-0,5"}
    form.send({f"_form.summaries.1.{key}": text for key, text in second.items()})

    assert not (lab.folder / "models").exists()
    assert "The mean of rt" in lab.open("/changes").text
    lab.publish()
    wins = {"rate": {"points": {"at_least": 1}}, "contrast": [{"rt": 300}, {"rt": {"not": 300}}]}
    assert "\ncontrast = [{ rt = 300 }, { rt" in (text := (lab.folder / "models/mine.toml").read_text())
    assert tomllib.loads(text) == {
        "rows": {},
        "summaries": {"speed": {"mean": "rt"}, "wins": wins | {"exclude_below": -0.5}},
    }


def test_only_the_edited_line_of_written_summaries_changes(make_study):
    lab = Lab(make_study([OWN], files=plain_task("") | {"models/mine.toml": EXAMPLE}))
    one, other = lab.open("/summaries/mine"), lab.open("/summaries/mine")
    one.send({"_form.summaries.3.where": "went is 1"})
    other.send({"_form.title": "Shells"})
    lab.publish()
    expected = EXAMPLE.replace(", rt = { at_least = 150 }", "").replace("Go/no-go task", "Shells")
    assert (lab.folder / "models/mine.toml").read_text() == expected


def test_a_removed_task_takes_its_steps_and_leaves_what_was_put_there_by_hand(make_study):
    by_hand = {"tasks/mine/.git/HEAD": "a", "tasks/mine/make.py": "a", "models/mine.toml": EXAMPLE}
    steps = [OWN, {"kind": "demographics"}, OWN | {"name": "again"}]
    files = plain_task("", **{"art/a.txt": "Art"}) | by_hand
    lab = Lab(make_study(steps, files=files, counterbalance=["mine", "demographics"]))
    playing = join(lab.app)
    for _click in range(2):
        page = lab.researcher.post("tasks/mine/remove")
    assert "still score the data" in html.unescape(page.text)
    lab.open().press("undo")
    assert "Nothing is waiting" in lab.open("/changes").text
    lab.researcher.post("tasks/mine/remove")
    lab.publish()
    assert lab.in_force().step_names == {"demographics"}
    assert {name for name in files if (lab.folder / name).exists()} == by_hand.keys()
    finish(lab.app, playing)
    lab.researcher.post("tasks/mine/remove-summaries")
    lab.publish()
    assert not (lab.folder / "models").exists()
