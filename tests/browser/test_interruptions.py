"""What befalls a page in the wild: lost connections, gateways, second tabs, other people, blocked storage."""

import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from werkzeug import Request, Response

from app.simulation.visitor import Visitor
from app.tasks.asteroids.schedule import MAX_TRIALS
from tests.browser import choices, walk
from tests.browser.pilot import PROMPT, TRIAL, Pilot, fly_through
from tests.studies import exported, in_process_client, prolific, step_records

SHORT_GAME = {"kind": "asteroids", "trials": 6}
BART = {"kind": "bart", "balloons": 2}
RECORDS = "**/api/records"
NO_STORAGE = """for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(window, name, { get() { throw new DOMException("Blocked", "SecurityError"); } });
}"""


class Line:
    """One computer's connection. Chromium's own offline mode lets a retry slip out as a page closes."""

    def __init__(self, app):
        self.app, self.cut = app, False

    def __call__(self, environ, start_response):
        return (Response(status=503) if self.cut else self.app)(environ, start_response)


def link_of(page):
    return json.loads(page.locator("#page").text_content())["link"]


def outbox_of(page):
    return json.loads(page.evaluate("key => localStorage.getItem(key)", link_of(page)["outbox"]) or "[]")


def begin_game(page, url):
    walk.enter(page, url, prolific())
    walk.skip_briefing(page)
    pilot = Pilot(page, hz=10)
    pilot.start()
    return pilot


def reload_with_backlog(app, page, spoil=lambda records: None):
    """As if the whole step had been played offline."""
    walk.briefing_of(page)
    link, visitor = link_of(page), Visitor(in_process_client(app))
    visitor.link, visitor.key = link, page.url.rpartition("/")[2]
    records = step_records(app, visitor)
    spoil(records)
    page.evaluate("([key, text]) => localStorage.setItem(key, text)", [link["outbox"], json.dumps(records)])
    page.reload()


def bank_both(page):
    choices.choose(page, "bank", "bank", "continue")
    return walk.completion_code(page)


def test_trials_played_offline_outlive_the_tab_and_leave_no_gap(make_study, serve, page, tmp_path):
    pilot = begin_game(page, serve(app := make_study([SHORT_GAME])))
    pilot.wait(TRIAL)
    expect(page.locator("#progress")).not_to_have_js_property("value", 0, timeout=30_000)
    page.context.set_offline(True)
    pilot.move(-150)
    pilot.wait(3 * TRIAL)
    expect(page.locator("#saving")).to_contain_text("your work is kept")
    unsent, address, context = outbox_of(page), page.url, page.context
    assert [record["data"]["belt"] for record in unsent] == [1, 2, 3]
    page.close()

    context.set_offline(False)
    (page := context.new_page()).route(RECORDS, lambda route: route.abort())
    page.goto(address)
    expect(page.locator("#waiting")).to_be_visible(timeout=30_000)
    page.reload()
    page.unroute(RECORDS)
    fly_through(page)
    assert walk.completion_code(page) == "C0MPLETE"
    tables = exported(app, tmp_path / "export")
    assert [row["trial"] for row in tables["task-asteroids"] if row["score"]] == list("123456")
    trace = [row for row in tables["task-asteroids_description-trace"] if row["trial"] in "123"]
    played = [1 - y / 600 for record in unsent for y in record["data"]["trace"]]
    assert [float(row["ship_position"]) for row in trace] == pytest.approx(played, abs=1e-4)


@pytest.mark.parametrize("flown_on_b", [0, 1])
def test_offline_trials_count_unless_another_computer_has_overtaken_them(
    either_database, make_study, serve, new_page, tmp_path, flown_on_b
):
    app = make_study([SHORT_GAME])
    pilot = begin_game(a := new_page(), serve(line_of_a := Line(app)))
    pilot.wait(TRIAL)
    expect(a.locator("#progress")).not_to_have_js_property("value", 0, timeout=30_000)
    line_of_a.cut = True
    pilot.wait(3 * TRIAL)
    assert len(outbox_of(a)) == 3
    address, computer_a = a.url, a.context
    a.close()

    (b := new_page()).goto(f"{serve(app)}?{urlencode(prolific())}")
    walk.press(b, "Continue")
    (pilot := Pilot(b, hz=10)).start()
    if flown_on_b:
        with b.expect_response(RECORDS):
            pilot.wait(TRIAL)
    b.close()

    line_of_a.cut = False
    (a := computer_a.new_page()).goto(address)
    expect(a.get_by_text("Welcome back")).to_be_visible()
    assert not outbox_of(a)
    trials = [row["trial"] for row in exported(app, tmp_path / "export")["task-asteroids"]]
    assert trials == list("1" if flown_on_b else "123")


@pytest.mark.parametrize(("limit", "trials"), [(10**6, MAX_TRIALS), (4000, 60)])
def test_a_long_backlog_drains_through_a_gateways_limit(make_study, serve, page, tmp_path, limit, trials):
    app, sizes = make_study([{"kind": "asteroids", "trials": trials}]), []

    @Request.application
    def gateway(request):
        sizes.append(request.content_length or 0)
        return Response("<h1>Too large</h1>", 413) if sizes[-1] > limit else app

    walk.enter(page, serve(gateway), prolific())
    reload_with_backlog(app, page)
    assert walk.completion_code(page) == "C0MPLETE"
    assert max(sizes) < 50_000
    rows = exported(app, tmp_path / "export")["task-asteroids"]
    assert sum(bool(row["position"]) for row in rows) == trials


def test_bad_records_do_not_hold_up_those_behind_them(make_study, serve, page, tmp_path):
    def spoil(records):
        records[3]["data"]["trace"] = "ü" * 300_000
        records[5]["data"]["score"] = None

    walk.enter(page, serve(app := make_study([SHORT_GAME])), prolific())
    reload_with_backlog(app, page, spoil)
    assert walk.completion_code(page) == "C0MPLETE"
    rows = exported(app, tmp_path / "export")["task-asteroids"]
    assert [row["trial"] for row in rows if row["position"]] == list("1356")


def test_a_failing_last_save_says_so_gives_a_contact_and_is_retried(make_study, serve, page, tmp_path):
    choices.enter(page, serve(app := make_study([BART])))
    choices.choose(page, "bank")
    choices.offered(page)
    answers = [
        {"status": 502, "body": "Bad gateway"},
        {"status": 200, "body": "<h1>Sign in to the hotel's network</h1>"},
        {"status": 403, "json": {"error": {"code": "firewall"}}},
    ]

    def fail(route):
        route.fulfill(**answers.pop() if answers else {"status": 503, "body": ""})

    page.route(RECORDS, fail)
    choices.choose(page, "bank")
    expect(page.locator("#waiting")).to_be_visible(timeout=30_000)
    expect(page.locator("#waiting")).to_contain_text("lab@example.org")
    assert not answers and len(outbox_of(page)) == 1
    assert "C0MPLETE" not in page.context.request.get(f"{page.url}/finish").text()
    page.unroute(RECORDS)
    choices.choose(page, "continue")
    assert walk.completion_code(page) == "C0MPLETE"
    assert len(exported(app, tmp_path / "export")["task-bart"]) == 2


def test_a_short_outage_goes_unmentioned(make_study, serve, page):
    pilot, notices = begin_game(page, serve(make_study([SHORT_GAME]))), []

    def refuse(route):
        notices.append(page.locator("#saving").text_content())
        route.abort()

    page.route(RECORDS, refuse, times=3)
    pilot.wait(TRIAL)
    expect(page.locator("#progress")).not_to_have_js_property("value", 0, timeout=30_000)
    assert notices == ["", "", ""]


@pytest.mark.parametrize("by_key", [True, False], ids=["key", "pointer"])
def test_help_pauses_the_game_and_folds_away_when_it_goes_on(make_study, serve, page, by_key):
    pilot = begin_game(page, serve(make_study([SHORT_GAME])))
    pilot.wait(60)
    page.get_by_text("Help", exact=True).click()
    expect(page.locator(PROMPT).get_by_text("Paused")).to_be_visible()
    page.get_by_text("your resume code is").click()
    expect(page.locator(".help")).to_have_attribute("open", "")
    if by_key:
        page.keyboard.press("Space")
    else:
        walk.press(page, "Continue")
    expect(page.locator(PROMPT)).to_have_count(0)
    expect(page.get_by_text("your resume code is")).to_be_hidden()


def test_arriving_and_returning_by_a_redirect_from_another_site(make_study, serve, page):
    link = f"{serve(make_study([BART]))}?{urlencode(prolific())}"

    @Request.application
    def recruiter(request):
        if request.path == "/go":
            return Response(status=302, headers={"Location": link})
        return Response('<a href="/go">Open the study</a>', mimetype="text/html")

    elsewhere = serve(recruiter).replace("127.0.0.1", "localhost")
    page.goto(elsewhere)
    walk.press(page, "Open the study")
    walk.agree(page)
    walk.briefing_of(page)
    address = page.url
    page.context.clear_cookies()
    page.goto(elsewhere)
    walk.press(page, "Open the study")
    walk.press(page, "Continue")
    walk.briefing_of(page)
    assert page.url == address


def test_a_run_works_with_storage_blocked(make_study, serve, page, tmp_path):
    page.add_init_script(NO_STORAGE)
    begin_game(page, serve(app := make_study([SHORT_GAME]))).finish()
    assert walk.completion_code(page) == "C0MPLETE"
    assert len(exported(app, tmp_path / "export")["task-asteroids"]) == 6


def test_blocked_cookies_are_explained_before_and_after_consent(make_study, serve, new_page):
    url = serve(make_study([BART]))
    blocked = new_page()
    blocked.add_init_script("Object.defineProperty(document, 'cookie', { get: () => '', set() {} })")
    blocked.goto(url)
    expect(blocked.locator("#check-browser")).to_have_class("passed")
    expect(blocked.get_by_text("Please allow cookies")).to_be_visible()
    expect(blocked.get_by_role("button", name="Continue")).to_be_disabled()

    walk.enter(page := new_page(), url, prolific())
    walk.briefing_of(page)
    page.context.clear_cookies()
    page.reload()
    expect(page.get_by_text("cookies may be blocked")).to_be_visible()
    expect(page.get_by_label("Resume code")).to_be_visible()


def test_a_second_tab_takes_over_and_the_first_can_take_back(make_study, serve, page, tmp_path):
    choices.enter(page, serve(app := make_study([BART])))
    choices.choose(page, "pump")
    choices.offered(page)
    (second := page.context.new_page()).goto(page.url)
    expect(page.get_by_text("open in another window")).to_be_visible()
    page.keyboard.press("Space")
    choices.choose(second, "bank")
    choices.offered(second)
    walk.press(page, "Continue here instead")
    expect(second.get_by_text("open in another window")).to_be_visible()
    choices.choose(page, "bank", "continue")
    assert walk.completion_code(page) == "C0MPLETE"
    assert [row["pumps"] for row in exported(app, tmp_path / "export")["task-bart"]] == ["1", "0"]


def test_two_people_in_one_browser_never_mix(make_study, serve, page, tmp_path):
    choices.enter(page, url := serve(app := make_study([BART])))
    choices.offered(page)
    walk.enter(second := page.context.new_page(), url, prolific("person2", "session2"))
    walk.skip_briefing(second)
    names = [tab.url.rpartition("/")[2] for tab in (page, second)]
    choices.choose(page, "pump", "bank")
    choices.offered(page)
    assert bank_both(second) == "C0MPLETE"
    rows = exported(app, tmp_path / "export")["task-bart"]
    expected = [(names[0], "1"), (names[1], "0"), (names[1], "0")]
    assert sorted((row["participant"], row["pumps"]) for row in rows) == sorted(expected)


def test_finishing_one_study_leaves_another_on_the_same_host_untouched(make_study, serve, page):
    choices.enter(page, serve(make_study([BART])))
    choices.choose(page, "pump")
    choices.offered(page)
    address, pot = page.url, page.locator(".pot").text_content()
    walk.enter(page, serve(make_study([BART], codes={"completed": "OTHER"}, recruiter="plain")))
    walk.skip_briefing(page)
    assert bank_both(page) == "OTHER"
    page.goto(address)
    expect(page.locator(".pot")).to_have_text(pot)
    assert bank_both(page) == "C0MPLETE"
