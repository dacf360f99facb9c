"""What must be in view on a screen of 1024 by 600."""

import pytest
from playwright.sync_api import expect

from tests.browser import walk
from tests.researcher import PASSWORD, completer, signed_in
from tests.studies import finish, join, prolific


@pytest.fixture
def page(new_page):
    return new_page(viewport={"width": 1024, "height": 600})


def test_the_first_form_shows_its_button(make_study, serve, page):
    walk.enter(page, serve(make_study([{"kind": "demographics"}])), prolific())
    expect(page.get_by_role("button", name="Continue")).to_be_in_viewport(ratio=1)


def test_a_long_debrief_says_at_once_that_a_step_is_left(make_study, serve, page):
    app = make_study([{"kind": "demographics"}], files={"debrief.md": "# Debrief" + "\n\nThank you." * 40})
    finish(app, join(app, prolific()))
    page.goto(serve(app) + "?PROLIFIC_PID=person1&SESSION_ID=session1")
    walk.press(page, "Continue")
    expect(page.get_by_text("One step is left")).to_be_in_viewport(ratio=1)


def test_the_console_clips_nothing_and_leads_with_the_resume_code(make_study, serve, page):
    steps = [{"kind": "asteroids-control", "trials": 1, "name": "quick-dodging-again"}]
    app = make_study(steps, pay={"reward": 12})
    finished = completer(app, "finished")
    join(app, prolific())
    signed_in(app)
    page.goto(url := serve(app) + "console/")
    page.get_by_label("Password").fill(PASSWORD)
    walk.press(page, "Sign in")
    page.get_by_role("navigation", name="Console").wait_for()
    for path, boxes in (("", ".tiles > *"), ("participants", ".scroll"), ("launch", ".statuses > *")):
        page.goto(url + path)
        excess = page.locator(boxes).evaluate_all("all => all.map((b) => b.scrollWidth - b.clientWidth)")
        assert set(excess) == {0}, path
    page.goto(f"{url}participants/{finished.pseudonym}")
    expect(page.get_by_role("button", name="Copy the resume code")).to_be_in_viewport(ratio=1)
