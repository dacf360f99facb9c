"""Tables of people, and folders of trials, that must not be misread in silence."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis.fitting import load_trials
from analysis.fitting.values import typed
from app.errors import WaryError
from app.tabular import read_table


def column(*values, delimiter="\t", other="a"):
    lines = [f"participant{delimiter}x", *(f"{other}{delimiter}{value}" for value in values)]
    return read_table("\n".join(lines).encode(), ["x"])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1 250", "950", "32\N{NO-BREAK SPACE}000"], [1250, 950, 32000]),
        (["£950", "£1200.50", ""], [950, 1200.5, np.nan]),
        (["12%", "7,5 %", "NA"], [12, 7.5, np.nan]),
        (["99", "71", "18", "None"], [99, 71, 18, np.nan]),
        (["\uff11\uff0e\uff15", "2"], [1.5, 2]),
        (["-9", "-4", "12"], [-9, -4, 12]),
        (["3", "5", "-99.0"], [3, 5, -99]),
    ],
)
def test_numbers_as_people_write_them(values, expected):
    np.testing.assert_array_equal(typed(column(*values), "x"), expected)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["3", "250", "-99"], "“-99”, which looks like a code"),
        (["30", "45", "999"], "“999”, which looks like a code"),
        (["£950", "$950"], "not a number"),
    ],
)
def test_numbers_that_cannot_be_trusted_are_refused(values, message):
    with pytest.raises(WaryError, match=message):
        typed(column(*values), "x")


def test_none_is_an_answer():
    assert typed(column("None", "SSRI", "NA", ""), "x").isna().tolist() == [False, False, True, True]
    exported = replace(column("None", "1", "2", "N/A", ""), verbatim=True)
    assert typed(exported, "x").isna().tolist() == [False] * 4 + [True]


def test_spellings_of_one_category_are_one():
    assert set(typed(table := column("Male", "male", "Male.", "\uff2dale"), "x")) == {"Male"}
    assert "reads “male” as “Male”, “Male.” as “Male”" in table.notes[0]


def test_the_codes_of_an_spss_category_are_no_quantity():
    table = replace(column("2", "1", ""), labels={"x": {"1": "Male", "2": "Female"}})
    assert typed(table, "x").tolist() == ["Female", "Male", np.nan]


def test_an_export_that_r_has_saved_again_keeps_its_numbers():
    np.testing.assert_array_equal(typed(replace(column("31", "NA"), verbatim=True), "x"), [31, np.nan])


def test_between_semicolons_a_point_may_mark_thousands():
    with pytest.raises(WaryError, match=r"“1\.250”, which could be a decimal or thousands"):
        column("950", "1.250", "32.000", delimiter=";").numbers("x")
    assert column("1.250", delimiter=";", other="0.5").numbers("x").tolist() == [1.25]


def test_an_empty_file_is_named_and_a_person_without_trials_is_counted(tmp_path):
    header = "participant,pumps,burst,trials.thisN\n"
    files = {"a": f"{header}a,3,0,0\n", "b": "", "c": f"{header}c,,,\n"}
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
    trials = load_trials(tmp_path, "bart", max_pumps=32)
    assert trials.excluded == {"c": "no trials of this task"}
    assert trials.unread == {"b.csv": "empty, or only column names"}


def test_samples_at_another_rate_are_refused():
    samples = {"subjectID": "a", "trial": np.arange(480) // 160, "player_y": 9, "hole1_y": 20, "hole2_y": 1}
    with pytest.raises(WaryError, match="about 160 samples a trial"):
        load_trials(pd.DataFrame(samples).assign(trial_type="task"), "asteroids")
