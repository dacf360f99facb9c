"""Make a study's database ready for use."""

import secrets
from pathlib import Path

from filelock import FileLock
from flask import Flask
from sqlalchemy import exc

from app.db.backups import back_up
from app.db.connections import connect, note_database, the_study
from app.db.migrations import migrate
from app.db.protocols import stored_protocol
from app.db.tables import Study, db
from app.errors import WaryError
from app.management.erasure import finish_erasures
from app.paths import DATABASE_FILE
from app.study.loading import study_id


def open_database(app: Flask, folder: Path) -> None:
    # SQLite can't wait for another process that is switching the same new file to WAL.
    with FileLock(folder / "wary.lock"):
        connect(app, folder)
        with app.app_context():
            try:
                migrate(db.engine, lambda: back_up("before-upgrade"))
                _create_study()
            except exc.DatabaseError as error:
                raise WaryError(_cannot_open(folder, error)) from None
    with app.app_context():
        _require_same_study(folder)
        note_database(folder)
        finish_erasures()


def _create_study() -> None:
    if not db.session.get(Study, 1):
        db.session.add(Study(id=1, secret=secrets.token_hex(32), status="pilot"))
        try:
            db.session.commit()
        except exc.IntegrityError:
            db.session.rollback()  # another server got there first


def _require_same_study(folder: Path) -> None:
    protocol_id = the_study().protocol_id
    if protocol_id and db.engine.name != "sqlite":
        details = stored_protocol(protocol_id).details
        if details.id != study_id(folder):
            raise WaryError(
                f"DATABASE_URL holds another study, “{details.title}” "
                f"(id = {details.id!r} in its study.toml). Give each study a database of its own."
            )


def _cannot_open(folder: Path, error: exc.DatabaseError) -> str:
    if db.engine.name != "sqlite":
        return f"Can't use the database at DATABASE_URL: {error.orig}"
    return (
        f"Can't open {folder / DATABASE_FILE}: {error.orig}. If it is damaged, move it elsewhere, "
        "with its -wal and -shm files, and run `wary restore`."
    )
