"""What any release wrote must open, whole, in this one. Never edit these folders: add one with record.py."""

import csv
import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from analysis.fitting import Export, load_trials
from app.factory import create_app
from app.simulation.visitor import Visitor
from tests.researcher import wary
from tests.studies import exported, finish, in_process_client, join, prolific, step_records

SAMPLES = sorted(path.parent for path in Path(__file__).parent.glob("*/database.sql"))
WITH_OWN_TASK = [path for path in SAMPLES if path.name.endswith("-own-task")]
RELEASES = [path for path in SAMPLES if path not in WITH_OWN_TASK]


def each_of(samples):
    return pytest.mark.parametrize("release", samples, ids=lambda path: path.name)


def database_file(release, path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript((release / "database.sql").read_text("utf-8"))
    return path


def opened(release, tmp_path):
    folder = shutil.copytree(release / "study", tmp_path / "study")
    database_file(release, folder / "wary.sqlite")
    return create_app(folder)


@each_of(SAMPLES)
def test_its_database_exports_all_that_it_did_then(release, tmp_path):
    assert_same_export(release, opened(release, tmp_path), tmp_path)


@each_of(SAMPLES)
def test_its_backup_restores_whole_into_an_empty_study(either_database, release, tmp_path):
    app = create_app(shutil.copytree(release / "study", tmp_path / "study"))
    assert wary(app, "restore", database_file(release, tmp_path / "backup.sqlite")).exit_code == 0
    assert_same_export(release, app, tmp_path)


def assert_same_export(release, app, tmp_path):
    tables = exported(app, tmp_path / "export")
    for path in (release / "export/data").iterdir():
        then = list(csv.DictReader(path.read_text("utf-8").splitlines(True)))
        for old, new in zip(then, tables[path.name.removesuffix("_data.csv")], strict=True):
            if old.get("status") == "in_progress":
                old["status"] = new["status"] if new["status"] == "abandoned" else old["status"]  # with time
            assert old.items() <= new.items()


@each_of(SAMPLES)
def test_its_consent_pages_still_say_what_people_agreed_to(release, tmp_path):
    exported(opened(release, tmp_path), tmp_path / "export")
    then, now = (json.loads((folder / "export/study.json").read_bytes()) for folder in (release, tmp_path))
    assert then["protocols"]
    for version, protocol in then["protocols"].items():
        assert now["protocols"][version]["consent"] == protocol["consent"]


@each_of(RELEASES)
def test_a_person_in_mid_game_can_go_on(release, tmp_path):
    visitor = Visitor(in_process_client(app := opened(release, tmp_path)))
    visitor.key = visitor.client.get("", params=prolific("midway", "s2")).text.split("/run/")[1][:10]
    assert visitor.load_step() and visitor.post("open").json()["next_seq"] == 5
    assert visitor.post("records", step_records(app, visitor)).json()["done"]


@each_of(RELEASES)
def test_its_export_loads_for_every_task(release):
    tasks = Export(release / "export").tasks()
    assert {"asteroids", "bart", "free-choice", "predator"} <= set(tasks)
    for task in tasks:
        assert load_trials(release / "export", task).frame.participant.nunique() == 1


@each_of([path for path in RELEASES if path.name >= "0004"])
def test_its_visits_withdrawals_ledger_and_text_still_stand(release, tmp_path):
    app = opened(release, tmp_path)
    then, now = (
        [(row["run"], row["earned"], row["paid_approval"]) for row in csv.DictReader(text.splitlines())]
        for text in ((release / "ledger.csv").read_text("utf-8"), wary(app, "pay", "--ledger").stdout)
    )
    assert len(then) == 4 and now == then
    assert "has left the study" in in_process_client(app).get("", params=prolific("leaver", "s5")).text
    assert wary(app, "invite", "third").stdout == "finished\n"
    assert finish(app, join(app, prolific("finished", "s6") | {"visit": "third"})).key.endswith("-third")
    assert "Assistance" in in_process_client(app).get("", params=prolific("newcomer", "s7")).text


@each_of(WITH_OWN_TASK)
def test_its_own_task_is_served_as_it_was_and_its_rows_are_scored(release, tmp_path):
    trials = load_trials(release / "export", release / "export/models/mine.toml")
    assert sorted(trials.family.describe(trials.frame).speed) == [400]  # of the counted attempt

    app = opened(release, tmp_path)
    (tmp_path / "study/tasks/mine/art/dot.svg").unlink()  # so it can come only from the database
    visitor = Visitor(in_process_client(app))
    visitor.key = visitor.client.get("", params=prolific("midway", "s2")).text.split("/run/")[1][:10]
    base = re.search(r'"base": ?"([^"]+)"', visitor.client.get(f"run/{visitor.key}").text)[1]
    assert (
        visitor.client.get(f"{base}art/dot.svg").text
        == (release / "study/tasks/mine/art/dot.svg").read_text()
    )
    assert visitor.load_step()
    end = {"seq": visitor.post("open").json()["next_seq"], "data": {"event": "end", "ending": "finished"}}
    assert visitor.post("records", [end]).json()["done"]
    people = exported(app, tmp_path / "export")["description-participants"]
    assert [(one["mine_attempts"], float(one["bonus"])) for one in people] == [("2", 0.6), ("1", 0.2)]
