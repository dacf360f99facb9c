"""With a made-up language, no page that the server writes has a Latin word, but for names and codes."""

import re
from html.parser import HTMLParser

import pytest

from app.factory import create_app
from app.participant import closure
from app.simulation.visitor import Visitor
from tests.app.participant.course import answer, let_days_pass, link, runs, visit
from tests.languages import latin_words, write_made_up_study
from tests.studies import finish, in_process_client, join, set_status

AGE = {"kind": "demographics"}
PHQ = {"kind": "questionnaire", "instrument": "phq9"}
BART = {"kind": "bart", "balloons": 2, "bonus_per_100_points": 10}


class Reader(HTMLParser):
    """Everything that can be seen or read out, hidden for now or not."""

    def __init__(self, html):
        super().__init__()
        self.texts = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.texts += [
            text for name, text in attributes if name in ("aria-label", "title", "alt", "placeholder")
        ]

    def handle_data(self, data):
        if self.lasttag != "script":
            self.texts.append(data)


@pytest.fixture
def study(tmp_path):
    """study(steps, **keys) gives a live application, whose every page is read. `app.seen` names them."""
    english = set()

    def make(steps, **keys):
        app = create_app(write_made_up_study(tmp_path / "study", steps, **keys))
        app.seen = set()

        @app.after_request
        def read(response):
            if response.mimetype == "text/html" and not response.location:
                html = response.get_data(as_text=True)
                assert '<html lang="qaa" dir="rtl">' in html
                app.seen.add(re.search("<h1.*?</h1>", html)[0])
                english.update(*map(latin_words, Reader(html).texts))
            return response

        app.test_client().get("/")
        set_status(app, "live")
        app.testing = True
        return app

    yield make
    assert not english


def get(app, path="", **query):
    return in_process_client(app).get(path, params=query, follow_redirects=True).status_code


def test_the_door_and_its_refusals(study):
    app = study([AGE], quota=1, recruiter=["prolific", "sona"])
    visitor = Visitor(in_process_client(app))
    form = visitor.consent_form(link("1"))
    post = visitor.client.post
    assert post("consent", data={"ticket": form["ticket"]}).status_code == 400
    assert post("consent", data={"ticket": "old"}).status_code == 400
    for outcome in ("no_consent", "wrong_device"):
        post(f"leave/{outcome}", data=form).raise_for_status()
    visitor.consent(form)
    post("leave/no_consent", data=form).raise_for_status()
    visitor.client.get("", params=link("1")).raise_for_status()
    assert [post(path, data={"code": "0"}).status_code for path in ("resume", "withdraw")] == [400, 400]
    assert (
        post(
            "consent", content=bytes(300_000), headers={"Content-Type": "application/x-www-form-urlencoded"}
        ).status_code
        == 413
    )
    refused = [
        get(app),
        get(app, PROLIFIC_PID="{{1}}"),
        get(app, SESSION_ID="1"),
        get(app, **link("1") | {"SESSION_ID": "2"}),
        get(app, **link("2")),
        get(app, sona_id="2"),
        get(app, f"run/{visitor.pseudonym}"),
        get(app, "nowhere"),
        get(app, "consent"),
    ]
    assert min(refused) >= 400
    for status in ("pilot", "paused", "closed"):
        set_status(app, status)
        assert get(app, **link("3")) == 403
    assert len(app.seen) >= 18


def test_every_way_out(study, monkeypatch):
    monkeypatch.setattr(closure, "FRESH_SECONDS", 0)
    app = study([AGE, PHQ, BART], pay={"reward": 6, "screened_out": 0.5})
    young, done, stopped = (join(app, link(person)) for person in "123")
    answer(app, young, 15)
    answer(app, done, 30)
    answer(app, done, *[2] * 9)
    done.client.post(f"run/{done.pseudonym}/support")
    finish(app, done)
    for path in ("begin", "finish", "withdraw"):
        done.client.get(f"run/{done.pseudonym}/{path}", follow_redirects=True).raise_for_status()
    done.client.post("withdraw", data={"code": runs(app)[1].receipt_code}, follow_redirects=True)
    assert get(app, **link("2")) == 403
    set_status(app, "closed")
    assert stopped.client.get(f"run/{stopped.pseudonym}").status_code == 403
    stopped.client.get("", params=link("3")).raise_for_status()
    assert len(app.seen) >= 12


def test_visits_that_are_early_late_or_uninvited(study):
    later = visit("2", AGE, opens_after_days=7, closes_after_days=9, when="demographics.age > 40")
    app = study([], visits=[visit("1", AGE), later])
    for person, age in (("1", 30), ("2", 50)):
        answer(app, visitor := join(app, link(person)), age)
        visitor.client.get(f"run/{visitor.pseudonym}/finish").raise_for_status()
    assert {get(app, **link(person, "2")) for person in "123"} | {get(app, visit="2")} == {403}
    let_days_pass(app, 10)
    assert get(app, **link("2", "2")) == 403
    assert len(app.seen) >= 8
