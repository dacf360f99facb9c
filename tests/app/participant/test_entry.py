import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from sqlalchemy import select, update

from app.db.protocols import stored_protocol
from app.db.tables import Run, db
from app.errors import WaryError
from app.participant import ticket
from app.recruiting.links import recruitment_link
from app.simulation.visitor import Visitor
from tests.studies import (
    GAME,
    finish,
    in_process_client,
    join,
    plain_player,
    prolific,
    set_status,
    simulate,
    write_folder,
)


def runs(app):
    with app.app_context():
        return db.session.scalars(select(Run).order_by(Run.id)).all()


def arrive(app, query):
    return in_process_client(app).get("/", params=query)


def pilot_query(app):
    with app.app_context():
        return {"pilot": recruitment_link("", "plain", pilot=True).removeprefix("?pilot=")}


def test_consent_stores_its_text_and_time(make_study):
    app = make_study()
    join(app, prolific())
    [run] = runs(app)
    with app.app_context():
        agreed = stored_protocol(run.protocol_id)
    assert agreed.consent.startswith("# Information")
    assert agreed.details.consent_statements == ("I have read this.", "I agree.")
    assert time.time() - 60 < run.consented_at <= time.time()


def test_every_box_must_be_ticked(make_study):
    visitor = Visitor(in_process_client(app := make_study()))
    form = visitor.consent_form(prolific()) | {"agree": ["0"]}
    assert visitor.client.post("consent", data=form).status_code == 400
    assert runs(app) == []


def test_sending_the_consent_form_twice_makes_one_run(either_database, make_study):
    app = make_study()
    first, retry = Visitor(in_process_client(app)), Visitor(in_process_client(app))
    form = first.consent_form()
    first.consent(form)
    retry.consent(form)
    assert [run.pseudonym for run in runs(app)] == [first.pseudonym] == [retry.pseudonym]


@pytest.mark.parametrize(
    "query",
    [
        {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}", "SESSION_ID": "s"},
        {"PROLIFIC_PID": "abc", "SESSION_ID": "{{%SESSION_ID%}}"},
        {"PROLIFIC_PID": ""},
        {"STUDY_ID": "abc"},
        {"sona_id": "%SURVEY_CODE%"},
        {"workerId": "<script>alert(1)</script>"},
    ],
)
def test_an_unfilled_link_is_explained_and_starts_nothing(make_study, query):
    page = arrive(make_study(), query)
    assert page.status_code == 400
    assert "The link" in page.text and "lab@example.org" in page.text
    assert "ticket" not in page.text and "<script>" not in page.text


def test_an_id_alone_neither_opens_nor_replaces_a_run(make_study):
    app = make_study()
    thief = Visitor(in_process_client(app))
    early_form = thief.consent_form(prolific(session="guess"))
    owner = finish(app, join(app, prolific()))
    for page in (
        arrive(app, prolific(session="guess")),
        arrive(app, {"PROLIFIC_PID": "person1"}),
        thief.client.post("consent", data=early_form),
        thief.client.get(f"run/{owner.pseudonym}/finish"),
    ):
        assert page.status_code == 403
        assert "lab@example.org" in page.text
        assert "C0MPLETE" not in page.text and "set-cookie" not in page.headers
    thief.link = {"step": 0, "token": f"{owner.pseudonym}.{'0' * 32}"}
    assert thief.post("open").status_code == 403
    assert len(runs(app)) == 1


def test_the_cookie_or_the_session_brings_a_person_back(make_study):
    owner = join(app := make_study(), prolific())
    for page in (arrive(app, prolific()), owner.client.get("/", params=prolific(session="new"))):
        assert f"/run/{owner.pseudonym}" in page.text


def test_a_second_person_in_one_browser_gets_their_own_run(make_study):
    first = join(app := make_study(), prolific("ann", "a"))
    second = join(app, prolific("bob", "b"), first.client)
    assert first.pseudonym != second.pseudonym
    assert first.client.get(f"run/{first.pseudonym}").status_code == 403
    first.post("records", [{"seq": 0, "data": {"attempts": 1}}]).raise_for_status()
    assert [run.next_seq for run in runs(app)] == [1, 0]


@pytest.mark.parametrize("status", ["pilot", "paused", "closed"])
def test_a_recruiters_link_starts_nothing_unless_the_study_is_live(make_study, status):
    page = arrive(make_study(status=status), prolific())
    assert page.status_code == 403 and "Nothing was started" in page.text


def test_pilot_links_make_pilot_runs(make_study):
    app = make_study(status="pilot")
    join(app)
    join(app, prolific() | pilot_query(app))
    set_status(app, "live")
    join(app, pilot_query(app))
    join(app, prolific("other") | {"pilot": "guessed"})
    assert [run.kind for run in runs(app)] == ["pilot", "pilot", "pilot", "live"]


def test_pausing_lets_people_in_progress_finish(make_study):
    visitor = join(app := make_study(), prolific())
    set_status(app, "paused")
    assert arrive(app, prolific()).status_code == 200
    assert "C0MPLETE" in finish(app, visitor).client.get(f"run/{visitor.pseudonym}/finish").text


def test_a_live_prolific_study_refuses_people_it_could_not_pay(make_study):
    assert arrive(make_study(recruiter="prolific"), {}).status_code == 403


def test_simultaneous_arrivals_fill_the_quota_and_the_cells_exactly(either_database, make_study):
    conditions = {"short": {}, "long": {"asteroids": {"trials": 30}}}
    app = make_study(
        [GAME, {"kind": "ratings"}], quota=12, conditions=conditions, counterbalance=["asteroids", "ratings"]
    )
    visitors = [Visitor(in_process_client(app)) for _ in range(30)]
    forms = [visitor.consent_form(prolific(f"p{n}")) for n, visitor in enumerate(visitors)]
    with ThreadPoolExecutor(16) as pool:
        pages = pool.map(lambda v, form: v.client.post("consent", data=form), visitors, forms)
    assert Counter(page.status_code for page in pages) == {303: 12, 403: 18}
    assert Counter((run.condition, run.step_order) for run in runs(app)) == {
        (condition, order): 3
        for condition in conditions
        for order in ("asteroids ratings", "ratings asteroids")
    }


def test_pilots_simulations_and_dropouts_hold_no_place(either_database, make_study):
    app = make_study(quota=2, conditions={"a": {}, "b": {}})
    join(app, pilot_query(app))
    with app.app_context():
        simulate(1, plain_player)
    stayer, dropout = join(app, prolific("stays")), join(app, prolific("drops"))
    with pytest.raises(WaryError, match="full"):
        join(app, prolific("late"))
    with app.app_context():
        db.session.execute(update(Run).filter_by(pseudonym=dropout.pseudonym).values(last_seen_at=0))
        db.session.commit()
    late = join(app, prolific("late"))
    condition = {run.pseudonym: run.condition for run in runs(app)}
    assert condition[late.pseudonym] == condition[dropout.pseudonym] != condition[stayer.pseudonym]
    assert "C0MPLETE" in finish(app, dropout).client.get(f"run/{dropout.pseudonym}/finish").text


def test_an_edit_reaches_only_new_arrivals_and_a_broken_one_nobody(make_study):
    app = make_study()
    folder = app.config["STUDY_FOLDER"]
    before = join(app, prolific("before"))
    write_folder(folder, [{"kind": "ratings"}])
    join(app, prolific("after"))
    write_folder(folder, [{"kind": "questionnaire", "instrument": "ius12"}])  # stand-ins can't be live
    join(app, prolific("stand-ins"))
    (folder / "study.toml").write_text("title = ")
    join(app, prolific("broken"))
    finish(app, before)
    assert [run.step_order for run in runs(app)] == ["asteroids", "ratings", "ratings", "ratings"]


@pytest.mark.parametrize(
    ("recruiter", "query", "expected"),
    [
        ("sona", {"sona_id": "123"}, "https://x.example/c.aspx?credit_token=t&amp;survey_code=123"),
        ("connect", {"participantId": "A1", "assignmentId": "B", "projectId": "C"}, "https://y.example/done"),
    ],
)
def test_each_platform_has_its_own_exit_for_finishers_only(make_study, recruiter, query, expected):
    returns = {
        "sona": "https://x.example/c.aspx?credit_token=t&survey_code=XXXX",
        "connect": "https://y.example/done",
    }
    app = make_study(recruiter=recruiter, returns=returns)
    visitor = Visitor(in_process_client(app))
    declined = visitor.client.post("leave/no_consent", data=visitor.consent_form(query)).text
    assert ".example/" not in declined and "prolific.com" not in declined and "C0MPLETE" not in declined
    visitor = finish(app, join(app, query))
    assert expected in visitor.client.get(f"run/{visitor.pseudonym}/finish").text


@pytest.mark.parametrize(("path", "status"), [("/nothing", 404), ("/consent", 405)])
def test_an_address_without_a_page_gets_plain_words_and_the_contact(make_study, path, status):
    response = make_study(contact="help@lab.example").test_client().get(path)
    assert response.status_code == status
    assert "There is no page here" in response.text and "help@lab.example" in response.text


def test_an_arrival_that_waits_for_the_database_holds_up_no_other(make_study, monkeypatch):
    """Those behind it would hold every connection, and it would wait for ever."""
    app, both, offered = make_study(), Barrier(2, timeout=30), ticket.offered_protocol

    def once_both_are_here(protocol_id):
        both.wait()
        return offered(protocol_id)

    monkeypatch.setattr(ticket, "offered_protocol", once_both_are_here)
    with ThreadPoolExecutor(2) as pool:
        pages = pool.map(lambda name: arrive(app, prolific(name, name)), ["first", "second"])
    assert [page.status_code for page in pages] == [200, 200]
