"""Small study folders, and ways to take part in them without a browser."""

import csv
import json
from unittest import mock

import httpx

from app.db import runs
from app.db.connections import lock_study
from app.db.history import History
from app.db.tables import db
from app.management.edits import current_protocol
from app.simulation import direct
from app.simulation.people import simulate_person
from app.simulation.playing import records_of, run_of
from app.simulation.visitor import Visitor

DETAILS = {
    "title": "Test study",
    "contact": "lab@example.org",
    "recruiter": ["prolific", "plain"],
    "consent_statements": ["I have read this.", "I agree."],
    "codes": {
        "completed": "C0MPLETE",
        "no_consent": "N0",
        "wrong_device": "DEV1CE",
        "screened_out": "SCREEN",
    },
}
GAME = {"kind": "asteroids", "trials": 20}


def in_process_client(app):
    return httpx.Client(transport=httpx.WSGITransport(app), base_url="http://localhost/")


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(_toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


def write_folder(folder, steps, **details):
    folder.mkdir(parents=True, exist_ok=True)
    keys = DETAILS | details | {"steps": steps}
    (folder / "study.toml").write_text("".join(f"{key} = {_toml(value)}\n" for key, value in keys.items()))
    (folder / "consent.md").write_text("# Information\n\nThis takes {minutes} minutes.")
    (folder / "debrief.md").write_text("# Debrief\n\nThank you.")
    return folder


def prolific(person="person1", session="session1"):
    return {"PROLIFIC_PID": person, "STUDY_ID": "study1", "SESSION_ID": session}


def set_status(app, status):
    with app.app_context():
        lock_study().status = status
        db.session.commit()


def join(app, query=None, client=None):
    """A visitor who has consented and has the first step's page open."""
    visitor = Visitor(client or in_process_client(app))
    visitor.consent(visitor.consent_form(query))
    visitor.load_step()
    visitor.post("open").raise_for_status()
    return visitor


def plain_player(step, visit="1", group=""):
    """Plays the game or fills in a form, without loading the models."""
    import numpy as np

    from app.questionnaires.respondent import Respondent
    from app.tasks.asteroids.records import belt_record, control_record

    if step.kind == "page":
        return step.simulated_record
    if step.kind == "own":
        return step.simulated_player([{"rt": 300, "points": 2}, {"rt": 410, "points": 0}])
    if step.kind == "asteroids":
        return lambda view: belt_record(step.schedule, view, 0.2 + 0.6 * (view["belt"] % 2))
    if step.kind == "bart":
        return lambda view: {"action": "pump" if view["rung"] < 3 else "bank", "rt": 300}
    if step.kind == "asteroids-control":
        return lambda view: control_record(view, 0.5, np.random.default_rng(view["belt"]))
    if step.kind == "predator":
        return lambda view: {"action": "go" if view["rung"] < 2 else "stop", "rt": 300}
    if step.kind == "free-choice":
        return lambda view: {"choice": "a" if view["option"] else "free", "rt": 300}
    return Respondent(np.random.default_rng(0), 0.0).player(step)


def simulate(seed, player_for=plain_player, group="", way=direct.take_part):
    """A simulated person, within the study's context."""
    return simulate_person(way, current_protocol()[1], seed, player_for, group)


def step_records(app, visitor, player_for=plain_player):
    """Every record of the visitor's current step, unsent."""
    with app.app_context():
        step = runs.step_of(run := run_of(visitor), visitor.link["step"])
        start = step.start_knowing(History.around(run).facts(step.needs()))
    return list(records_of(step, player_for(step), start))  # a crowd would hold every connection meanwhile


def finish(app, visitor):
    while visitor.load_step():
        visitor.post("open").raise_for_status()
        records = step_records(app, visitor)
        for start in range(0, len(records), 100):
            visitor.post("records", records[start : start + 100]).raise_for_status()
    return visitor


def export_around(app, out, meanwhile):
    """Export, and call `meanwhile` before each run is read."""
    from app.export import dataset

    def entries_of(*arguments):
        meanwhile()
        return runs.entries_of(*arguments)

    with app.app_context(), mock.patch.object(dataset, "entries_of", entries_of):
        return dataset.export_dataset(out, dataset.ExportOptions())


def exported(app, out, **options):
    """Export, and return {file stem: rows as dicts of text}."""
    from app.export import ExportOptions, export_dataset

    with app.app_context():
        export_dataset(out, ExportOptions(**options))
    return {
        path.name.removesuffix("_data.csv"): list(csv.DictReader(path.read_text("utf-8").splitlines(True)))
        for path in (out / "data").glob("*.csv")
    }
