"""The studies that are timed, and the people in them."""

import re

from sqlalchemy import insert, select, update

from app.db.tables import Identity, Participant, Run, db
from app.management.people import recruiter_key
from app.questionnaires import sheet
from app.questionnaires.instruments import INSTRUMENTS
from app.settings.editing import edited
from tests.researcher import filled_in
from tests.studies import DETAILS

TASK_PAGE = "<!doctype html><title>Task</title><script>wary.save({ rt: 1 }); wary.finish();</script>"


def install_wording(study):
    sheet.install(study, filled_in(sheet.blank(study, list(INSTRUMENTS), "csv")), "sheet.csv")


def make_ready(study):
    """Fill in all that `wary init` leaves to the researcher."""
    install_wording(study)
    for path in (*study.glob("*.md"), study / "study.toml"):
        path.write_text(re.sub(r"\[FILL IN[^]]*]", "lab@example.org", path.read_text()))
    with edited(study / "study.toml") as values:
        values |= {"codes": DETAILS["codes"], "quota": 100_000}
        values["pay"]["reward"] = 9


def as_if_recruited(app, study_id):
    """Make the simulated runs live ones from Prolific. Returns (run's key, person's ID, submission's ID)s."""
    with app.app_context():
        db.session.execute(update(Run).values(kind="live"))
        ids, identities, found = {}, [], []
        for run in db.session.execute(select(Run.id, Run.key, Run.pseudonym).order_by(Run.id)):
            person, submission = ids.setdefault(run.pseudonym, f"{run.id:024x}"), f"f{run.id:023x}"
            identities.append({"run_id": run.id, "person_id": person, "session_id": submission})
            found.append((run.key, person, submission))
        db.session.execute(insert(Identity).values(recruiter="prolific", study_id=study_id), identities)
        keys = [
            {"pseudonym": name, "recruiter_key": recruiter_key("prolific", one)} for name, one in ids.items()
        ]
        db.session.execute(update(Participant), keys)
        db.session.commit()
    return found
