"""With no file touched: from `wary serve` on an empty folder to a live study of two visits."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from app.study.loading import load_protocol
from tests.browser.walk import agree, press
from tests.researcher import PASSWORD
from tests.servers import Served

PATIENCE = {"timeout": 60_000}


def fill(page, **by_label):
    page.wait_for_load_state()
    for label, text in by_label.items():
        page.get_by_label(re.compile(f"^{label.replace('_', ' ')}")).fill(text)


def save(page):
    page.get_by_role("button", name="Save to the draft").dblclick()
    page.get_by_text("Saved in the draft.").first.wait_for()


def assert_accessible(page):
    found = Axe().run(page, options={"iframes": False})  # the preview's frame runs no scripts
    assert not found.violations_count, found.generate_report()


def take_part(page):
    agree(page)
    for question in ("I lay awake.", "I woke up rested."):
        page.get_by_role("group", name=question).get_by_label("Often").check()
    press(page, "Continue")
    press(page, "Finish the study")


def test_from_an_empty_folder_to_a_live_study_of_two_visits(tmp_path, new_page):
    with Served(tmp_path / "new") as server:
        page = new_page()
        warnings = []
        page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
        page.goto(re.search(r"Console: +(\S+)", server.output)[1])
        fill(page, New_password=PASSWORD, The_same_again=PASSWORD)
        press(page, "Set the password")
        press(page, "A blank study")
        press(page, "Edit title and consent")
        fill(page, Title="Sleep and worry", Contact="lab@example.org")
        save(page)
        press(page, "Edit recruiting and pay")
        page.get_by_label("Prolific").uncheck()
        page.get_by_label("Plain link").check()
        fill(page, Fixed_payment="1,50")
        save(page)
        press(page, "Consent page")
        fill(page, Text="# {title}\n\nThis takes **{minutes} min**.")
        expect(page.frame_locator("#preview").locator("h1")).to_have_text("Sleep and worry", **PATIENCE)
        expect(page.frame_locator("#preview").locator("strong")).to_have_text("1 min", **PATIENCE)
        save(page)

        press(page, "Add a step")
        fill(page, Title_of_the_new_questionnaire="Sleep")
        press(page, "Write the questionnaire")
        fill(page, New_questions="I woke up rested.\nI lay awake.")
        press(page, "Add them")
        expect(page.get_by_role("group", name="Question 1")).to_contain_text("needs options", **PATIENCE)
        fill(page, Shared_options="Never\nSometimes\nOften")
        page.reload()
        assert warnings == ["beforeunload"]
        page.get_by_text("what you had typed and not yet saved").wait_for()
        page.get_by_role("button", name="Move question 2 up").dblclick()
        first = page.frame_locator("#preview").locator(".item").first
        expect(first).to_contain_text(re.compile("I lay awake.*Often", re.DOTALL), **PATIENCE)
        assert_accessible(page)
        save(page)
        press(page, "Remove demographics")
        page.get_by_text("Removed the step demographics").wait_for()
        press(page, "Repeat the last visit")
        fill(page, Name="Not a name")
        press(page, "Save to the draft")
        page.get_by_text("the name must be put right").wait_for()
        page.wait_for_load_state()
        press(page, "Back to the outline")
        page.get_by_text("You left something unsaved").wait_for()
        page.go_back()
        page.get_by_text("what you had typed and not yet saved").wait_for()
        fill(page, Name="later", Invite_only_if="sleep.total > 9")
        page.get_by_text("sleep.total is never above 9").wait_for()
        fill(page, Invite_only_if="sleep.total > 4")
        save(page)
        page.wait_for_load_state()
        assert page.locator("#unsaved").is_hidden()
        assert warnings == ["beforeunload"]  # never on saving, or on following a link

        press(page, "Review and publish")
        expect(page.locator("main")).to_contain_text("The visit later", **PATIENCE)
        page.get_by_role("button", name="Publish").dblclick()
        page.get_by_text("Nothing is waiting to be published").wait_for()
        press(page, "Launch")
        press(page, "Go live")
        page.get_by_text("The study is now live").wait_for()

        person = new_page()
        person.goto(server.url)
        take_part(person)
        person.locator("#personal-link").click()
        take_part(person)
        press(page, "Participants")
        expect(page.get_by_role("row").filter(has_text="Complete")).to_have_count(2, **PATIENCE)
        expect(page.get_by_role("row").filter(has_text="later")).to_have_count(1)
    study = load_protocol(tmp_path / "new")
    assert [(one.visit.name, one.step_names, one.details.pay.reward) for one in study.visits] == [
        ("1", {"sleep"}, 1.5),
        ("later", {"sleep"}, 1.5),
    ]
