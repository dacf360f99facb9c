"""A study of two visits, with a safety rule and a lab's own task. Its export is left for the fits."""

import os
import shutil
import threading
from unittest import mock

from sqlalchemy import delete
from werkzeug import Request, Response
from werkzeug.serving import make_server

from app.db.tables import Run, db
from app.study.scaffold import EXAMPLES
from tests.benchmarks.interfaces.studies import TASK_PAGE, as_if_recruited, install_wording
from tests.studies import DETAILS, write_folder

MOOD = {"kind": "questionnaire", "instrument": "phq9"}
ANXIETY = {"kind": "questionnaire", "instrument": "sticsa_trait"}
BALLOONS = {"kind": "bart", "design": "short"}
VISITS = [
    {"name": "first", "steps": [{"kind": "demographics"}, MOOD, ANXIETY, BALLOONS]},
    {"name": "second", "when": "phq9.total >= 1", "steps": [BALLOONS | {"form": 2}]},
]


def time_all(meter):
    study = write_folder(
        meter.folder / "visits", [], visits=VISITS, pay={"reward": 3}, codes=DETAILS["codes"]
    )
    install_wording(study)
    (meter.folder / "gonogo.html").write_text(TASK_PAGE)
    meter.wary("add-task visits gonogo.html --name gonogo --visit first", timed=False)
    shutil.copytree(EXAMPLES / "gonogo/models", study / "models")
    meter.wary("simulate visits --participants {people} --seed {people}")
    console = meter.console("visits", ", two visits")
    as_if_recruited(console.app, "study")
    meter.wary("export visits --out visits-export")
    with console.app.app_context():  # so that half are still to come back
        db.session.execute(delete(Run).where(Run.visit == "second", Run.seed % 2 == 0))
        db.session.commit()

    for line in ("status visits", "invite visits second", "pay visits"):
        meter.wary(line)
    meter.wary("alerts visits")
    console.get("visits", "", "participants", "pay", "alerts")
    console.post("visits/second/invitations")
    console.post("alerts/1")
    _try_the_webhook(console)
    console.close()


def _try_the_webhook(console):
    server = make_server("127.0.0.1", 0, Request.application(lambda _request: Response()))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with mock.patch.dict(os.environ, WARY_ALERT_WEBHOOK=f"http://127.0.0.1:{server.port}/"):
        console.post("alerts/test")
    server.shutdown()
