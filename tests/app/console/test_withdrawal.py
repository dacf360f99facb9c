import re

from app.simulation.playing import run_of
from tests.researcher import PAID_STEPS, completer, files_holding, signed_in, wary
from tests.studies import exported, in_process_client, join, prolific, step_records

GROUP = {"recruiter": "prolific", "study_id": "study1"}


def receipt_of(app, visitor):
    with app.app_context():
        return run_of(visitor).receipt_code


def test_withdrawing_from_help_erases_the_run_and_keeps_its_pay(make_study, tmp_path):
    app = make_study(PAID_STEPS, pay={"reward": 6})
    researcher, stays, visitor = signed_in(app), completer(app, "stays"), join(app, prolific("leaver"))
    visitor.post("records", step_records(app, visitor))
    receipt, backup = receipt_of(app, visitor), wary(app, "backup").stdout.strip()
    path = f"run/{visitor.pseudonym}/withdraw"
    assert path in visitor.client.get(f"run/{visitor.pseudonym}").text
    assert stays.client.get(path).status_code == 403

    code = re.search(r'name="code" value="([^"]+)"', visitor.client.get(path).text)[1]
    page = visitor.client.post("withdraw", data={"code": code}).text
    assert "so that you can be paid" in page
    assert "C0MPLETE" not in page
    assert visitor.post("records").status_code == 410
    assert not files_holding(app, receipt)
    assert [row["participant"] for row in exported(app, tmp_path / "out")["description-participants"]] == [
        stays.pseudonym
    ]
    assert "has left the study" in in_process_client(app).get("", params=prolific("leaver")).text

    assert re.search(r">leaver,\d\.\d\d\n<", researcher.post("pay/partial", **GROUP).text)
    researcher.post("pay/lists/1/paid")
    wary(app, "backup")
    assert wary(app, "erase", "leaver", "--yes").exit_code == 0
    assert not files_holding(app, "leaver")
    assert "since their ID has been erased" in researcher.get("pay/lists/1").text
    assert "has left the study" in in_process_client(app).get("", params=prolific("leaver")).text

    assert wary(app, "restore", backup, "--discard-newer").exit_code == 0
    assert "Nobody here" in wary(app, "participants", visitor.pseudonym).output


def test_withdrawing_by_receipt_gives_the_completion_code_and_never_pays_twice(either_database, make_study):
    app = make_study(PAID_STEPS)
    researcher, visitor = signed_in(app), completer(app, "leaver")
    listed = researcher.post("pay/bonuses", **GROUP).text
    elsewhere, receipt = in_process_client(app), receipt_of(app, visitor)
    for guess in ("", "leaver", visitor.pseudonym):
        assert elsewhere.post("withdraw", data={"code": guess}).status_code == 400

    assert "complete?cc=C0MPLETE" in elsewhere.post("withdraw", data={"code": receipt.lower()}).text
    assert "complete?cc=C0MPLETE" in elsewhere.post("withdraw", data={"code": receipt}).text
    assert researcher.post("pay/bonuses", **GROUP).status_code == 400
    assert re.search(r"leaver,\d\.\d\d\n", listed)[0] == researcher.post("pay/lists/1/file").text
    assert ">leaver\n<" in researcher.post("pay/approvals", **GROUP).text
    assert re.search(rf"participant +erasure +Erased {visitor.pseudonym}", wary(app, "log").output)


def test_someone_already_paid_leaves_no_id(make_study):
    app = make_study(PAID_STEPS[:1])
    researcher, visitor = signed_in(app), completer(app, "leaver")
    researcher.post("pay/approvals", **GROUP)
    researcher.post("pay/lists/1/paid")
    visitor.client.post("withdraw", data={"code": receipt_of(app, visitor)}).raise_for_status()
    assert not files_holding(app, "leaver")


def test_withdrawing_does_not_lift_a_hold(make_study):
    app = make_study(PAID_STEPS)
    researcher, visitor = signed_in(app), completer(app, "bot")
    researcher.post(f"participants/{visitor.pseudonym}/hold")
    visitor.client.post("withdraw", data={"code": receipt_of(app, visitor)})
    assert researcher.post("pay/approvals", **GROUP).status_code == 400
    assert "On hold" in researcher.post("participants/find", text="bot").text


def test_erasing_someone_unpaid_takes_a_decision(make_study):
    app = make_study(PAID_STEPS)
    completer(app, "owed-person")
    assert "has not been paid" in wary(app, "erase", "owed-person", "--yes").output
    assert wary(app, "erase", "owed-person", "--erase-id", input="n\n").exit_code == 1
    assert wary(app, "participants", "owed-person").exit_code == 0
    assert wary(app, "erase", "owed-person", "--erase-id", "--yes").exit_code == 0
    assert not files_holding(app, "owed-person")
    assert "Nobody here" in wary(app, "participants", "owed-person").output
