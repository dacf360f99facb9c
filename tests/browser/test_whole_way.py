"""The demo and three more steps, from a Prolific link to the code, under a path prefix, with reloads."""

import json

import pytest
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from app.factory import create_app
from app.study.scaffold import write_study
from tests.browser import choices, walk
from tests.browser.firefox import firefox_page
from tests.browser.full_flight import brief
from tests.browser.pilot import Pilot
from tests.studies import exported, prolific

OTHER_STEPS = """
[[steps]]
kind = "asteroids-control"
trials = 2
[[steps]]
kind = "ratings"
[[steps]]
kind = "demographics"
"""


@pytest.fixture(params=["chromium", "firefox"])
def any_page(request, tmp_path):
    if request.param == "chromium":
        choices.hurry(page := request.getfixturevalue("new_page")(reduced_motion="reduce"))
        yield page
    else:
        with firefox_page(tmp_path / "profile") as page:
            yield page


def reload_part(page, number):
    """Wait for a part of the study, and see that a reload changes nothing that its page is given."""
    page.locator(".position", has_text=f"Part {number} of").wait_for()
    before = json.loads(page.locator("#page").text_content())
    page.reload()
    assert json.loads(page.locator("#page").text_content()) == before


def fill_form(page):
    pages = json.loads(page.locator("#page").text_content())["setup"]["pages"]
    for number in range(1, pages + 1):
        page.locator("form.questions", has_text=f"Page {number} of" if pages > 1 else "").wait_for()
        for item in page.locator("fieldset").all():
            control = item.locator("input, textarea").first
            kind = control.get_attribute("type")
            if kind == "radio":
                item.locator("label").nth(1).click()
            elif kind == "range":
                control.press("End")
            else:
                control.fill("31")
        walk.press(page, "Continue")


def fly(page):
    brief(page)
    pilot = Pilot(page, hz=10)
    pilot.start()
    pilot.move(-150)
    pilot.finish()


def test_the_whole_demo_works_under_a_prefix_and_survives_reloads(any_page, serve, tmp_path):
    write_study(tmp_path / "demo", demo=True)
    with (tmp_path / "demo/study.toml").open("a", encoding="utf-8") as settings:
        settings.write(OTHER_STEPS)
    app, page, strays = create_app(tmp_path / "demo"), any_page, []

    def elsewhere(environ, start_response):
        strays.append(environ["PATH_INFO"])
        return NotFound()(environ, start_response)

    walk.enter(page, serve(DispatcherMiddleware(elsewhere, {"/lab/study1": app})) + "lab/study1/", prolific())
    plays = (fly, choices.play_step, choices.play_step, fill_form, fly, fill_form, fill_form)
    for number, play in enumerate(plays, 1):
        reload_part(page, number)
        play(page)
    assert walk.completion_code(page) == "DEMO-DONE"
    assert not strays

    tables = exported(app, tmp_path / "export", include_pilot=True)
    [person] = tables["description-participants"]
    assert (person["status"], person["age"], person["task_anxiety"]) == ("complete", "31", "100")
    assert {row["option"] for row in tables["description-answers"] if row["wording"] == "stand-in"} == {"2"}
    lengths = [
        len(tables[f"task-{name}"]) for name in ("asteroids", "asteroidscontrol", "bart", "freechoice")
    ]
    assert lengths == [6, 2, 2, 3]
    assert float(tables["task-asteroids"][0]["position"]) == pytest.approx(0.75, abs=0.03)
