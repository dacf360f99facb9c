import re

import httpx
import pytest
from sqlalchemy import select, update
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.routing import AnyConverter, IntegerConverter

from app.db.tables import Account, LogEntry, PasswordAttempt, SignIn, db
from app.factory import create_app
from app.management import account
from tests.researcher import PAID_STEPS, PASSWORD, Researcher, completer, signed_in, wary
from tests.studies import in_process_client, join, prolific

# A route that is not named here must refuse everyone but the researcher.
PUBLIC = {"assets", "entry", "pages", "api", "media", "task_frame", "withdrawal", "health"}
DOORS = {"console.access.sign_in", "console.access.welcome"}


def is_in(researcher):
    return researcher.get().url.path.endswith("/console/")


def guarded_requests(app, pseudonym):
    for rule in app.url_map.iter_rules():
        if rule.endpoint.split(".")[0] in PUBLIC or rule.endpoint in DOORS:
            continue
        values = {
            name: min(kind.items)
            if isinstance(kind, AnyConverter)
            else 1
            if isinstance(kind, IntegerConverter)
            else pseudonym
            for name, kind in rule._converters.items()
        }
        for method in rule.methods - {"OPTIONS"}:
            yield method, rule.build(values)[1]


@pytest.mark.parametrize("who", ["anonymous", "participant", "another study's researcher"])
def test_every_console_and_data_route_refuses_outsiders(make_study, who):
    app = make_study(PAID_STEPS)
    visitor = completer(app, "secret-id")
    signed_in(app).post("pay/bonuses", recruiter="prolific", study_id="study1").raise_for_status()
    outsider = Researcher(app, visitor.client if who == "participant" else None)
    headers = {"Wary-Token": visitor.link["token"]} if who == "participant" else {}
    # Anyone can get a valid CSRF token from the sign-in page, so that must not be what stops them.
    token = re.search(r'name="csrf_token" value="([^"]+)"', outsider.get("sign-in").text)[1]
    if who == "another study's researcher":
        [name] = outsider.client.cookies
        theirs = next(
            value for key, value in signed_in(make_study()).client.cookies.items() if "console" in key
        )
        headers = {"Cookie": f"{name}={theirs}"}
    log_before = wary(app, "log").output

    requests = list(guarded_requests(app, visitor.pseudonym))
    assert len(requests) > 50
    for method, path in requests:
        for body, refusal in (({"data": {"csrf_token": token}}, 303), ({"json": {}}, 403)):
            response = outsider.client.request(method, path, headers=headers, follow_redirects=False, **body)
            assert response.status_code == refusal, (method, path)
            assert response.headers.get("Location", "/console/sign-in") == "/console/sign-in"
            assert "secret-id" not in response.text
    assert wary(app, "log").output == log_before


def test_every_form_needs_its_csrf_token(make_study):
    app = make_study(PAID_STEPS)
    researcher, visitor = signed_in(app), completer(app, "person")
    posts = [path for method, path in guarded_requests(app, visitor.pseudonym) if method == "POST"]
    for path in [*posts, "/console/sign-in"]:
        expected = 403 if path == "/console/preview" else 400
        for form in ({}, {"csrf_token": "wrong"}):
            response = researcher.client.post(path, data=form)
            assert response.status_code == expected, path
            assert "out of date" in response.text or expected == 403


def test_there_is_no_password_until_the_link_sets_one(make_study):
    app = make_study()
    researcher = Researcher(app)
    assert "no password yet" in researcher.get().text
    link = wary(app, "password", "--url", "http://localhost").stdout.strip().partition("console/")[2]
    assert researcher.get("welcome/guess").status_code == 403
    assert "10 to 200 characters" in researcher.post(link, password="short", again="short").text
    assert "differ" in researcher.post(link, password=PASSWORD, again="other").text
    assert not is_in(researcher)

    researcher.post(link, password=PASSWORD, again=PASSWORD)
    assert is_in(researcher)
    assert (
        Researcher(app).post(link, password="a stranger's own", again="a stranger's own").status_code == 403
    )
    with app.app_context():
        assert db.session.get(Account, 1).password_hash.startswith("scrypt:")


def test_a_link_expires(make_study):
    app = make_study()
    with app.app_context():
        link = account.password_link("")
        assert account.password_link("") == link
        db.session.execute(update(Account).values(link_expires_at=1))
        db.session.commit()
        assert not account.link_is_valid(link.rpartition("/")[2])
        assert account.password_link("") != link


def test_a_stranger_is_slowed_but_cannot_lock_the_researcher_out(either_database, make_study):
    app = make_study()
    researcher, stranger = signed_in(app), Researcher(app)
    researcher.post("sign-out")
    answers = [Researcher(app).post("sign-in", password="guess").status_code for _ in range(6)]
    assert answers == [400] * 5 + [429]
    assert stranger.post("sign-in", password=PASSWORD).status_code == 429

    assert researcher.post("sign-in", password=PASSWORD).status_code == 200
    assert is_in(researcher)
    with app.app_context():
        assert set(db.session.scalars(select(PasswordAttempt.browser))) == {""}
        db.session.execute(update(PasswordAttempt).values(at=PasswordAttempt.at - 601))
        db.session.commit()
    assert stranger.post("sign-in", password=PASSWORD).status_code == 200


def test_signing_out_a_new_password_and_time_each_end_a_session(make_study):
    app = make_study()
    researcher = signed_in(app)
    copy = Researcher(app)
    copy.client.cookies = httpx.Cookies(researcher.client.cookies)
    assert is_in(copy)
    researcher.post("sign-out")
    assert not is_in(copy)

    researcher.post("sign-in", password=PASSWORD)
    assert wary(app, "password", "--set", input="another good one\n" * 2).exit_code == 0
    assert not is_in(researcher)

    researcher.post("sign-in", password="another good one")
    assert researcher.post("password", current="wrong", password=PASSWORD, again=PASSWORD).status_code == 400
    assert (
        "is changed"
        in researcher.post("password", current="another good one", password=PASSWORD, again=PASSWORD).text
    )
    with app.app_context():
        db.session.execute(update(SignIn).values(expires_at=1))
        db.session.commit()
        assert db.session.scalar(select(LogEntry).filter_by(action="password", origin="command line"))
    assert not is_in(researcher)


def test_one_sign_in_serves_two_servers_under_a_prefix(make_study):
    first = make_study()
    second = create_app(first.config["STUDY_FOLDER"])
    join(first, prolific())
    mounts = {"/lab/study1": first}
    site = DispatcherMiddleware(None, mounts)
    client = httpx.Client(transport=httpx.WSGITransport(site), base_url="https://localhost/lab/study1/")
    researcher = Researcher(first, client).set_password()
    assert {(cookie.path, cookie.secure) for cookie in client.cookies.jar} == {("/lab/study1/console", True)}

    mounts["/lab/study1"] = second
    for path in ("", "launch", "participants", "pay", "downloads", "analyses", "log", "wording"):
        page = researcher.get(path)
        assert page.url.path == f"/lab/study1/console/{path}"
        assert all(
            url.startswith("/lab/study1/") for url in re.findall(r'(?:href|action|src)="(/[^"]*)', page.text)
        )
        assert "'unsafe" not in page.headers["Content-Security-Policy"]
    assert "https://localhost/lab/study1/?PROLIFIC_PID=" in researcher.get("launch").text
    assert "Set-Cookie" not in in_process_client(first).get("").headers
    with second.app_context():
        db.engine.dispose()
