"""Save a study folder, database and export in today's formats, for later releases to open.

python -m tests.formats.record tests/formats/NAME
python -m tests.formats.record tests/formats/NAME-own-task
"""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from app.cli._population import Population
from app.db.connections import lock_study
from app.db.tables import db
from app.factory import create_app
from app.simulation.playing import run_of
from app.study.loading import load_protocol
from app.study.scaffold import write_study
from tests import own_tasks, studies
from tests.app.participant.course import FILES, answer
from tests.researcher import wary
from tests.studies import exported, join, plain_player, prolific, step_records

SETTINGS = """
groups = ["worried"]
stratify_by = "group"
"""
MORE = """
[pay]
reward = 3

[[steps]]
kind = "predator"
trials = 4

[[visits]]
name = "second"
pay = { reward = 1 }
codes = { completed = "SECOND" }
conditions = { short.about.min_seconds = 1, long.about.min_seconds = 2 }
steps = [
  { kind = "questionnaire", instrument = "mood" },
  { kind = "ratings", when = "mood.worry < 5" },
  { kind = "page", file = "about.md" },
]
rules = [{ name = "worried", when = "mood.worry >= 9", then = ["flag", "alert"], group = "worried" }]

[[visits]]
name = "third"
when = 'group == "worried" and second.mood.worry >= 9 and visit_1.bart.points is not blank'
steps = [{ kind = "ratings", when = 'condition == "short"' }, { kind = "page", file = "about.md" }]
"""
OTHER_FILES = {
    "translation-en.json": '{"Help": {"other": "Assistance"}}\n',
    "about.md": "# About\n\n![A dot](dot.svg)\n",
    "dot.svg": '<svg xmlns="http://www.w3.org/2000/svg"><circle cx="9" cy="9" r="9"/></svg>\n',
}
OWN_TASK = "-own-task"
OWN_FILES = own_tasks.plain_task("wary.finish()", **{"art/dot.svg": OTHER_FILES["dot.svg"]}) | {
    "models/mine.toml": 'rows = { phase = "test" }\n\n[summaries.speed]\nmedian = "rt"\n'
}


def write_folder(folder):
    write_study(folder, demo=True)
    (folder / "questionnaires").mkdir()
    settings = SETTINGS + (folder / "study.toml").read_text("utf-8") + MORE
    for name, text in (FILES | OTHER_FILES | {"study.toml": settings}).items():
        (folder / name).write_text(text, "utf-8")


def play(app, visitor, stop_at=None):
    plans = load_protocol(app.config["STUDY_FOLDER"]).all_plans
    modelled = Population([plan.build() for plan in plans], 1, seed=0).players(0)
    while visitor.load_step() and visitor.link["step"] != stop_at:
        visitor.post("open").raise_for_status()
        for record in step_records(
            app, visitor, modelled if visitor.key == visitor.pseudonym else plain_player
        ):
            visitor.post("records", [record]).raise_for_status()


def take_part(app):
    play(app, join(app, prolific("finished", "s1")))
    play(app, midway := join(app, prolific("midway", "s2")), stop_at=1)
    midway.post("open")
    midway.post("records", step_records(app, midway)[:5]).raise_for_status()
    answer(app, again := join(app, prolific("finished", "s3") | {"visit": "second"}), 9)
    play(app, again)
    play(app, leaver := join(app, prolific("leaver", "s4")), stop_at=1)
    with app.app_context():
        code = run_of(leaver).resume_code
    leaver.client.post("withdraw", data={"code": code}).raise_for_status()


def pay(app, target):
    assert wary(app, "pay", "--make", "approvals", "--out", app.config["STUDY_FOLDER"]).exit_code == 0
    assert wary(app, "pay", "--paid", 1).exit_code == 0
    (target / "ledger.csv").write_text(wary(app, "pay", "--ledger").stdout, "utf-8")


def write_own_folder(folder):
    bonus = {"bonus_column": "points", "bonus_per_point": 0.1, "max_bonus": 1}
    studies.write_folder(folder, [own_tasks.OWN | bonus | {"columns": {"points": "Won on the trial"}}])
    for name, text in OWN_FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def play_own_task(app):
    """One person finishes at their second attempt, and one is midway."""

    def rows(*times):
        trials = [{"phase": "test", "rt": rt, "points": 2, "note": "Typed words"} for rt in times]
        changes = [[0, index, row, ["Typed words"]] for index, row in enumerate(trials)]
        return {"event": "rows", "text": json.dumps(changes), "points": 2 * len(times)}

    studies.set_status(app, "live")
    begin, end = {"event": "begin"}, {"event": "end", "ending": "finished"}
    for person, session, events in (
        ("finished", "s1", [begin, rows(900), begin, rows(300, 400, 800), end]),
        ("midway", "s2", [begin, rows(500)]),
    ):
        visitor = join(app, prolific(person, session))
        first = visitor.post("open").json()["next_seq"]
        records = [{"seq": seq, "data": data} for seq, data in enumerate(events, first)]
        visitor.post("records", records).raise_for_status()
        visitor.load_step()


def record(target):
    is_own = target.name.endswith(OWN_TASK)
    with tempfile.TemporaryDirectory() as scratch:
        (write_own_folder if is_own else write_folder)(folder := Path(scratch))
        shutil.copytree(folder, target / "study", ignore=shutil.ignore_patterns(".*"))
        with (app := create_app(folder)).app_context():
            lock_study().secret = "for tests only"
            db.session.commit()
        (play_own_task if is_own else take_part)(app)
        pay(app, target)
        exported(app, target / "export")
        with closing(sqlite3.connect(folder / "wary.sqlite")) as database:
            (target / "database.sql").write_text("\n".join(database.iterdump()) + "\n", "utf-8")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
