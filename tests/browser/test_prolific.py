"""In Chromium, against the stand-in: draft, publish, 30 people of every fate, pay, close.

The first of each fate takes part in Chromium, and the others by plain requests. WARY_TEST_THOROUGH=1 puts
all there, checks every page's accessibility, and keeps its picture in the test's temporary folder.
"""

import os
import re

from playwright.sync_api import expect

from app.management import account
from app.management.edits import current_protocol
from app.recruiting.links import exit_of
from app.simulation.playing import run_of
from tests.browser.test_console import assert_accessible, find, go
from tests.browser.walk import agree, pass_device_check, press
from tests.prolific.lab import PAY, do_step
from tests.prolific.stand_in import TOKEN
from tests.researcher import PASSWORD, files_holding
from tests.studies import DETAILS, finish, in_process_client, join

THOROUGH = "WARY_TEST_THOROUGH" in os.environ
STEPS = [{"kind": "demographics"}, {"kind": "page", "file": "end.md", "minutes": 3}]
# What each fate is owed, in pence. None is the share of the reward for one step.
FATES = {
    "completes": 900,
    "is held": 900,
    "withdraws": 900,
    "completes and returns": 900,
    "completes and times out": 900,
    "is rejected": 0,
    "drops out": None,
    "submits unfinished": None,
    "is screened out": 25,
    "declines": 0,
}
ENDINGS = {
    "completes and returns": "RETURNED",
    "completes and times out": "TIMED-OUT",
    "drops out": "TIMED-OUT",
}


def take_part(page, link, fate):
    """Returns the code that they take to Prolific, and their resume code."""
    page.goto(link)
    if fate == "declines":
        pass_device_check(page)
        press(page, "I do not agree")
        return page.locator("#completion-code").inner_text(), None
    resume_code = agree(page)
    page.get_by_role("textbox").or_(page.get_by_role("spinbutton")).first.fill(
        "17" if fate == "is screened out" else "30"
    )
    page.get_by_role("radio").first.check()
    press(page, "Continue")
    if fate != "is screened out":
        page.get_by_role("heading", name="Nearly there").first.wait_for()
        if FATES[fate] is None:
            return "NOCODE", resume_code
        press(page, "Continue")
        press(page, "Finish the study")
    return page.locator("#completion-code").inner_text(), resume_code


def take_part_by_requests(app, query, fate):
    if fate == "declines":
        return DETAILS["codes"]["no_consent"], None
    do_step(app, visitor := join(app, query), age=17 if fate == "is screened out" else 30)
    if FATES[fate] is not None:
        finish(app, visitor)
    with app.app_context():
        return exit_of(run := run_of(visitor)).code or "NOCODE", run.resume_code


def test_from_the_draft_to_the_last_payment(
    make_study, stand_in, serve, page, new_page, monkeypatch, tmp_path
):
    def look(name):
        if THOROUGH:
            page.screenshot(path=tmp_path / f"{name}.png", full_page=True)
            assert_accessible(page)

    def send(purpose, button):
        go(page, "Pay")
        page.locator(f"#{purpose}").get_by_role("link", name="Review and send").click()
        look(f"send-{purpose}")
        page.get_by_role("button", name=button).dblclick()
        page.get_by_role("heading", name=re.compile(r"List \d")).wait_for()

    def check_now():
        go(page, "Prolific")
        press(page, "Check now")
        page.get_by_text("Both sides are in step").wait_for()

    monkeypatch.delenv("WARY_PROLIFIC_TOKEN")
    files = {"end.md": "# Nearly there"}
    app = make_study(STEPS, "pilot", files, recruiter="prolific", pay=PAY, quota=30)
    with app.app_context():
        page.goto(account.password_link(serve(app)))
    for label in ("New password", "The same again"):
        page.get_by_label(label).fill(PASSWORD)
    page.get_by_role("button", name="Set the password").dblclick()
    go(page, "Prolific")
    look("token")
    page.get_by_label("API token").fill(TOKEN)
    press(page, "Connect")
    press(page, "The main study")
    look("draft")
    page.get_by_role("button", name="Save the draft").dblclick()
    expect(page.locator("#cost")).to_have_text("£360.00")
    expect(page.locator("#balance")).to_have_text("£100,000.00")
    look("publish")
    page.get_by_role("button", name="Publish for £360.00").dblclick()
    page.get_by_text("published on Prolific, and live here").wait_for()
    [study] = stand_in.studies.values()

    people, theirs = [(fate, stand_in.start(study["id"])) for fate in [*FATES] * 3], new_page()
    for number, (fate, submission) in enumerate(people):
        if THOROUGH or number < len(FATES):
            theirs.context.clear_cookies()
            code, resume_code = take_part(theirs, stand_in.link(submission), fate)
        else:
            code, resume_code = take_part_by_requests(app, stand_in.query(submission), fate)
        if fate in ENDINGS:
            submission["status"] = ENDINGS[fate]
        else:
            stand_in.submit(submission, code)
        if fate == "is rejected":
            submission["status"] = "REJECTED"
        if fate == "withdraws":
            in_process_client(app).post("withdraw", data={"code": resume_code}).raise_for_status()
        if fate == "is held":
            find(page, submission["participant"])
            press(page, "Hold their pay")
            page.get_by_text("Prolific will approve them anyway").wait_for()
    theirs.goto(stand_in.link({"study_id": study["id"], "participant": "invented", "id": "invented"}))
    expect(theirs.get_by_role("heading", level=1)).to_have_text("Prolific does not know this link")
    look("person")
    check_now()
    look("prolific")
    go(page, "Launch")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Close")
    page.get_by_text("On Prolific it is completed").wait_for()

    go(page, "Pay")
    look("pay")
    assert_accessible(page)
    send("approvals", "Approve 6 people")
    stand_in.is_prompt = False
    stand_in.fail("/pay/", "lost")
    send("bonuses", "Pay £27.00")
    page.get_by_text("Sent, with no answer").wait_for()
    look("unknown")
    stand_in.is_prompt = True
    send("returns", "Ask 3 people to return")
    for _, submission in people:
        submission["status"] = "RETURNED" if submission["return_requested"] else submission["status"]
    for fate, submission in people:
        if fate == "is held":
            find(page, submission["participant"])
            press(page, "Release their pay")
    check_now()
    send("approvals", "Approve 3 people")
    send("partial", "Pay £")
    go(page, "Pay")
    page.locator("#by_hand").get_by_role("button", name="Make the list").dblclick()
    by_hand = page.locator("#list").inner_text().split()
    look("by-hand")
    for _, submission in people:
        submission["status"] = "APPROVED" if submission["participant"] in by_hand else submission["status"]
    press(page, "Mark as paid")
    check_now()
    go(page, "Pay")
    expect(page.locator("#totals")).to_contain_text(re.compile(r"Still owed\s*£0.00"))
    look("paid")

    with app.app_context():
        first, second = (plan.minutes for plan in current_protocol()[1].all_plans)
    share = round(900 * first / (first + second))
    assert [stand_in.received()[one["participant"]] for _, one in people] == [
        share if FATES[fate] is None else FATES[fate] for fate, _ in people
    ]
    assert stand_in.count("POST", "/pay/") == 2 and study["status"] == "COMPLETED"
    assert not files_holding(app, TOKEN)
