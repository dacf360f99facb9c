import json
import re

import pytest
from sqlalchemy import func, select

from app.db.connections import the_study
from app.db.tables import db
from app.management.edits import current_protocol
from app.management.overview import overview
from app.simulation.playing import records_of
from app.study.loading import load_protocol
from tests.researcher import PAID_STEPS, completer, fall_silent, signed_in, wary
from tests.studies import finish, in_process_client, join, plain_player, prolific, step_records


def status_of(app):
    with app.app_context():
        return the_study().status


def test_going_live_needs_the_checks_to_pass(make_study):
    app = make_study(status="pilot", codes={})
    researcher = signed_in(app)
    assert "“Code for finishing” is empty" in researcher.get("launch").text
    assert "“Code for finishing” is empty" in researcher.post("launch/live").text
    assert "codes.completed is empty" in wary(app, "launch", "live").output
    assert status_of(app) == "pilot"
    assert "status" not in wary(app, "log").output


def test_a_refused_edit_is_shown_and_does_not_block_pausing(make_study):
    app = make_study(PAID_STEPS, status="pilot")
    researcher = signed_in(app)
    researcher.post("launch/live").raise_for_status()
    visitor = join(app, prolific())
    assert "is not in use" not in researcher.get().text

    (app.config["STUDY_FOLDER"] / "consent.md").write_text("FILL IN")
    assert "consent.md still says FILL IN" in researcher.get().text
    (app.config["STUDY_FOLDER"] / "study.toml").write_text("title = <oops")
    for page in (researcher.get().text, researcher.get("launch").text, wary(app, "status").output):
        assert "is not in use" in page

    researcher.post("launch/paused").raise_for_status()
    assert "is paused" in in_process_client(app).get("", params=prolific("late")).text
    assert "C0MPLETE" in finish(app, visitor).client.get(f"run/{visitor.pseudonym}/finish").text


def test_links_and_their_exits(make_study):
    sona = "https://x.sona-systems.com/webstudy_credit.aspx?experiment_id=1&credit_token=T"
    app = make_study(
        recruiter=["prolific", "sona"], returns={"sona": sona, "connect": "https://c.example/done"}
    )
    text = wary(app, "links", "--all", "--url", "https://lab.example/s").output
    assert "https://lab.example/s/?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID=" in text
    assert "https://lab.example/s/?sona_id=%SURVEY_CODE%" in text
    assert re.search(r"Wrong device +DEV1CE +https://app.prolific.com/submissions/complete\?cc=DEV1CE", text)
    assert text.count("https://c.example/done") == text.count("credit_token=T&survey_code=ID") == 1
    assert "Plain link (not in" in text and "MTurk" not in text


@pytest.mark.parametrize("kind", ["demographics", "asteroids"])
def test_a_preview_plays_to_the_end_and_stores_nothing(make_study, monkeypatch, kind):
    app = make_study([{"kind": "demographics"}, {"kind": "asteroids", "trials": 20}], status="closed")
    researcher = signed_in(app)
    monkeypatch.setattr("secrets.randbits", lambda _bits: 7)

    def row_counts():
        with app.app_context():
            return [db.session.scalar(select(func.count()).select_from(t)) for t in db.metadata.sorted_tables]

    before = row_counts()
    url = re.search(
        rf"^{kind} +(\S+)", wary(app, "preview", "--url", "http://localhost").output, re.MULTILINE
    )[1]
    page = researcher.client.get(url).text
    link = json.loads(re.search(r'<script id="page"[^>]*>(.*?)</script>', page)[1])["link"]
    step = next(p for p in load_protocol(app.config["STUDY_FOLDER"]).all_plans if p.kind == kind).build(7)
    reply = link
    for record in records_of(step, plain_player(step)):
        body = {"step": link["step"], "writer": "w", "records": [record]}
        reply = researcher.client.post(
            link["records"], json=body, headers={"Wary-Token": reply["token"]}
        ).json()
    assert reply["done"]
    assert link["outbox"] is None
    assert row_counts() == before
    assert "no step named" in researcher.get("preview/nothing").text


def test_the_dashboard_counts_each_person_once_and_pilots_apart(either_database, make_study):
    app = make_study(
        [{"kind": "demographics", "max_age": 120}, PAID_STEPS[1]], status="pilot", pay={"reward": 3}
    )
    researcher = signed_in(app)
    assert "Nobody has arrived yet" in researcher.get().text
    pilot = finish(app, join(app))
    assert pilot.pseudonym in researcher.get().text

    researcher.post("launch/live")
    done, _, dropped = completer(app, "done"), join(app, prolific("here")), join(app, prolific("gone"))
    dropped.post("records", step_records(app, dropped))
    fall_silent(app, dropped)
    researcher.post(f"participants/{done.pseudonym}/exclude", reason="<b>bot</b>")
    with app.app_context():
        seen = overview("live", current_protocol()[1])
    assert [(s.reached, s.passed, s.in_progress, s.abandoned) for s in seen.funnel] == [
        (3, 2, 1, 0),
        (2, 1, 0, 1),
    ]
    assert (seen.usable, seen.excluded, sum(seen.cells.values())) == (0, 1, 1)
    assert seen.earnings.hourly == pytest.approx(3 * 60 / max(seen.earnings.median_minutes, 0.01))
    assert pilot.pseudonym not in researcher.get().text
    assert pilot.pseudonym in researcher.get("?kind=pilot").text
    assert (
        "1 complete, 1 in progress, 1 dropped out, 0 screened out; 1 excluded" in wary(app, "status").output
    )

    assert "&lt;b&gt;bot" in researcher.get(f"participants/{done.pseudonym}").text
    assert dropped.pseudonym not in researcher.get("participants?status=excluded").text
    assert wary(app, "exclude", "DONE", "--undo").exit_code == 0
    assert done.pseudonym not in wary(app, "participants", "--status", "excluded").output
    assert "Give a reason" in wary(app, "exclude", "done").output


def test_a_person_is_found_by_any_of_their_names(make_study):
    app = make_study(PAID_STEPS)
    researcher, visitor = signed_in(app), completer(app, "00123")
    codes = re.findall(r"code +(\S+)", wary(app, "participants", "00123").output)
    assert len(codes) == 2
    for text in (visitor.pseudonym, " 00123 ", "00123-SESSION", *codes, codes[0].lower().replace("-", "")):
        assert researcher.post("participants/find", text=text).url.path.endswith(visitor.pseudonym)
    for text in ("123", "%", "' OR 1=1", "\0", " "):
        assert researcher.post("participants/find", text=text).status_code == 400


def test_a_bad_wording_file_is_explained_and_changes_nothing(make_study):
    app = make_study([{"kind": "questionnaire", "instrument": "ius12"}], status="pilot")
    researcher = signed_in(app)
    page = researcher.post("wording", {"file": ("<i>.csv", b"instrument,item,text\nius99,1,Hello\n")})
    assert page.status_code == 400
    assert "&lt;i&gt;.csv, row 2" in page.text
    assert "Choose a file" in researcher.post("wording").text
    assert "Wording</a>: Install the wording of ius12" in researcher.get("launch").text


def test_someone_screened_out_ends_the_funnel_and_is_asked_to_return(make_study):
    app = make_study(
        [{"kind": "demographics", "min_age": 99, "max_age": 100}, PAID_STEPS[1]], pay={"reward": 5}
    )
    visitor = join(app, prolific())
    answer = step_records(app, visitor)[0]
    answer["data"]["answers"][0]["value"] = 30
    visitor.post("records", [answer]).raise_for_status()
    with app.app_context():
        assert [
            (stage.reached, stage.screened_out) for stage in overview("live", current_protocol()[1]).funnel
        ] == [(1, 1), (0, 0)]
    assert re.search(
        r"still owed 0.00.\nDue for live runs\nreturns .* 1 person\nProlific", wary(app, "pay").output
    )
    assert "Screened out" in signed_in(app).get(f"participants/{visitor.pseudonym}").text
