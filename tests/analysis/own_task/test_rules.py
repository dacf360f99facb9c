"""A rule's likelihood, latents and simulation against sums done by hand, and mistakes in its file."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from analysis.fitting import load_trials
from analysis.own_task import Category, Number, YesNo
from analysis.own_task.finding import find_family
from analysis.recovery import simulate
from app.errors import WaryError
from app.study.scaffold import EXAMPLES
from tests.players import gonogo

EXAMPLE = EXAMPLES / "gonogo/models/gonogo.py"
PAGE = Path(__file__).parents[3] / "docs/own-task-model.md"

BANDIT = """
import jax.numpy as jnp
from analysis.own_task import Category, Number, Parameter, Rule, Task, YesNo

def step(p, memory, trial):
    side = trial.choice("key", weights=p["heat"] * memory["worth"])
    error = trial["won"] - memory["worth"][side.place]
    trial.rating("mood", mean=50 + 40 * error, sd=20)
    trial.note("error", error)
    return {"worth": memory["worth"] + 0.5 * error * side.flags}

HEAT = Parameter("heat", "", typical=4)
TASK = Task(
    rows={},
    responses={"key": Category(["f", "j", "none"]), "mood": Number(0, 100)},
    feedback={"won": YesNo(drawn=lambda trial, chance: chance < jnp.where(trial["key"] == "j", 0.9, 0.2))},
    schedule=lambda rng: [{}] * 50,
    models=[Rule("q", "", step=step, memory={"worth": [0, 0, 0]}, parameters=[HEAT])],
)
"""


def written(folder, text, name="gonogo.py"):
    (folder / name).write_text(text, "utf-8")
    return folder / name


def test_the_example_gives_each_trial_the_chance_that_the_textbook_model_does():
    rng = np.random.default_rng(0)
    people = gonogo.draw(2, rng)
    played = gonogo.play(people, rng, sets=2)
    trials = load_trials(played.sample(frac=1, random_state=0), EXAMPLE)
    model, own = trials.model(), played[played.participant == "p1"]
    values, data = people.loc["p1"].to_dict(), trials.people(model)["p1"]
    expected = stats.bernoulli.logpmf(own.went, own.chance)
    assert model.log_likelihood(values, data) == pytest.approx(expected, abs=1e-4)
    assert model.total(values, data).sum() == pytest.approx(expected.sum(), abs=1e-3)
    assert model.derived(values, data)["predicted_went"] == pytest.approx(own.chance.to_numpy(), abs=1e-5)


def test_choices_and_ratings_with_a_missed_choice_a_skipped_rating_and_one_at_the_end_of_its_scale(tmp_path):
    table = "participant,trial,key,won,mood\na,1,J,TRUE,\na,2,,,\na,3,none,0,0\na,4,j,1,60\n"
    trials = load_trials(written(tmp_path, table, "trials.csv"), written(tmp_path, BANDIT, "bandit.py"))
    model = trials.model()
    data, later = trials.people(model)["a"], special.log_softmax([0, 1, 0])
    expected = [
        np.log(1 / 3),
        0,
        later[2] + stats.norm.logcdf(0, 50, 20),
        later[1] + stats.norm.logpdf(60, 70, 20),
    ]
    assert model.log_likelihood({"heat": 2.0}, data) == pytest.approx(expected, abs=1e-4)
    assert data["observed"].tolist() == [True, False, True, True]
    assert model.derived({"heat": 2.0}, data)["worth_1"].tolist() == [0, 0.5, 0.5, 0.5]
    assert "learns nothing from 1 of the 4 trials" in trials.notes[-1]


@pytest.mark.parametrize(
    ("moods", "said"),
    [
        ([50, None, 60, None], []),
        ([50, 60, None, None], ["mood is empty on every trial of 1 person, who"]),
        ([None] * 4, ["The model predicts mood, which is empty on every trial."]),
    ],
)
def test_a_response_that_was_never_given_is_pointed_out(tmp_path, moods, said):
    table = pd.DataFrame({"participant": list("aabb"), "key": "f", "won": 1, "mood": moods})
    notes = [note for note in load_trials(table, written(tmp_path, BANDIT, "a.py")).notes if "mood" in note]
    assert all(note.startswith(start) for note, start in zip(notes, said, strict=True))


@pytest.mark.parametrize("also", [{}, {"trial": [20, 10]}])
def test_a_model_may_read_a_column_called_trial_number(tmp_path, also):
    model = written(
        tmp_path, BANDIT.replace("rows={},", 'rows={}, given={"trial_number": Number()},'), "a.py"
    )
    table = pd.DataFrame({"trial_number": [8, 7], "key": "f", "won": 1, "mood": 50} | also)
    trials = load_trials(table, model)
    assert trials.family.latents(trials.frame, SimpleNamespace(latents={})).trial_number.tolist() == [7, 8]


@pytest.mark.parametrize(
    ("kind", "predicted"),
    [("", ["left"]), ("yes=1, ", []), ("blank=0, ", []), ("filled=True, ", [])],
)
def test_no_summary_is_predicted_from_cells_that_a_simulation_writes_otherwise(tmp_path, kind, predicted):
    written(tmp_path, "rows = {}\n[summaries.left]\nrate = { won = 0 }", "a.toml")
    model = written(tmp_path, BANDIT.replace("YesNo(", f"YesNo({kind}"), "a.py")
    assert find_family(model).predicted == predicted


def test_simulated_people_get_the_feedback_of_their_own_choices_and_learn_from_it(tmp_path):
    family = find_family(written(tmp_path, BANDIT, "bandit.py"))
    trials, _ = simulate(family, participants=60)
    assert trials.groupby("key").won.mean().to_dict() == pytest.approx(
        {"f": 0.2, "j": 0.9, "none": 0.2}, abs=0.08
    )
    assert (trials.key == "j").groupby(trials.trial > 5).mean().diff().iloc[-1] > 0.2
    assert trials.mood.between(0, 100).all() and (trials.mood == 100).any()
    assert load_trials(trials, family).frame.key.tolist() == trials.key.tolist()
    assert {"key_j", "repeating_key", "mood_after_feedback"} <= {
        one.name for one in family.statistics(trials)
    }


@pytest.mark.parametrize(
    ("kind", "codes"),
    [
        (YesNo(), [1, 0, np.nan]),
        (YesNo(yes=0), [0, 1, 0]),
        (YesNo(filled=True), [1, 1, 0]),
        (Number(blank=-1), [1, 0, -1]),
        (Category([1, "none", 0], blank="none"), [0, 2, 1]),
    ],
)
def test_what_an_empty_cell_means(kind, codes):
    np.testing.assert_equal(kind.codes(pd.Series([1, 0, np.nan])), codes)
    known = np.array(codes, float)[:2]
    np.testing.assert_equal(kind.codes(pd.Series(kind.cells(known))), known)


def test_a_pilot_can_stand_in_for_the_schedule(tmp_path):
    model = written(tmp_path, EXAMPLE.read_text("utf-8").replace("schedule=schedule,", ""))
    rng = np.random.default_rng(0)
    (pilot := gonogo.play(gonogo.draw(1, rng), rng, sets=1)).to_csv(tmp_path / "pilot.csv")
    family = find_family(model)
    with pytest.raises(WaryError, match=r"gonogo\.py: It has no schedule.*--design"):
        simulate(family)
    trials, _ = simulate(family, 3, design=str(tmp_path / "pilot.csv"))
    assert trials.cue.tolist() == 3 * pilot.cue.tolist()
    assert trials.went.tolist() != 3 * pilot.went.tolist()


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('p["go_bias"] +', 'p["gobias"] +', r"line 15: p has no “gobias”. Did you mean go_bias\?\n +urge = "),
        ('p["go_bias"] +', "p.go_bias +", r'Write p\["go_bias"\]'),
        (' + p["go_bias"]', "", r'never uses p\["go_bias"\]'),
        ("went * rate", "(rate if went else 0)", "line 19: .*jnp.where"),
        ("log_odds=urge", "log_odds=float(urge)", "the math module"),
        (
            "log_odds=urge",
            'log_odds=urge + trial["outcome"]',
            "outcome is feedback, so the person did not know",
        ),
        ("log_odds=urge", 'log_odds=trial["went"]', "went is read before it is predicted"),
        ("log_odds=urge", 'log_odds=urge * trial["cue"]', "A Category is not a number"),
        ("log_odds=urge", 'log_odds=urge * (trial["cue"] == "gowin")', "“gowin” is not one of go_win"),
        ("log_odds=urge", "log_odds=jnp.ones(2) * urge", "log_odds must be one number, but it has 2"),
        ('"went": YesNo()', '"went": Number()', "predict it with trial.rating"),
        ('"went": YesNo()', '"went": YesNo', "with its brackets"),
        ('"nogo": memory', '"no_go": memory', r"not in its memory. Did you mean nogo\?"),
        ("    return {\n", "    _ = {\n", "must end with what was learnt"),
        ("chance < jnp", '__import__("random").random() < jnp', "does not do the same thing twice"),
        ("typical=0.2", "typical=2", "line 45: Parameter learning_rate: the typical value"),
        ("step=learn,", "step=learn", "line 41: Python can't read this"),
        ("import jax.numpy as jnp", "", "line 29: .*'jnp' is not defined. Check its spelling"),
        ('"went": YesNo()', '"went": YesNo(yes=" ")', "reads as an empty cell.*filled=True"),
        ("TASK =", "task =", "must set TASK"),
    ],
)
def test_a_mistake_in_the_file_says_where_it_is_and_what_to_do(tmp_path, right, wrong, message):
    with pytest.raises(WaryError, match=rf"^gonogo\.py.*{message}"):
        find_family(written(tmp_path, EXAMPLE.read_text("utf-8").replace(right, wrong, 1)))


def test_a_rule_that_gives_no_number_is_stopped_at_its_first_such_trial(tmp_path):
    model = written(tmp_path, EXAMPLE.read_text("utf-8").replace("log_odds=urge", "chance=urge"))
    rows = {"participant": "a", "phase": "choice", "cue": "go_win", "went": 1, "outcome": [1, 1]}
    trials = load_trials(pd.DataFrame(rows), model)
    with pytest.raises(WaryError, match=r"no number on trial 2 of participant a.*chances outside 0 to 1"):
        trials.people(trials.model())


def test_the_manual_shows_the_example_as_it_is():
    page = PAGE.read_text("utf-8")
    for kind, file in (("python", EXAMPLE), ("toml", EXAMPLE.with_suffix(".toml"))):
        assert re.search(rf"```{kind}\n(.*?)```", page, re.DOTALL)[1] in file.read_text("utf-8")
