"""Opening a study's database, and restoring it. Neither may undo an erasure or a payment."""

import secrets
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock
from flask import Flask
from sqlalchemy import exc

from app.db import backups, journal, log
from app.db.connections import connect, met_a_lock, the_study
from app.db.migrations import migrate
from app.db.protocols import stored_protocol
from app.db.restore import replace_rows
from app.db.tables import Study, db
from app.errors import WaryError
from app.management import edits, publications, remnants
from app.management.erasure import erase_again
from app.paths import DATABASE_FILE, POSTGRES_MARKER, TEMPLATES
from app.payments.payees import claims_of_runs
from app.study.loading import load_protocol, require_study, study_identity


def open_study(folder: Path, rehome: bool = False) -> Flask:
    """An application with its database, and without the routes that only a server needs."""
    require_study(folder)
    folder = folder.resolve()
    app = Flask("wary", static_folder=None, template_folder=TEMPLATES, instance_path=str(folder))
    app.config.update(STUDY_FOLDER=folder)
    # SQLite can't wait for another process that is switching the same new file to WAL.
    with FileLock(folder / "wary.lock"):
        connect(app, folder)
        with app.app_context():
            try:
                migrate(db.engine, lambda: backups.back_up("before-upgrade"))
                _create_study()
            except exc.DatabaseError as error:
                raise WaryError(_cannot_open(folder, error)) from None
    with app.app_context():
        if db.engine.name != "sqlite":
            _require_same_study(folder, rehome)
            # So that a command run without DATABASE_URL can't export, back up or erase from an empty file.
            if not (folder / POSTGRES_MARKER).exists():
                (folder / POSTGRES_MARKER).touch()
        _catch_up()
        db.session.close()
        db.engine.dispose()  # a connection must not cross a server's fork
    return app


def restore(backup: Path, discard_newer: bool = False) -> Path:
    """Returns a backup of what was replaced."""
    edits.require_home()
    db.session.rollback()  # whoever has the lock may be waiting for this reader
    with backups.lock(), closing(db.session):
        replaced = replace_rows(backup, discard_newer, claims_of_runs)
        log.record("restore", f"Restored {backup.name}; what it replaced is in {replaced.name}")
        _catch_up()
    return replaced


def _catch_up() -> None:
    """Bring the database in line with the folder, and commit."""
    journal.catch_up()
    erase_again()
    db.session.commit()
    with suppress(WaryError):  # files with a mistake leave the stored protocol in force
        edits.adopt_folder()
    if protocol_id := the_study().protocol_id:
        edits.keep_for_refusals(stored_protocol(protocol_id))
    remnants.clear(wait=False)


def _create_study() -> None:
    if not db.session.get(Study, 1):
        db.session.add(Study(id=1, secret=secrets.token_hex(32), status="pilot"))
        try:
            db.session.commit()
        except exc.IntegrityError:
            db.session.rollback()  # another server got there first


def _require_same_study(folder: Path, rehome: bool) -> None:
    study = the_study()
    if protocol_id := study.protocol_id:
        details = stored_protocol(protocol_id).details
        try:
            study_id = study_identity(folder)[0]
        except WaryError:
            if study.home != str(folder):
                raise
            study_id = details.id  # a typing slip must not keep a study from being served or paused
        if details.id != study_id:
            raise WaryError(
                f"DATABASE_URL holds another study, “{details.title}” "
                f"(id = {details.id!r} in its study.toml). Give each study a database of its own."
            )
    if rehome or not study.home:
        study.home = str(folder)
        publications.mark_current()
        db.session.commit()
    elif protocol_id and not edits.is_home() and load_protocol(folder).id != protocol_id:
        edits.require_home()  # only an identical copy is another server of the study


def _cannot_open(folder: Path, error: exc.DatabaseError) -> str:
    if met_a_lock(error):
        return "The database needs an upgrade, but is in use, perhaps by a query in a notebook. Close that."
    if db.engine.name != "sqlite":
        return f"Can't use the database at DATABASE_URL: {error.orig}"
    return (
        f"Can't open {folder / DATABASE_FILE}: {error.orig}. If it is damaged, move it elsewhere, "
        "with its -wal and -shm files, and run `wary restore`."
    )
