"""Clear what erased people leave behind: in downloads, backups, and the unused parts of the database."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from filelock import Timeout
from flask import current_app
from sqlalchemy import exc, select, update

from app.db import backups, erased
from app.db.connections import study_folder
from app.db.tables import Erasure, Run, db
from app.db.vacuum import drop_old_pages, vacuum
from app.errors import WaryError
from app.export.scratch import remove_abandoned
from app.management import jobs

PROBLEMS_FILE = "wary.uncleared.log"
QUIET_SECONDS = 120  # without an upload, after which nobody is playing
LONGEST_WAIT_SECONDS = 23 * 3600
PATIENCE_SECONDS = 5


class Pending(NamedTuple):
    people: int  # whose remnants are still in the database
    due_at: float
    problems: list[str]


def pending() -> Pending:
    times = db.session.scalars(select(Erasure.erased_at).filter_by(scrubbed=False)).all()
    problems = []
    with suppress(FileNotFoundError):
        problems = (study_folder() / PROBLEMS_FILE).read_text("utf-8").splitlines()
    return Pending(len(times), min(times, default=0) + LONGEST_WAIT_SECONDS, problems)


def clear(wait: bool = True) -> list[str]:
    """Do all that can be done now, and return what failed. Without `wait`, leave it to whoever is at it."""
    if not erased.pseudonyms():
        return []
    db.session.rollback()  # whoever has the lock may be waiting for this reader
    with suppress(Timeout), backups.lock().acquire(blocking=wait):
        names = erased.pseudonyms()
        problems = [
            *_attempt(erased.FILE, partial(erased.add_to_file, names)),
            *_attempt("Downloads and analyses", partial(jobs.discard_holding, names)),
            *_attempt("An interrupted export", remove_abandoned),
            *_attempt("An interrupted backup", backups.remove_unfinished),
        ]
        for path in sorted(backups.folder().glob("*.sqlite")):
            problems += _attempt(f"backups/{path.name}", partial(backups.remove_people, path, names))
        problems += _attempt("The database", _vacuum_if_due)
        return problems + _attempt(PROBLEMS_FILE, partial(_note, problems))
    return []


def clear_soon() -> None:
    """For a request, which goes on if this takes long."""
    context = current_app.app_context()

    def run() -> None:
        with context:
            clear()

    (thread := threading.Thread(target=run)).start()
    thread.join(PATIENCE_SECONDS)


def _attempt(place: str, action: Callable[[], object]) -> list[str]:
    try:
        action()
    except (OSError, ValueError, WaryError, exc.SQLAlchemyError) as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        return [f"{place}: {cause}".encode(errors="replace").decode()]
    finally:
        db.session.rollback()
    return []


def _note(problems: list[str]) -> None:
    if not problems:
        (study_folder() / PROBLEMS_FILE).unlink(missing_ok=True)
    elif problems != pending().problems:
        (study_folder() / PROBLEMS_FILE).write_text("\n".join(problems), "utf-8")


def _vacuum_if_due() -> None:
    """It keeps uploads waiting, so it is put off while anyone plays."""
    if not (names := db.session.scalars(select(Erasure.pseudonym).filter_by(scrubbed=False)).all()):
        return
    drop_old_pages()  # it fails beside a reader, where each vacuum would add a whole database to the log
    playing = Run.status == "in_progress", Run.last_seen_at > time.time() - QUIET_SECONDS
    if time.time() >= pending().due_at or not db.session.scalar(select(Run.id).where(*playing).limit(1)):
        db.session.rollback()
        vacuum()
        db.session.execute(update(Erasure).where(Erasure.pseudonym.in_(names)).values(scrubbed=True))
        db.session.commit()
