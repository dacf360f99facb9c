"""Drafts, publishing, arrivals and keeping in step, against the stand-in."""

import re
import time

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from jsonschema import ValidationError

from app.db.connections import the_study
from app.management import quota
from app.management.prolific import following
from app.participant import verification
from app.recruiting.prolific.client import Client, NotDone
from app.simulation.visitor import Visitor
from app.study.loading import load_protocol
from tests.app.db.looking import folder_of
from tests.prolific import description
from tests.prolific.lab import PAY, STEPS, accounts, click, do_step, due, follow, publish, send, text_of
from tests.prolific.stand_in import ROUTES, TOKEN
from tests.reference import reference
from tests.researcher import completer, files_holding, signed_in, wary
from tests.studies import DETAILS, GAME, finish, in_process_client, join, prolific, write_folder

HERE = ("--url", "http://localhost/")


@pytest.fixture
def app(make_study, stand_in):
    return make_study(STEPS[:1], pay=PAY, status="pilot", recruiter="prolific", quota=2)


def status_of(app):
    with app.app_context():
        return the_study().status


def run(app, command, *arguments, **options):
    from click.testing import CliRunner

    from app.cli import main

    return CliRunner().invoke(
        main, ["prolific", command, str(folder_of(app)), *map(str, arguments)], **options
    )


def arrive(app, query):
    return in_process_client(app).get("", params=query)


def test_without_a_token_nothing_is_contacted(app, stand_in, monkeypatch, tmp_path):
    study = publish(app)
    monkeypatch.delenv("WARY_PROLIFIC_TOKEN")
    before = len(stand_in.exchanges)
    finish(app, join(app, prolific() | {"STUDY_ID": study}))
    researcher = signed_in(app)
    assert all(researcher.get(page).status_code == 200 for page in ("prolific", "pay", "pay/prolific"))
    assert "has no token, so do the same" in wary(app, "launch", "paused").output
    assert "Wrote" in wary(app, "pay", "--make", "approvals", "--out", tmp_path).output
    assert "no Prolific token" in run(app, "draft").output
    with app.app_context():
        following.follow_due()
    assert len(stand_in.exchanges) == before


def test_the_console_names_its_own_fields_and_links_to_them(make_study, stand_in):
    researcher = signed_in(make_study(STEPS[:1], status="pilot", recruiter="prolific", codes={}))
    refused = researcher.post("prolific/draft", places=5, description="Play.")
    for page in (researcher.get("prolific/draft"), refused, researcher.get("launch")):
        assert 'href="/console/build/pay#codes.completed"' in page.text
        assert not re.search(r"\.toml|\w\.md|pay\.reward|codes\.|`", re.sub("<[^>]*>", "", text_of(page)))
    assert "“Fixed payment” is 0" in refused.text


def test_the_token_stays_out_of_the_study(app, stand_in, monkeypatch, tmp_path):
    monkeypatch.delenv("WARY_PROLIFIC_TOKEN")
    researcher = signed_in(app)
    for wrong, said in (("another-token-123", "does not accept"), ("a\nb" * 9, "not a Prolific token")):
        assert said in click(researcher, researcher.get("prolific"), "Connect", token=wrong).text
    page = click(researcher, researcher.get("prolific"), "Connect", token=f" {TOKEN} ")
    publish(app)
    wary(app, "backup")
    assert "accepts the token" in page.text and TOKEN not in page.text + wary(app, "log").output
    assert not files_holding(app, TOKEN)
    assert "removed" in run(app, "token", "--forget").output and "no token" in run(app, "status").output
    assert "accepts" in run(app, "token", input=TOKEN).output
    monkeypatch.setenv("WARY_PROLIFIC_URL", "http://prolific.invalid")
    with app.app_context(), pytest.raises(NotDone, match="https"):
        Client().workspaces()


def test_a_draft_is_made_once_and_published_once_though_replies_are_lost(make_study, stand_in):
    app = make_study([{"kind": "demographics", "max_age": 40}, GAME], status="pilot", pay=PAY, quota=30)
    settings = folder_of(app) / "study.toml"
    settings.write_text(settings.read_text().replace("codes = ", "# ") + '[codes]\ncompleted = "DONE"\n')
    settings.write_text(
        settings.read_text() + 'no_consent = ""\nwrong_device = ""  # a note\nscreened_out = ""\n'
    )
    stand_in.currency = "USD"
    assert "pays in USD" in run(app, "draft", *HERE).output
    stand_in.currency = "GBP"
    stand_in.fail("POST /api/v1/studies/", "lost")
    assert "did not answer" in run(app, "draft", *HERE).output
    [study] = stand_in.studies.values()
    study["filters"].append({"filter_id": "current-country-of-residence", "selected_values": ["0"]})
    assert study["id"] in run(app, "draft", *HERE, "--screen-out-slots", 4).output
    assert [one.get("selected_range") for one in study["filters"]] == [{"lower": 18, "upper": 40}, None]
    assert (study["reward"], study["total_available_places"]) == (900, 30)
    assert study["device_compatibility"] == ["desktop"] and "£9.00" in study["description"]
    actions = {one["code"]: one["actions"][0]["action"] for one in study["completion_codes"]}
    assert list(actions.values()) == ["MANUALLY_REVIEW", *["REQUEST_RETURN"] * 2, "FIXED_SCREEN_OUT_PAYMENT"]
    assert all(f'"{code}"' in settings.read_text() for code in actions)

    settings.write_text(settings.read_text().replace('"DONE"', '"OTHER"'))
    assert "does not know the study's codes.completed" in run(app, "publish", "--yes").output
    run(app, "draft", *HERE)
    stand_in.balance, balance = 35_999, stand_in.balance
    assert "does not cover it" in run(app, "publish", "--yes").output
    stand_in.balance = balance
    assert "30 places: £360.00" in run(app, "publish", input="n\n").output and status_of(app) == "pilot"
    stand_in.fail("transition", "lost")
    run(app, "publish", "--yes")
    assert "published already" in run(app, "publish", "--yes").output and status_of(app) == "live"
    for _ in range(2):
        assert "has 33 places" in run(app, "places", 33, "--yes").output
    assert len(stand_in.studies) == 1 and stand_in.balance == balance - 33 * 1200

    do_step(app, join(app, stand_in.query(old := stand_in.start(study["id"]))), age=41)
    stand_in.submit(old, list(actions)[-1])
    follow(app)
    assert not due(app) and accounts(app)[old["participant"]].standing.paid == {"screen-out": 25}


def test_codes_are_made_up_for_every_visit(make_study, stand_in):
    app = make_study(status="pilot")
    visits = [{"name": name, "steps": STEPS[:1]} for name in ("first", "second")]
    write_folder(folder_of(app), [], visits=visits, pay=PAY, codes={})
    settings = folder_of(app) / "study.toml"
    empty = 'codes = { completed = "", no_consent = "", wrong_device = "", screened_out = "" }'
    settings.write_text(settings.read_text().replace('{"name"', f'{{{empty}, "name"'))
    researcher = signed_in(app)
    page = researcher.get("prolific/draft?visit=second")
    assert "“Code for finishing” is empty" in page.text
    assert 'id="obstacles"' not in click(researcher, page, "Make up the codes").text


@pytest.mark.parametrize("codes", [{}, {"completed": "KEPT", "no_consent": ""}])
def test_a_visit_added_later_gets_a_code_for_finishing_of_its_own(app, stand_in, codes):
    write_folder(folder_of(app), STEPS[:1], visits=[{"name": "2", "steps": STEPS[:1]}], pay=PAY, codes=codes)
    researcher = signed_in(app)
    page = click(researcher, researcher.get("prolific/draft?visit=1"), "Make up the codes")
    assert 'id="obstacles"' not in page.text
    first, second = (visit.details.codes.completed for visit in load_protocol(folder_of(app)).visits)
    assert first == codes.get("completed", first) != second


def test_the_status_stays_in_step_both_ways(either_database, app, stand_in):
    pilot, study = publish(app, kind="pilot"), stand_in.studies[publish(app)]
    assert study["filters"][-1] == {"filter_id": "previous_studies_blocklist", "selected_values": [pilot]}
    for ours, theirs in (("paused", "PAUSED"), ("live", "ACTIVE")):
        assert theirs.lower() in wary(app, "launch", ours).output and study["status"] == theirs
    for action, ours in (("PAUSE", "paused"), ("START", "live")):
        stand_in.transition(study["id"], action)
        follow(app)
        assert status_of(app) == ours

    stand_in.is_down = True
    assert "keeps trying" in wary(app, "launch", "paused").output and status_of(app) == "paused"
    assert "yet to follow" in run(app, "status").output
    stand_in.is_down = False
    follow(app)
    stand_in.fail("transition", "lost")
    wary(app, "launch", "live")
    stand_in.fail("GET /api/v1/studies/", "dropped")
    wary(app, "launch", "paused")
    follow(app)
    assert (status_of(app), study["status"]) == ("paused", "PAUSED")

    stand_in.transition(study["id"], "STOP")
    with app.app_context():
        following.follow_due()
        assert status_of(app) == "paused"  # the last round was only just now
    follow(app)
    follow(app)
    assert status_of(app) == "closed" and stand_in.studies[pilot]["status"] == "COMPLETED"


def test_a_study_made_on_the_site_can_be_followed(app, stand_in):
    codes = [{"code": "C0MPLETE", "code_type": "COMPLETED", "actions": []}]
    given = {"name": "By hand", "description": "", "prolific_id_option": "url_parameters", "reward": 800}
    given |= {"external_study_url": wary(app, "links", *HERE).output.split()[3], "completion_codes": codes}
    study = stand_in.create_study(**given, total_available_places=5, estimated_completion_time=1)["id"]
    stand_in.transition(study, "PUBLISH")
    wary(app, "launch", "live")
    finish(app, join(app, stand_in.query(one := stand_in.start(study))))
    stand_in.submit(one, "C0MPLETE")
    assert "Not found" in run(app, "follow", "unknown").output
    run(app, "follow", f"https://app.prolific.com/researcher/workspaces/studies/{study}/submissions")
    assert "Prolific pays £8.00, and the study promises £9.00" in run(app, "status").output
    assert due(app) == {one["participant"]: {"approvals": 0, "bonuses": 100}}


def test_only_real_submissions_get_in_and_a_returned_place_is_free_at_once(app, stand_in):
    study, elsewhere = publish(app, places=2), publish(app, kind="pilot")
    first, second = stand_in.start(study), stand_in.start(study)
    real = stand_in.query(first)
    for false in (
        {"SESSION_ID": "invented"},
        {"SESSION_ID": ""},
        {"PROLIFIC_PID": "invented"},
        {"SESSION_ID": second["id"]},
        {"STUDY_ID": "invented"},
        {"STUDY_ID": elsewhere},
    ):
        assert "Prolific does not know this link" in arrive(app, real | false).text
    join(app, real | {"PROLIFIC_PID": first["participant"].upper()})
    join(app, stand_in.query(second))
    second["status"] = "RETURNED"
    third = stand_in.start(study)
    assert "ticket" in arrive(app, stand_in.query(third)).text
    third["status"] = "TIMED-OUT"
    assert "no longer open" in arrive(app, stand_in.query(third)).text


def test_a_signed_link_needs_no_request_but_only_a_true_one_counts(app, stand_in):
    one = stand_in.start(publish(app, signed_links=True))
    for audience in (stand_in.link(one), "localhost"):
        page = arrive(app, stand_in.query(one) | {"prolific_token": stand_in.signed(one, aud=audience)})
        assert "ticket" in page.text
    assert (stand_in.count("GET", "submissions/{id}"), stand_in.count("GET", "jwks")) == (0, 1)
    assert "ticket" in arrive(app, stand_in.query(one) | {"prolific_token": stand_in.signed(one, exp=1)}).text

    false = one | {"id": "invented"}
    for signed in (
        stand_in.signed(one),
        stand_in.signed(false, exp=time.time() - 600),
        stand_in.signed(false, workspace="another"),
        stand_in.signed(false, aud="https://other.example/"),
        stand_in.signed(false, key=rsa.generate_private_key(65537, 2048)),
        "not.a.token",
    ):
        assert arrive(app, stand_in.query(false) | {"prolific_token": signed}).status_code == 403


@pytest.mark.parametrize("fault", ["hang", 429, 401])
def test_while_prolific_is_out_of_reach_people_get_in_and_are_checked_later(
    app, stand_in, monkeypatch, fault
):
    monkeypatch.setattr(verification, "PATIENCE_SECONDS", 0.3 if fault == "hang" else 5)
    real = stand_in.start(publish(app))
    stand_in.fail("GET /api/v1/submissions/", fault)
    for one in (*(real | {"participant": f"false{n}", "id": f"s{n}"} for n in range(3)), real):
        finish(app, join(app, stand_in.query(one)))
    assert arrive(app, prolific()).status_code == 403
    real["status"] = "RETURNED"
    follow(app)
    send(app, "bonuses")
    assert stand_in.received() == {real["participant"]: 900} and not due(app)
    assert "Places taken: 0 of" in wary(app, "status").output
    assert text_of(signed_in(app).get("pay")).count("Prolific has no submission under this ID") == 3


def test_a_flood_of_idle_runs_shuts_nobody_out(make_study, monkeypatch, let_pass):
    monkeypatch.setattr(quota, "MOST_IDLE", 5)

    def flood(app, count):
        for number in range(count):
            (visitor := Visitor(in_process_client(app))).consent(visitor.consent_form(prolific(f"f{number}")))

    flood(large := make_study(STEPS[:1], quota=6), 8)
    for number in range(6):
        completer(large, f"real{number}")
    assert "is full" in arrive(large, prolific("late")).text

    flood(small := make_study(STEPS[:1], quota=3), 3)
    assert "is full" in arrive(small, prolific("real")).text
    let_pass(200)
    assert "ticket" in arrive(small, prolific("real")).text


def test_a_later_visit_is_open_to_those_who_are_due(make_study, stand_in, let_pass):
    app = make_study(status="pilot")
    first = {"name": "first", "steps": STEPS[:1], "codes": {"completed": "F1RST"}}
    second = {"name": "second", "steps": STEPS[1:2], "opens_after_days": 1, "closes_after_days": 3}
    second |= {"when": "first.demographics.age < 40", "pay": {"reward": 4}}
    write_folder(folder_of(app), [], visits=[first, second], pay=PAY, recruiter="prolific")
    study = publish(app, visit="first")
    keen, slow, older = people = [stand_in.start(study) for _ in range(3)]
    for one, age in zip(people, (20, 30, 50), strict=True):
        do_step(app, join(app, stand_in.query(one)), age)
        stand_in.submit(one, "F1RST")
    later = publish(app, visit="second")
    [invited] = stand_in.groups.values()
    assert not invited
    let_pass(1.5 * 86400)
    follow(app)
    assert invited == {keen["participant"], slow["participant"]}

    again = stand_in.start(later, keen["participant"])
    assert arrive(app, stand_in.query(keen) | {"visit": "second"}).status_code == 403
    finish(app, join(app, stand_in.query(again)))
    stand_in.submit(again, DETAILS["codes"]["completed"])
    let_pass(2 * 86400)
    follow(app)
    send(app, "approvals")
    assert not invited and stand_in.count("POST", "bulk-approve") == 2
    assert [stand_in.received()[one["participant"]] for one in (keen, slow, older)] == [1300, 900, 900]


def test_the_stand_in_keeps_to_prolifics_description(app, stand_in):
    """Every test's exchanges are checked as it ends. This shows that the check can fail."""
    reference(description.FILE)
    assert all(method.lower() in description.description()["paths"][path] for method, path in ROUTES)
    publish(app)
    draft = next(one for one in stand_in.exchanges if one.template == "/api/v1/studies/")
    for wrong in ({"rewards": 1}, {"reward": "9.00"}, {"device_compatibility": ["phone"]}):
        with pytest.raises(ValidationError):
            description.check(draft._replace(body=draft.body | wrong))
