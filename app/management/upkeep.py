"""What a server does between requests: store edits to the study, and finish erasures."""

import time
from threading import Thread

from flask import Flask

from app.db.connections import is_in_place, warm_up
from app.management import edits, remnants

SECONDS = 30


def start(app: Flask) -> None:
    """Once in each process, since a thread does not survive a fork."""
    if not ((thread := app.extensions.get("upkeep")) and thread.is_alive()):
        app.extensions["upkeep"] = thread = Thread(target=_keep_up, args=(app,), daemon=True)
        thread.start()


def _keep_up(app: Flask) -> None:
    warm_up(app)
    while True:
        time.sleep(SECONDS)
        try:
            with app.app_context():
                if is_in_place():
                    for problem in remnants.clear(wait=False):
                        app.logger.error("An erasure is unfinished. %s", problem)
                    edits.store_edit()
        except Exception:
            app.logger.exception("Upkeep failed, and will be tried again")
