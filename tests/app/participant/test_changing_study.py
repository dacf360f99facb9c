"""What people under way meet when the researcher edits the study or changes its status."""

import pytest
from sqlalchemy import event

from app.db.protocols import stored_protocol
from app.db.tables import db
from app.payments import reconciliation
from app.simulation.playing import run_of
from app.simulation.visitor import Visitor
from tests.app.participant.test_entry import pilot_query
from tests.researcher import signed_in, wary
from tests.studies import DETAILS, finish, in_process_client, join, prolific, set_status, write_folder

STEPS = [{"kind": "ratings"}]


def edit(app, steps=STEPS, **details):
    write_folder(app.config["STUDY_FOLDER"], steps, **details)


def last_page(app, visitor):
    return finish(app, visitor).client.get(f"run/{visitor.pseudonym}/finish").text


@pytest.mark.parametrize(("before", "after"), [("live", "pilot"), ("pilot", "live")])
def test_a_plain_link_brings_a_person_back_whatever_the_status_has_become(make_study, before, after):
    visitor = join(app := make_study(STEPS, status=before))
    set_status(app, after)
    assert f"/run/{visitor.pseudonym}" in visitor.client.get("").text


def test_a_finished_pilot_is_new_to_the_live_study(make_study):
    app = make_study(STEPS, status="pilot")
    pilot = finish(app, join(app))
    set_status(app, "live")
    assert join(app, client=pilot.client).pseudonym != pilot.pseudonym


def test_a_run_with_an_id_does_not_keep_a_browser_from_the_plain_link(make_study):
    app = make_study(STEPS)
    first = finish(app, join(app, prolific() | pilot_query(app)))
    assert "someone else" not in first.client.get("", params=prolific()).text
    assert "someone else" in first.client.get("", params=pilot_query(app)).text
    page = first.client.post("someone-else", data=pilot_query(app), follow_redirects=True)
    assert "ticket" in page.text and ">Pilot<" in page.text


def test_a_run_keeps_the_completion_code_that_it_began_with(make_study):
    app = make_study(STEPS)
    early = join(app, prolific("early"))
    edit(app, codes=DETAILS["codes"] | {"completed": "R1GHT"})
    late = join(app, prolific("late"))
    assert "complete?cc=C0MPLETE" in last_page(app, early)
    assert "complete?cc=R1GHT" in last_page(app, late)
    export = b"Participant id,Status,Completion code\nlate,APPROVED,R1GHT\nearly,APPROVED,C0MPLETE\n"
    with app.app_context():
        assert reconciliation.compare(export, "export.csv").mismatches == {}


def test_the_currency_is_fixed_once_someone_has_been_promised_pay(make_study):
    app = make_study(STEPS)
    join(app, pilot_query(app))
    edit(app, pay={"currency": "USD", "reward": 6})
    join(app, prolific())
    edit(app, pay={"currency": "EUR", "reward": 6}, title="Edited")
    assert "Edited" not in in_process_client(app).get("").text
    for status in ("live", "paused"):
        set_status(app, status)
        assert "is not in use" in (shown := wary(app, "status").output)
        assert 'currency = "USD"' in shown
    for refused in (wary(app, "launch", "live"), wary(app, "check")):
        assert refused.exit_code == 1 and 'currency = "USD"' in refused.output


def test_new_arrivals_get_the_files_as_they_are_after_a_restore(either_database, make_study):
    app = make_study(STEPS)
    backup = wary(app, "backup").stdout.strip()
    edit(app, title="Edited")
    assert "Edited" in in_process_client(app).get("").text
    assert wary(app, "restore", backup).exit_code == 0
    assert "Edited" in in_process_client(app).get("").text


def test_a_questionnaire_added_to_a_live_study_can_be_worded_in_the_console(make_study):
    app = make_study(STEPS)
    edit(app, [*STEPS, {"kind": "questionnaire", "instrument": "ius27"}])
    assert "ius27" in signed_in(app).get("wording/sheet.csv").text


def test_an_edit_that_a_live_study_refused_can_be_piloted(make_study):
    app = make_study(STEPS)
    edit(app, title="Edited", codes={})
    assert "Edited" not in in_process_client(app).get("").text
    set_status(app, "pilot")
    assert "Edited" in in_process_client(app).get("").text


def test_reading_a_page_writes_nothing_even_after_an_edit(either_database, make_study):
    app = make_study(STEPS)
    researcher, visitor, newcomer = signed_in(app), join(app, prolific()), Visitor(in_process_client(app))
    edit(app, title="Edited")
    given = {"pseudonym": visitor.pseudonym, "shelf": "downloads", "name": "ratings", "index": 0}
    adapter, statements = app.url_map.bind("localhost"), []
    pages = [
        adapter.build(rule.endpoint, {name: given[name] for name in rule.arguments})
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods and rule.arguments <= set(given) and rule.endpoint != "console.preview.page"
    ]
    with app.app_context():
        event.listen(db.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    for page in pages:
        assert (researcher if "console" in page else visitor).client.get(page).status_code < 500
    form = newcomer.consent_form(prolific("new"))
    assert len(pages) > 20 and {statement.split()[0] for statement in statements} == {"SELECT"}

    edit(app, title="Edited again")
    newcomer.consent(form)
    with app.app_context():
        assert stored_protocol(run_of(newcomer).protocol_id).details.title == "Edited"
