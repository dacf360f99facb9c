"""Time the ledger and the following of Prolific, against the stand-in.

python -m tests.benchmarks.pay_at_scale [PEOPLE]
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

from sqlalchemy import select, update

from app.db.tables import Identity, Run, db
from app.factory import create_app
from app.payments import reconciliation
from tests.benchmarks.console_at_scale import copy_run
from tests.prolific.lab import PAY, STEPS, follow, publish, send
from tests.prolific.stand_in import TOKEN, StandIn
from tests.researcher import signed_in
from tests.studies import finish, in_process_client, join, write_folder


def timed(label, action):
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{label}: {1000 * wall:.0f} ms, {1000 * cpu:.0f} ms of CPU")


def populate(app, prolific, study, people):
    finish(app, join(app, prolific.query(prolific.start(study))))
    rng = random.Random(0)
    with app.app_context():
        model = db.session.execute(select(Run.__table__)).one()
        for _ in range(people - 1):
            copy_run(model, time.time() - 7200, rng, with_records=False)
        db.session.execute(update(Identity).values(study_id=study))
        db.session.commit()
        [first] = prolific.submissions.values()
        prolific.submit(first, "C0MPLETE")
        for person, key in db.session.execute(select(Identity.person_id, Identity.session_id)):
            prolific.submissions[key] = first | {"id": key, "participant": person, "bonus_payments": []}


def main(folder, people):
    prolific = StandIn()
    prolific.page_limit = 100
    os.environ.update(WARY_PROLIFIC_URL=prolific.url, WARY_PROLIFIC_TOKEN=TOKEN)
    app = create_app(write_folder(folder, STEPS, pay=PAY))
    populate(app, prolific, study := publish(app, places=people + 1), people)
    researcher = signed_in(app)
    timed("The first round of following", lambda: follow(app))
    timed("A round with no news", lambda: follow(app))
    timed("Sending 200 bonuses", lambda: send(app, "bonuses"))
    timed("Sending up to 1,000 approvals", lambda: send(app, "approvals"))
    for page in ("pay", "prolific", ""):
        researcher.get(page)
        timed(f"/console/{page}", lambda page=page: researcher.get(page).raise_for_status())
    rows = "".join(
        f"{one['id']},{one['participant']},{one['status']}\n" for one in prolific.submissions.values()
    )
    with app.app_context():
        export = f"Submission id,Participant id,Status\n{rows}".encode()
        timed("Comparing a file", lambda: reconciliation.compare(export, "export.csv"))
    query = prolific.query(prolific.start(study))
    timed("A verified arrival", lambda: in_process_client(app).get("", params=query).raise_for_status())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 4000)
