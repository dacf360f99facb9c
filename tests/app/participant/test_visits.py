"""One person, several visits."""

import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import pytest

from app.errors import WaryError
from app.simulation.visitor import Visitor
from tests.app.participant.course import (
    AGE,
    ASK,
    FILES,
    RATE,
    answer,
    arrive,
    attend,
    let_days_pass,
    link,
    runs,
    visit,
)
from tests.researcher import files_holding, signed_in, wary
from tests.studies import exported, finish, in_process_client, join, plain_player, simulate, write_folder

RETEST = visit(
    "retest",
    when="mood.worry >= 5",
    opens_after_days=14,
    closes_after_days=21,
    codes={"completed": "AGAIN"},
    pay={"reward": 7},
)


@pytest.fixture
def app(make_study):
    return make_study([], files=FILES, visits=[visit("first"), RETEST], pay={"reward": 1})


def exit_page(visitor):
    return visitor.client.get(f"run/{visitor.key}/finish").text


def test_early_late_and_uninvited_people_are_told_so(app):
    assert "It opens for you on" in exit_page(attend(app, link("worried"), 8))
    assert "no more parts" in exit_page(attend(app, link("calm"), 1))
    join(app, link("unfinished"))

    def told(person):
        page = arrive(app, link(person, "retest"))
        assert page.status_code == 403 and "ticket" not in page.text and "Prolific" in page.text
        return page.text

    assert "too early" in told("worried")
    let_days_pass(app, 13.9)
    assert "too early" in told("worried")
    let_days_pass(app, 0.2)
    assert arrive(app, link("worried", "retest")).status_code == 200
    assert "Only some people are asked back" in told("calm")
    assert "finished an earlier part" in told("unfinished") and "finished an earlier part" in told("stranger")
    form = (visitor := Visitor(in_process_client(app))).consent_form(link("worried", "retest"))
    let_days_pass(app, 7)
    assert "has passed" in told("worried") and "has passed" in visitor.client.post("consent", data=form).text
    assert arrive(app, link("worried", "retset")).status_code == 400
    assert len(runs(app)) == 3


def test_a_person_keeps_one_pseudonym_and_each_visit_has_its_own_code_and_pay(either_database, app, tmp_path):
    first = attend(app, link("ann"), 8)
    let_days_pass(app, 14)
    second = Visitor(first.client)
    form = second.consent_form(link("ANN", "retest"))
    second.consent(form)
    second.consent(form)
    assert second.pseudonym == first.pseudonym and second.key != first.key
    assert "AGAIN" not in first.client.get(f"run/{first.key}/finish").text
    second.load_step(), second.post("open")
    assert first.post("records", [{"seq": 1, "data": {}}]).json()[
        "done"
    ]  # the first visit's page is still its own
    let_days_pass(app, 30)  # what was begun in time may be finished
    answer(app, second, 6)
    assert "AGAIN" in exit_page(second)
    assert (
        "C0MPLETE"
        in first.client.get(
            re.search(r"run/\w+", first.client.get("", params=link("ann")).text)[0] + "/finish"
        ).text
    )

    tables = exported(app, tmp_path / "export")
    people = [
        (row["participant"], row["visit"], row["mood_worry"]) for row in tables["description-participants"]
    ]
    assert people == [(first.pseudonym, "first", "8"), (first.pseudonym, "retest", "6")]
    assert [row["visit"] for row in tables["description-answers"]] == ["first", "retest"]


def test_an_id_in_other_letter_case_is_the_same_person(app):
    join(app, {"workerId": "A1B2", "assignmentId": "x", "hitId": "h", **pilot(app)})
    assert "already started" in arrive(app, {"workerId": "a1b2", "assignmentId": "y", "hitId": "h"}).text


def pilot(app):
    return {"pilot": re.search(r"pilot=(\w+)", wary(app, "links").output)[1]}


def test_a_personal_link_leads_back_and_a_shared_browser_does_not(app):
    first = attend(app, {}, 8)
    address = unescape(re.search(r'id="personal-link"[^>]*href="([^"]+)"', exit_page(first))[1])
    own = dict(parse_qsl(urlsplit(address).query))
    assert "too early" in arrive(app, own).text
    let_days_pass(app, 14)
    assert "personal link" in first.client.get("", params={"visit": "retest"}).text
    assert arrive(app, {"person": own["person"][:-1]}).status_code == 400
    assert own["person"] in wary(app, "invite", "retest").stdout
    second = join(app, own)
    assert second.pseudonym == first.pseudonym
    assert f"/run/{second.key}" in arrive(app, own).text
    second.client.post("withdraw", data={"code": runs(app)[0].resume_code})
    assert "You have left" in arrive(app, own).text and "You have left" in second.client.get("").text


def test_one_withdrawal_erases_every_visit_and_its_backups(either_database, app):
    attend(app, link("leaver"), 8)
    let_days_pass(app, 14)
    second = attend(app, link("leaver", "retest"), 3)
    codes = [run.receipt_code for run in runs(app)]
    wary(app, "backup")
    second.client.post("withdraw", data={"code": codes[0]}).raise_for_status()
    assert runs(app) == [] and not any(files_holding(app, code) for code in codes)
    assert "has left the study" in arrive(app, link("leaver", "retest")).text


def test_someone_screened_out_cannot_withdraw_and_try_another_age(either_database, make_study):
    app = make_study([AGE, RATE])
    backup = wary(app, "backup").stdout.strip()
    early_form = Visitor(in_process_client(app)).consent_form(link("minor"))
    minor = attend(app, link("minor"), 15)
    minor.client.post("withdraw", data={"code": runs(app)[0].resume_code}).raise_for_status()
    assert wary(app, "restore", backup).exit_code == 0
    for page in (
        arrive(app, link("minor")),
        arrive(app, link("MINOR")),
        minor.client.post("consent", data=early_form),
    ):
        assert page.status_code == 403 and "has left the study" in page.text
    assert runs(app) == [] and not files_holding(app, "minor")


def test_someone_too_young_to_consent_is_only_counted(make_study, tmp_path):
    app = make_study([ASK, AGE, RATE], files=FILES)
    minor, _ = attend(app, link("minor"), 4, 15), attend(app, link("senior"), 4, 80)
    out = tmp_path / "out"
    assert [row["age"] for row in exported(app, out)["description-participants"]] == ["80"]
    assert not [path for path in out.rglob("*.*") if minor.pseudonym in path.read_text("utf-8")]
    assert "1 person too young to consent" in (out / "dataset_description.json").read_text("utf-8")


@pytest.mark.parametrize("query", [link("ann"), {}])
def test_declining_in_one_tab_after_consenting_in_another_tells_the_truth(app, query):
    visitor = Visitor(in_process_client(app))
    one_tab, other_tab = visitor.consent_form(query), visitor.consent_form(query)
    assert "Nothing about you was stored" in visitor.client.post("leave/no_consent", data=one_tab).text
    visitor.consent(one_tab)
    for form in (one_tab, other_tab):
        page = visitor.client.post("leave/no_consent", data=form).text
        assert "Nothing about you was stored" not in page and f"/run/{visitor.key}" in page


def test_declining_a_later_visit_says_that_the_earlier_is_kept(app):
    attend(app, link("ann"), 8)
    let_days_pass(app, 14)
    form = (visitor := Visitor(in_process_client(app))).consent_form(link("ann", "retest"))
    assert "earlier visits are kept" in visitor.client.post("leave/no_consent", data=form).text


def test_each_visit_has_its_own_quota(make_study):
    app = make_study([ASK], files=FILES, quota=2, visits=[visit("later", quota=1)])
    _, bob = (attend(app, link(name), 1) for name in ("ann", "bob"))
    join(app, link("ann", "later"))
    assert "is full just now" in exit_page(bob) and wary(app, "invite", "later").stdout == ""
    assert "is full" in arrive(app, link("bob", "later")).text and "is full" in arrive(app, link("cy")).text


def test_conditions_are_drawn_when_they_first_matter_and_carry_over(make_study):
    def session(name, a, b):
        return visit(
            name, ASK, RATE, conditions={"ab": {"mood": {"per_page": a}}, "ba": {"mood": {"per_page": b}}}
        )

    visits = [visit("screening"), session("one", 1, 2), session("two", 2, 1)]
    app = make_study([], files=FILES, visits=visits, counterbalance=["mood", "ratings"])
    for name in "abcd":
        attend(app, link(name), 1)
        finish(app, join(app, link(name, "one")))
    for name in "dbca":
        join(app, link(name, "two"))
    cells = {
        name: {run.pseudonym: (run.condition, run.step_order) for run in runs(app) if run.visit == name}
        for name in ("screening", "one", "two")
    }
    assert set(cells["screening"].values()) == {("", "mood")}
    assert len(set(cells["one"].values())) == 4 and cells["two"] == cells["one"]


def test_a_follow_up_can_be_added_to_a_study_that_has_begun_but_no_visit_renamed(make_study):
    app = make_study([ASK], files=FILES)
    attend(app, link("ann"), 8), attend(app, link("bob"), 2)
    write_folder(folder := app.config["STUDY_FOLDER"], [], visits=[visit("baseline"), visit("later")])
    assert 'have made the visit "1"' in wary(app, "status").output
    later = visit(
        "later",
        ASK,
        RATE | {"when": "visit_1.mood.worry > mood.worry"},
        when="mood.worry > 5",
        codes={"completed": "L8R"},
    )
    write_folder(folder, [ASK], visits=[later])
    assert wary(app, "invite", "later").stdout == "ann\n"
    assert attend(app, link("ann", "later"), 3).link["step"] == 1


def test_the_console_and_the_command_show_who_is_due_and_attrition(app):
    for name, worry in (("missed", 9), ("calm", 1)):
        attend(app, link(name), worry)
    let_days_pass(app, 8)
    for name in ("due", "back", "excluded"):
        attend(app, link(name), 9)
    let_days_pass(app, 15)
    attend(app, link("early"), 9), attend(app, link("back", "retest"), 9)
    assert wary(app, "exclude", "excluded", "--reason", "A bot").exit_code == 0

    assert wary(app, "invite", "retest").stdout == "due\n"
    assert "first visit" in wary(app, "invite", "first").output
    assert "Did you mean retest" in wary(app, "invite", "retset").output
    # Invited, complete, here now, due, not yet open, dropped out, missed, screened out, lost
    assert re.search(r"retest +4 +1 +0 +1 +1 +0 +1 +0 +25%", wary(app, "status").output)
    researcher = signed_in(app)
    assert "<code>due</code>" in researcher.get("visits").text
    [_header, line] = researcher.post("visits/retest/invitations").text.splitlines()
    assert ",prolific,due,," in line
    assert "of 1 who started" in researcher.get("?visit=retest").text
    assert runs(app)[-1].key in researcher.post("participants/find", text="BACK").text


def test_an_exclusion_is_of_the_person_unless_it_names_a_visit(make_study):
    app = make_study([ASK], files=FILES, visits=[visit("later")])
    attend(app, link("ann"), 1), attend(app, link("ann", "later"), 1)
    for options, reasons in (
        (["--reason", "Bot"], ["Bot", "Bot"]),
        (["--undo", "--visit", "1"], [None, "Bot"]),
        (["--undo"], [None, None]),
    ):
        assert wary(app, "exclude", "ann", *options).exit_code == 0
        assert [run.exclusion_reason for run in runs(app)] == reasons


def test_a_simulation_makes_every_visit_that_is_meant_for_it_without_waiting(make_study):
    page = {"kind": "page", "file": "about.md", "min_seconds": 60}
    visits = [
        visit("first", ASK, page, RATE | {"when": 'group == "patient"'}),
        visit("patients", when='group == "patient"', opens_after_days=7),
        visit("all", after="first", opens_after_days=99),
    ]
    app = make_study([], files=FILES | {"about.md": "# About"}, groups=["patient", "control"], visits=visits)
    with app.app_context():
        for seed, group in enumerate(("patient", "control")):
            simulate(seed, plain_player, group)
        with pytest.raises(WaryError, match="incomplete"):
            simulate(3, plain_player, "typo")
    assert [(run.visit, run.step_index) for run in runs(app) if run.status == "complete"] == [
        *[("first", 3), ("patients", 1), ("all", 1)],
        *[("first", 2), ("all", 1)],
    ]
    assert len({run.seed for run in runs(app)}) == 5
