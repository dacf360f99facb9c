"""Erase people for good: from the database, its log, Wary's backups and its cached analyses.

A ledger of erased pseudonyms lives both in the database and in the study folder, so that it outlasts either.
"""

import os
import sqlite3
import subprocess
import threading
import time
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from flask import Flask, current_app
from sqlalchemy import delete, exc, select, update

from app.db.backups import backups_folder, backups_lock
from app.db.connections import BUSY_MILLISECONDS, lock_study, study_folder
from app.db.tables import Claim, Erasure, Run, db
from app.db.wiping import DONE, SECURE_DELETE
from app.errors import WaryError
from app.management import jobs
from app.paths import DATABASE_FILE

LEDGER_FILE = "erased.log"
PATIENCE_SECONDS = 10
RETRIES = 600
REST_RATIO = 10
LONGEST_REST_SECONDS = 60


def _in_ledger_file() -> set[str]:
    path = study_folder() / LEDGER_FILE
    return set(path.read_text(encoding="ascii").split()) if path.exists() else set()


def ledger() -> set[str]:
    return _in_ledger_file().union(db.session.scalars(select(Erasure.pseudonym)))


def erase_runs(pseudonyms: Collection[str]) -> None:
    """Commits the session. Scrubbing the files goes on in the background if it takes long."""
    lock_study()
    with (study_folder() / LEDGER_FILE).open("a", encoding="ascii") as file:
        file.writelines(f"{name}\n" for name in set(pseudonyms) - _in_ledger_file())
        file.flush()
        os.fsync(file.fileno())
    for table in (Run, Claim):
        db.session.execute(delete(table).where(table.pseudonym.in_(pseudonyms)))
    for name in pseudonyms:
        db.session.merge(Erasure(pseudonym=name, scrubbed=False))
    db.session.commit()
    app: Flask = current_app._get_current_object()  # type: ignore[attr-defined]
    app.extensions.setdefault("scrubber", _Scrubber(app)).start().join(PATIENCE_SECONDS)


def finish_erasures() -> None:
    """At start: complete any erasure that was interrupted, or that a copied-back database undid."""
    finished = set(db.session.scalars(select(Erasure.pseudonym).filter_by(scrubbed=True)))
    if unfinished := ledger() - finished:
        erase_runs(unfinished)


class _Scrubber:
    """A scrub goes through whole files, so scrubs are spaced, and erasures in between share one."""

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._next: threading.Thread | None = None  # has yet to look up who is pending
        self._rested_at = 0.0

    def start(self) -> threading.Thread:
        """A thread that will scrub every erasure committed so far."""
        thread = self._next
        if not (thread and thread.is_alive()):
            self._next = thread = threading.Thread(target=self._run)
            thread.start()
        return thread

    def _run(self) -> None:
        with self._app.app_context(), backups_lock():
            time.sleep(max(0, self._rested_at - time.monotonic()))
            self._next = None
            pending = db.session.scalars(select(Erasure.pseudonym).filter_by(scrubbed=False)).all()
            db.session.close()
            if pending:
                self._scrub(pending)

    def _scrub(self, pending: Collection[str]) -> None:
        jobs.discard_erased()
        db.session.close()  # scrubbing waits for every reader, this one too
        (backups_folder() / "unfinished.tmp").unlink(missing_ok=True)
        for backup in backups_folder().glob("*.sqlite"):
            _delete_from(backup, pending)
            _wipe(backup)  # even one made since the deletion holds what that left behind
        began = time.monotonic()
        if db.engine.name == "sqlite":
            _wipe(study_folder() / DATABASE_FILE)
        elif not _rewrite_postgres():
            return
        ended = time.monotonic()
        self._rested_at = ended + min(REST_RATIO * (ended - began), LONGEST_REST_SECONDS)
        db.session.execute(update(Erasure).where(Erasure.pseudonym.in_(pending)).values(scrubbed=True))
        db.session.commit()


def scrub_backups(pseudonyms: Collection[str]) -> None:
    with backups_lock():
        for backup in backups_folder().glob("*.sqlite"):
            if _delete_from(backup, pseudonyms):
                _wipe(backup)


def _delete_from(backup: Path, pseudonyms: Collection[str]) -> bool:
    """Whether it held any of them. Plain SQL, since a backup may be in any released format."""
    with closing(sqlite3.connect(backup, timeout=BUSY_MILLISECONDS / 1000)) as file:
        file.execute("PRAGMA foreign_keys=ON")
        file.execute(SECURE_DELETE)
        with file:
            for table in ("runs", "claims"):
                file.executemany(f"DELETE FROM {table} WHERE pseudonym = ?", [[name] for name in pseudonyms])
        return file.total_changes > 0


def _wipe(file: Path) -> None:
    command = [*jobs.PYTHON, "-m", "app.db.wiping", str(file)]
    # Not by its exit status, which gunicorn's master may collect first.
    if DONE not in subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout:
        raise WaryError(f"{file} may still hold erased data. Wary tries again whenever it starts.")


def _rewrite_postgres() -> bool:
    """Needs every reader gone. Waiting for one would hold up all uploads, so each try soon gives up."""
    with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.detach()  # so that no request gets its short timeout
        connection.exec_driver_sql("SET lock_timeout = 100")
        for _ in range(RETRIES):
            try:
                connection.exec_driver_sql(f"VACUUM FULL {', '.join(db.metadata.tables)}")
            except exc.OperationalError:
                time.sleep(1)
            else:
                return True
    return False
