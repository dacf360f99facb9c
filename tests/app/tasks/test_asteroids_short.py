from pathlib import Path

import pytest
from pydantic import ValidationError

from app.errors import WaryError
from app.steps import Rejected
from app.tasks.asteroids.game import Game, GameSettings
from app.tasks.asteroids.short import FORMS, short_schedule
from tests.app.tasks.test_asteroids import BOTTOM, TOP, fly, table


def short(**settings):
    settings = GameSettings(design="short", **settings)
    return Game(settings, Game.load_materials(settings, Path()), seed=1)


def test_the_forms_differ_and_take_equally_long():
    steps = [short(form=form) for form in range(1, FORMS + 1)]
    assert len({str(step.schedule.top_safe) for step in steps}) == FORMS
    assert len({step.minutes() for step in steps}) == 1
    assert {step.schedule.trials for step in steps} == {180}
    assert short().schedule == steps[0].schedule


@pytest.mark.parametrize("form", range(1, FORMS + 1))
def test_whoever_finds_every_hole_earns_the_whole_bonus(form):
    step = short(form=form, max_bonus=2)
    state, _ = fly(step, [BOTTOM if hole is None else TOP for hole in step.schedule.top])
    assert step.bonus(state) == 2


def test_a_rating_is_exported_with_the_belt_that_followed_it():
    asked = short_schedule().rated[0]
    step = short(trials=asked + 1)
    rows = table(step, fly(step, [TOP] * step.belts, {asked: {"rating": -2, "rating_ms": 900}})[1])
    rated = [row for row in rows if row["side_rating"] is not None]
    assert [(row["trial"], row["side_rating"], row["side_rating_ms"]) for row in rated] == [(asked, -2, 900)]


def test_a_rating_that_was_not_asked_or_is_off_the_scale_is_refused():
    with pytest.raises(Rejected):
        fly(short(), [TOP], {0: {"rating": 1}})
    with pytest.raises(ValidationError):
        fly(short(), [TOP], {0: {"rating": 4}})


def test_the_instructions_tell_the_short_rules():
    briefing = short().briefing()
    text = " ".join([*briefing.pages, *(question.hint for question in briefing.questions)])
    assert all(fact in text for fact in ("**4%**", "no gap at all", "below 10%", "about 14 minutes"))
    assert "Each belt has" not in text


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"form": 2}, "is only for the short design"),
        ({"design": "short", "form": 5}, "less than or equal to 4"),
        ({"design": "short", "schedule_seed": 2}, "Set `form`"),
        ({"design": "short", "schedule": "belts.json"}, "Set `form`"),
        ({"design": "short", "trials": 269}, "has 180 trials"),
    ],
)
def test_settings_of_the_other_design_are_refused(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        GameSettings(**settings)


def test_a_schedule_file_outside_the_study_is_refused(tmp_path):
    with pytest.raises(WaryError, match="inside the study folder"):
        Game.load_materials(GameSettings(schedule="../belts.json"), tmp_path)
