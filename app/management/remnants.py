"""Clear what erased people leave behind: in downloads, backups, and the unused parts of the database."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from filelock import Timeout
from flask import current_app
from sqlalchemy import select, update

from app.db import backups, erased
from app.db.connections import study_folder
from app.db.tables import Erasure, Run, db
from app.db.vacuum import drop_old_pages, vacuum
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
    problems: list[str] = []
    attempt = partial(_attempt, problems)
    with ExitStack() as held:
        with attempt("The backups folder"):
            try:
                held.enter_context(backups.lock().acquire(blocking=wait))
            except Timeout:
                return []
            backups.remove_unfinished()
        names = erased.pseudonyms()
        with attempt(erased.FILE):
            erased.add_to_file(names)
        with attempt("Downloads and analyses"):
            for path in jobs.folders():
                with attempt(f"{path.parent.name}/{path.name}"):
                    jobs.discard_if_holding(path, names)
        with attempt("An interrupted export"):
            remove_abandoned()
        for path in backups.files():
            with attempt(f"backups/{path.name}"):
                backups.remove_people(path, names)
        with attempt("The database"):
            _vacuum_if_due()
        with attempt(PROBLEMS_FILE):
            _note(problems)
    return problems


def clear_soon() -> None:
    """For a request, which goes on if this takes long."""
    context = current_app.app_context()

    def run() -> None:
        with context:
            clear()

    (thread := threading.Thread(target=run)).start()
    thread.join(PATIENCE_SECONDS)


@contextmanager
def _attempt(problems: list[str], place: str) -> Iterator[None]:
    """Whatever goes wrong in one place, the others must still be cleared."""
    try:
        yield
    except Exception as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        problems.append(f"{place}: {cause}".encode(errors="replace").decode())
    finally:
        db.session.rollback()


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
