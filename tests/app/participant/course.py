"""Small studies with rules and visits, and people who give chosen answers in them."""

from sqlalchemy import select, update

from app.db.tables import Run, db
from tests.studies import in_process_client, join, prolific, step_records

MOOD = """
title = "Mood"
[[items]]
name = "worry"
type = "number"
text = "How much do you worry?"
min = 0
max = 10
"""
FILES = {"questionnaires/mood.toml": MOOD}
ASK = {"kind": "questionnaire", "instrument": "mood"}
RATE = {"kind": "ratings"}
AGE = {"kind": "demographics"}


def visit(name, *steps, **keys):
    return {"name": name, "steps": list(steps or [ASK]), **keys}


def link(person, visit=None, **more):
    return prolific(person, f"{person}-{visit}") | ({"visit": visit} if visit else {}) | more


def arrive(app, query):
    return in_process_client(app).get("", params=query)


def answer(app, visitor, *values):
    """Finish the current step, whose first answers are these, and open the next."""
    records = step_records(app, visitor)
    for given, value in zip(records[-1]["data"].get("answers", []), values, strict=False):
        given["value"] = value
    reply = visitor.post("records", records).raise_for_status().json()
    if visitor.load_step():
        visitor.post("open").raise_for_status()
    return reply


def attend(app, query, *values):
    """Begin a visit, and give one answer in each of its first steps."""
    visitor = join(app, query)
    for value in values:
        answer(app, visitor, value)
    return visitor


def let_days_pass(app, days):
    with app.app_context():
        times = (Run.consented_at, Run.last_seen_at, Run.finished_at)
        db.session.execute(update(Run).values({time: time - days * 86400 for time in times}))
        db.session.commit()


def runs(app):
    with app.app_context():
        return db.session.scalars(select(Run).order_by(Run.id)).all()
