"""From the link to the first step, and the ways out before it."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from sqlalchemy import func, select

from app.db.tables import Identity, Run, db
from tests.browser import walk
from tests.studies import finish, join, prolific


def stored(app):
    with app.app_context():
        return sum(db.session.scalar(select(func.count()).select_from(table)) for table in (Run, Identity))


def assert_accessible(page):
    violations = Axe().run(page).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []


def test_the_device_check_waits_for_a_large_window_and_a_keyboard(make_study, serve, new_page):
    app = make_study()
    page = new_page(viewport={"width": 400, "height": 700})
    page.goto(serve(app) + "?PROLIFIC_PID=abc&SESSION_ID=s")
    onward = page.get_by_role("button", name="Continue")
    page.keyboard.press("ArrowUp")
    expect(onward).to_be_disabled()
    assert_accessible(page)
    page.set_viewport_size({"width": 1200, "height": 700})
    expect(onward).to_be_enabled()
    walk.press(page, "I can't use this device")
    expect(page.locator("#completion-code")).to_have_text("DEV1CE")
    assert stored(app) == 0


def test_declining_consent_stores_nothing_and_sets_no_cookie(make_study, serve, page):
    app = make_study()
    page.goto(serve(app) + "?PROLIFIC_PID=abc&SESSION_ID=s")
    walk.pass_device_check(page)
    assert_accessible(page)
    walk.press(page, "I agree")
    expect(page.get_by_role("checkbox").first).to_be_focused()
    walk.press(page, "I do not agree")
    link = page.get_by_role("link", name="Return to Prolific")
    expect(link).to_have_attribute("href", "https://app.prolific.com/submissions/complete?cc=N0")
    assert stored(app) == 0
    assert [cookie for cookie in page.context.cookies() if "run" in cookie["name"]] == []


def test_pages_load_nothing_from_elsewhere(make_study, serve, page):
    url = serve(make_study())
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    walk.enter(page, url, prolific())
    walk.briefing_of(page)
    assert_accessible(page)
    assert len(requested) > 5
    assert all(address.startswith(url) for address in requested)


def test_a_wrong_address_shows_the_way_on(make_study, serve, page):
    url = serve(make_study())
    for path in ("nowhere", "consent"):
        page.goto(url + path)
        walk.press(page, "enter your resume code")
        expect(page.get_by_label("Resume code")).to_be_visible()
    page.goto(url + "console/nowhere")
    assert_accessible(page)
    walk.press(page, "Go to the console")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_resume_code_carries_a_run_to_another_browser(make_study, serve, new_page):
    url = serve(make_study())
    code = walk.enter(first := new_page(), url, prolific())
    second = new_page()
    second.goto(url + "?PROLIFIC_PID=person1")
    expect(second.get_by_text("lab@example.org")).to_be_visible()
    second.get_by_label("Resume code").fill(code.lower().replace("-", " "))
    walk.press(second, "Carry on")
    walk.briefing_of(second)
    assert second.url == first.url


def test_the_debrief_leads_to_the_code_and_back_to_prolific(make_study, serve, page):
    app = make_study()
    finish(app, join(app, prolific()))
    page.goto(serve(app) + "?PROLIFIC_PID=person1&SESSION_ID=session1")
    walk.press(page, "Continue")
    assert_accessible(page)
    assert walk.completion_code(page) == "C0MPLETE"
    refresh = page.locator("meta[http-equiv=refresh]").get_attribute("content")
    assert refresh.endswith("url=https://app.prolific.com/submissions/complete?cc=C0MPLETE")
