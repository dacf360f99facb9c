"""What is due, by files alone."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select, update

from app.db.connections import the_study
from app.db.runs import filled_cells
from app.db.tables import Identity, Run, db
from app.factory import create_app
from app.management.edits import current_protocol
from app.management.readiness import problems
from app.payments.payees import Payee
from app.payments.rules import Entry, Reported, standing
from app.study.loading import load_protocol
from app.tabular.formats import moment
from app.web.signatures import fingerprint
from tests.app.db.looking import close, folder_of
from tests.prolific.lab import PAY, STEPS, accounts, click, do_step, due, states, text_of, withdraw
from tests.researcher import completer, fall_silent, files_holding, signed_in, wary
from tests.studies import (
    DETAILS,
    exported,
    finish,
    in_process_client,
    join,
    plain_player,
    prolific,
    step_records,
    write_folder,
)

GROUP = {"recruiter": "prolific", "study_id": "study1"}
DAY = 86400


def payee(fate):
    cents = {"complete": 99, "unfinished": 916, "screened_out": 0}[fate]
    reward = 25 if fate == "screened_out" else 900
    fates = fate == "complete", fate == "screened_out"
    return Payee("p", "live", "prolific", "id", "s", "study", "1", *fates, reward, cents, held=False)


def paid(purpose, cents=0, route="site", at=0, before=0, state="paid"):
    return Entry(1, purpose, route, state, at, cents, before)


@pytest.mark.parametrize(
    ("fate", "entries", "reported", "expected"),
    [
        ("complete", [], Reported(), {"approvals": 0, "bonuses": 99}),
        ("complete", [], Reported("AWAITING REVIEW"), {"approvals": 0, "bonuses": 99}),
        ("complete", [], Reported("APPROVED"), {"bonuses": 99}),
        ("complete", [], Reported("APPROVED", reward=800), {"bonuses": 199}),
        ("complete", [], Reported("APPROVED", reward=1000), {"bonuses": 99}),
        ("complete", [], Reported("RETURNED"), {"bonuses": 999}),
        ("complete", [paid("approvals"), paid("bonuses", 99)], Reported("RETURNED"), {"bonuses": 900}),
        ("complete", [], Reported("REJECTED"), {}),
        ("complete", [], Reported("ACTIVE"), {}),
        ("complete", [paid("approvals")], Reported("NOT IN THE FILE"), {}),
        ("complete", [], Reported("TIMED OUT"), {"by_hand": 0, "bonuses": 99}),
        ("complete", [paid("approvals")], Reported("TIMED OUT"), {"by_hand": 0, "bonuses": 99}),
        ("complete", [paid("by_hand", at=50)], Reported("TIMED OUT", 40), {"bonuses": 99}),
        ("complete", [paid("partial", 450)], Reported("TIMED OUT"), {"bonuses": 549}),
        (
            "complete",
            [paid("approvals", at=1)],
            Reported("AWAITING REVIEW", DAY),
            {"approvals": 0, "bonuses": 99},
        ),
        ("complete", [paid("bonuses", 999, "elsewhere")], Reported("AWAITING REVIEW"), {"returns": 0}),
        ("complete", [paid("bonuses", 50)], Reported("APPROVED", bonuses=50), {"bonuses": 49}),
        ("complete", [paid("bonuses", 69, before=30)], Reported("APPROVED", bonuses=30), {}),
        ("complete", [paid("bonuses", 40, "elsewhere")], Reported("APPROVED", bonuses=50), {"bonuses": 9}),
        ("complete", [paid("bonuses", 99, "api", state="unknown")], Reported("RETURNED"), {}),
        ("unfinished", [], Reported(), {"partial": 916}),
        ("unfinished", [], Reported("APPROVED"), {}),
        ("unfinished", [], Reported("AWAITING REVIEW"), {"returns": 0}),
        ("unfinished", [], Reported("AWAITING REVIEW", return_requested=True), {}),
        ("unfinished", [], Reported("RETURNED"), {"partial": 916}),
        ("unfinished", [], Reported("NO SUBMISSION"), {}),
        ("screened_out", [], Reported(), {"returns": 0}),
        ("screened_out", [], Reported("RETURNED"), {"partial": 25}),
        ("screened_out", [], Reported("SCREENED OUT"), {}),
    ],
)
def test_what_is_due(fate, entries, reported, expected):
    assert standing(payee(fate), entries, reported).due == expected


@pytest.fixture
def app(make_study):
    return make_study(STEPS, pay=PAY, quota=10)


def with_bonus(app, name):
    visitor = completer(app, name)
    with app.app_context():
        db.session.execute(update(Run).filter_by(key=visitor.pseudonym).values(bonus=0.99))
        db.session.commit()
    return visitor


def dropout(app, name):
    do_step(app, visitor := join(app, prolific(name, f"{name}-session")))
    fall_silent(app, visitor)
    return visitor


def compare(app, tmp_path, session="{}-session", **statuses):
    rows = "".join(f"{session.format(name)},{name},{status}\n" for name, status in statuses.items())
    (file := tmp_path / "export.csv").write_text("Submission id,Participant id,Status\n" + rows)
    return wary(app, "reconcile", file).output


def listed(app, tmp_path, purpose):
    written = wary(app, "pay", "--make", purpose, "--out", tmp_path).output
    return Path(re.search(r"Wrote (\S+)\. ", written)[1]).read_text()


def test_prolifics_file_decides_the_lists_and_frees_places(either_database, app, tmp_path):
    for name in ("fine", "returned", "rejected", "timed", "invented"):
        with_bonus(app, name)
    dropout(app, "approved")
    statuses = {"fine": "AWAITING REVIEW", "returned": "RETURNED", "rejected": "REJECTED"}
    statuses |= {"timed": "TIMED-OUT", "approved": "APPROVED", "declined": "RETURNED"}
    assert "nothing was entered" in compare(app, tmp_path, session="of-another-study", **statuses)
    assert due(app)["rejected"] == {"approvals": 0, "bonuses": 99}

    backup = wary(app, "backup").stdout.strip()
    compare(app, tmp_path, **statuses)
    compare(app, tmp_path, **statuses | {"approved": "AWAITING REVIEW", "fine": "ACTIVE"})  # an older file
    assert wary(app, "restore", backup).exit_code == 0
    assert listed(app, tmp_path, "approvals") == "fine\n"
    assert listed(app, tmp_path, "bonuses") == "fine,0.99\nreturned,9.99\ntimed,0.99\n"
    assert listed(app, tmp_path, "by_hand") == "timed\n"
    assert not due(app) and not files_holding(app, "declined")
    page = text_of(signed_in(app).get("pay"))
    assert "Rejected on Prolific" in page and "Not in the last file from Prolific" in page
    with app.app_context():
        assert filled_cells("live", current_protocol()[1]).total() == 2
    assert ",1,live,prolific,RETURNED,9.99,0.00,0.00,0.00,0.00,," in wary(app, "pay", "--ledger").output


def test_an_unpaid_list_says_when_it_is_stale_and_can_be_corrected(app, tmp_path):
    researcher, held, back = signed_in(app), with_bonus(app, "held"), dropout(app, "back")
    with_bonus(app, "other")
    researcher.post("pay/bonuses", **GROUP)
    researcher.post("pay/partial", **GROUP)
    assert "List 1 has them" in researcher.post(f"participants/{held.pseudonym}/hold").text
    finish(app, back)
    assert text_of(researcher.get("pay")).count("is out of date") == 2
    assert "out of date" in researcher.post("pay/lists/1/file").text
    page = researcher.get("pay/lists/1")
    assert "held,0.99" not in page.text and "On hold" in page.text

    assert ">other,0.99\n<" in click(researcher, page, "No: correct").text
    assert "nobody on it is still due" in wary(app, "pay", "--correct", 2, "--out", tmp_path).output
    assert "cancelled" in wary(app, "pay", "--again", 1, "--out", tmp_path).output
    researcher.post("pay/lists/1/paid")  # it had been pasted after all
    assert "out of date: add --correct 3" in wary(app, "pay").output
    wary(app, "pay", "--cancel", 3)
    assert states(app) == ["paid", "cancelled", "cancelled"] and due(app)["other"] == {"approvals": 0}


def test_a_hold_shows_its_deadline_and_warns_of_it(app, let_pass):
    held = with_bonus(app, "held")
    assert "Prolific will approve them anyway on" in wary(app, "pay", "--hold", "held").output
    researcher = signed_in(app)
    assert f"On hold {moment(accounts(app)['held'].payee.ended_at + 21 * DAY)}" in text_of(
        researcher.get("pay")
    )
    assert 'id="deadlines"' not in researcher.get().text + researcher.get("pay").text
    let_pass(15 * DAY)
    researcher = signed_in(app)
    assert all('id="deadlines"' in researcher.get(page).text for page in ("", "pay"))
    assert f"approved by Prolific: {held.pseudonym}" in wary(app, "pay").output


def test_closing_the_study_lists_those_who_were_under_way(app):
    do_step(app, join(app, prolific("midway")))
    assert not due(app) and "1 person still taking part" in text_of(signed_in(app).get("pay"))
    wary(app, "launch", "closed")
    assert due(app)["midway"]["partial"] > 0


def test_an_id_in_capitals_is_the_same_person(app, tmp_path):
    with_bonus(app, "ABCDEF")
    assert "already started" in in_process_client(app).get("", params=prolific("abcdef", "other")).text
    twin = with_bonus(app, "twin")
    with app.app_context():  # as an earlier release allowed
        run = db.session.scalar(select(Run.id).filter_by(key=twin.pseudonym))
        db.session.execute(update(Identity).filter_by(run_id=run).values(person_id="AbCdEf"))
        db.session.commit()
    assert "Two runs under one ID (1)" in compare(app, tmp_path, ABCDEF="AWAITING REVIEW")
    assert listed(app, tmp_path, "bonuses") == "abcdef,0.99\n"


def test_a_payment_made_elsewhere_is_recorded_and_can_be_taken_back(app):
    researcher, visitor = signed_in(app), with_bonus(app, "person")
    page = researcher.get(f"participants/{visitor.pseudonym}")
    for amount in ("", "-1", "0", "1e3", "1,000", "NaN", "٣"):
        assert "is not an amount" in click(researcher, page, "Record it", amount=amount, route="site").text
    click(researcher, page, "Record it", amount="£0,5", route="elsewhere")
    assert due(app)["person"]["bonuses"] == 49
    wary(app, "pay", "--unpaid", 1, "--cancel", 1, "--record", "person", "0.99", "--as-bonus")
    assert accounts(app)["person"].standing.paid == {"bonus": 99} and due(app)["person"] == {"approvals": 0}


def test_someone_who_withdrew_and_then_returned_the_study_gets_the_reward(app, tmp_path):
    withdraw(app, with_bonus(app, "leaver"))
    compare(app, tmp_path, leaver="RETURNED")
    assert listed(app, tmp_path, "bonuses") == "leaver,9.99\n"


@pytest.mark.parametrize(
    ("details", "expected"),
    [
        ({"pay": {"reward": 9, "currency": "EUR"}}, "does not pay in EUR"),
        ({"pay": {"reward": 0.05}}, "Prolific's least is £6"),
        ({"pay": {"reward": 0.05, "currency": "USD"}}, "Prolific's least is $8"),
        (
            {"codes": DETAILS["codes"] | {"wrong_device": "n0"}},
            "codes.no_consent and codes.wrong_device must",
        ),
        ({"recruiter": "mturk"}, "MTurk has closed"),
    ],
)
def test_what_prolific_would_refuse_is_refused_first(tmp_path, details, expected):
    [problem] = problems(load_protocol(write_folder(tmp_path, STEPS, **details)))
    assert expected in problem


def test_mturk_starts_nothing_but_its_runs_go_on_and_are_paid(make_study, tmp_path):
    app = make_study(STEPS, recruiter=["mturk", "connect"], pay=PAY)
    visitor = join(app, {"participantId": "W1", "assignmentId": "A1", "projectId": "H1"})
    with app.app_context():
        db.session.execute(update(Identity).values(recruiter="mturk"))
        db.session.commit()
    assert "code for MTurk" in finish(app, visitor).client.get(f"run/{visitor.pseudonym}/finish").text
    newcomer = in_process_client(app).get("", params={"workerId": "W2", "assignmentId": "A2", "hitId": "H1"})
    assert newcomer.status_code == 403 and "MTurk" not in newcomer.text + wary(app, "links", "--all").output
    assert listed(app, tmp_path, "approvals") == "workerId,assignmentId\nW1,A1\n"
    assert len(exported(app, tmp_path / "out")["description-participants"]) == 1


@pytest.mark.parametrize("loss", ["none", "lost", "copied back"])
def test_a_restore_undoes_no_payment_hold_or_closing(app, tmp_path, loss):
    for name in ("paid", "held", "released"):
        with_bonus(app, name)
    wary(app, "pay", "--hold", "released")
    backup = wary(app, "backup").stdout.strip()
    wary(app, "pay", "--hold", "held", "--release", "released", "--make", "bonuses", "--out", tmp_path)
    wary(app, "pay", "--paid", 1)
    wary(app, "launch", "closed")
    close(app)
    if loss != "none":
        (folder_of(app) / "wary.sqlite").unlink()
    if loss == "copied back":
        shutil.copy(backup, folder_of(app) / "wary.sqlite")
    else:
        assert wary(app, "restore", backup).exit_code == 0
    app = create_app(folder_of(app))
    assert states(app) == ["paid"] and due(app)["paid"] == {"approvals": 0}
    if loss != "copied back":
        assert due(app).keys() == {"paid", "released"}
        with app.app_context():
            assert the_study().status == "closed"


def test_work_that_a_restore_discards_is_still_paid_and_erased_with_the_person(either_database, app):
    behind, backup = dropout(app, "behind"), wary(app, "backup").stdout.strip()
    finish(app, behind)
    with_bonus(app, "later")
    before = due(app)
    assert wary(app, "restore", backup, "--discard-newer").exit_code == 0
    assert due(app) == before and len(before) == 2
    assert wary(app, "erase", "behind", "--erase-id", "--yes").exit_code == 0
    assert not files_holding(app, "behind-session")


@pytest.mark.parametrize("how", ["opened", "restored"])
def test_lists_of_an_earlier_release_become_the_ledger(either_database, tmp_path, how):
    release = Path(__file__).parents[2] / "formats/0002"
    folder = shutil.copytree(release / "study", tmp_path / "study")
    with closing(sqlite3.connect(old := tmp_path / "old.sqlite")) as database:
        database.executescript((release / "database.sql").read_text("utf-8"))
        (app := create_app(folder)).config["SECRET_KEY"] = database.execute(
            "SELECT secret FROM study"
        ).fetchone()[0]
        with app.app_context():
            done, gone = (fingerprint("prolific", name) for name in ("DONE", "gone"))
        database.executescript(f"""
            DELETE FROM payments; DELETE FROM batches; DELETE FROM claims;
            UPDATE identities SET person_id = 'DONE'
                WHERE run_id IN (SELECT id FROM runs WHERE status = 'complete');
            UPDATE runs SET bonus = 1.5 WHERE status = 'complete';
            INSERT INTO claims VALUES ('pgone', 'live', 'prolific', 'gone', 's', 'study1', 1, 75, 0);
            INSERT INTO batches VALUES (1, 'bonuses', 'prolific', 'study1', 10.5, 20),
                (2, 'approvals', 'prolific', 'study1', 30, NULL);
            INSERT INTO payments VALUES ('{done}', 'bonuses', 1, 150), ('{done}', 'approvals', 2, 0),
                ('{gone}', 'approvals', 2, 0);
        """)
    if how == "restored":
        assert wary(app, "restore", old).exit_code == wary(app, "restore", old).exit_code == 0
    elif either_database == "sqlite":
        close(app)
        shutil.copy(old, folder / "wary.sqlite")
    else:
        move_to_postgres(app, old)
    app = create_app(folder)
    assert states(app) == ["paid", "open"] and accounts(app)["done"].standing.paid == {"bonus": 150}
    assert "done" not in due(app) and due(app)["gone"] == {"bonuses": 75}
    assert accounts(app)["gone"].payee.reward == accounts(app)["done"].payee.reward


def move_to_postgres(app, old):
    """As it is, in its old format."""
    from alembic import command
    from alembic.config import Config
    from sqlalchemy import MetaData

    from app.db.backups import copy_rows
    from app.db.sqlite import file_engine
    from app.paths import MIGRATIONS

    with app.app_context(), db.engine.begin() as target, file_engine(old).connect() as source:
        target.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0002")
        (tables := MetaData()).reflect(target, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            copy_rows(table, source, target)
        for name in ("log", "runs"):
            target.exec_driver_sql(f"SELECT setval('{name}_id_seq', 1000)")


@pytest.mark.parametrize(("check", "named"), [("instructed", True), ("infrequency", False)])
def test_only_checks_that_meet_prolifics_rules_count_toward_a_rejection(make_study, check, named):
    forms = [
        {"kind": "questionnaire", "instrument": "ocir", "attention_checks": [check], "name": n} for n in "ab"
    ]
    visitor = join(app := make_study(forms), prolific())

    def careless(step):
        """The second option, "A little", unless that is the one asked for."""
        answers = [
            [{"value": 3 if item.passing == (2,) else 2} for item in page.items] for page in step.pages
        ]
        honest = plain_player(step)
        return lambda view: (record := honest(view)) | {"answers": answers[record["page"]]}

    while visitor.load_step():
        visitor.post("open")
        visitor.post("records", step_records(app, visitor, careless)).raise_for_status()
    page = signed_in(app).get(f"participants/{visitor.pseudonym}").text
    assert "Failed an attention item" in page and ("allow a rejection" in page) == named
    assert ("failed two attention checks" in wary(app, "pay").output) == named
