"""A paid study, and what its people and its researcher do."""

import re
from html import unescape

from app.db.tables import db
from app.management.prolific import drafts, following
from app.payments import batches, ledger, sending
from app.recruiting.prolific.draft import Choices
from app.simulation.playing import run_of
from tests.studies import in_process_client, step_records

PAY = {"reward": 9, "screened_out": 0.25}
BALLOONS = {"kind": "bart", "balloons": 2, "bonus_per_100_points": 5}
STEPS = [{"kind": "demographics"}, BALLOONS | {"name": "first"}, BALLOONS | {"name": "second"}]


def publish(app, places=50, visit=None, kind="live", **choices):
    with app.app_context():
        door = drafts.door_of(visit, None)
        study = drafts.make_draft(door, kind, None, "http://localhost/", Choices(places, "Play.", **choices))
        drafts.publish(study, drafts.quote(study).cents)
    return study


def follow(app):
    with app.app_context():
        return following.follow_all()


def do_step(app, visitor, age=30):
    visitor.load_step()
    visitor.post("open").raise_for_status()
    records = step_records(app, visitor)
    if "answers" in records[0]["data"]:
        records[0]["data"]["answers"][0]["value"] = age
    visitor.post("records", records).raise_for_status()


def withdraw(app, visitor):
    with app.app_context():
        code = run_of(visitor).receipt_code
    in_process_client(app).post("withdraw", data={"code": code}).raise_for_status()


def accounts(app):
    """By recruiter's ID."""
    with app.app_context():
        return {one.listed_id: one for one in ledger.accounts().values()}


def due(app):
    return {person: one.standing.due for person, one in accounts(app).items() if one.standing.due}


def states(app):
    with app.app_context():
        return [batch.state for batch, *_ in reversed(batches.history())]


def send(app, purpose):
    """Confirms what is shown, for each study. Returns the last outcome."""
    sent = None
    with app.app_context():
        for waiting in batches.dues("live", ledger.accounts().values()):
            if waiting.purpose == purpose:
                shown = sending.next_to_send("live", purpose, waiting.group)[0]
                sent = sending.send("live", purpose, waiting.group, sending.digest(shown))
        db.session.close()
    return sent


def form_of(page, label):
    """The address and hidden fields of the form with that button, as a browser would send them."""
    [form] = [form for form in re.findall(r"<form.*?</form>", page.text, re.DOTALL) if f">{label}" in form]
    action = re.search(r'action="([^"]+)"', form)
    fields = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
    return unescape(action[1]) if action else str(page.url), {name: unescape(value) for name, value in fields}


def click(researcher, page, label, **typed):
    address, fields = form_of(page, label)
    return researcher.client.post(address, data=fields | typed)


def text_of(page):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", page.text)).split())
