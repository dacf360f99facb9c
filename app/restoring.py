"""Put a backup in the database's place, in one transaction."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, delete, exc, func, select

from app.backups import back_up, backups_folder, backups_lock, copy_rows, copy_sqlite
from app.database import file_engine
from app.erasure import ledger, remove_from_file
from app.errors import WaryError
from app.management import log
from app.migrating import migrate
from app.tables import Account, Claim, Erasure, Run, SignIn, Study, db


def restore(backup: Path, discard_newer: bool = False) -> Path:
    """Returns a backup of what was replaced. Erased people stay erased."""
    with backups_lock(), TemporaryDirectory(dir=backups_folder()) as scratch:
        engine = file_engine(copy := Path(scratch) / "copy")
        try:
            with closing(sqlite3.connect(f"{backup.resolve().as_uri()}?mode=ro", uri=True)) as file:
                copy_sqlite(file, copy)
            with engine.connect() as source:
                source.scalars(select(Study.secret)).one()
                if (finding := source.exec_driver_sql("PRAGMA quick_check(1)").scalar()) != "ok":
                    raise sqlite3.DatabaseError(finding)
        except (exc.SQLAlchemyError, sqlite3.Error) as error:
            raise WaryError(
                f"{backup} is not a Wary backup, or can't be read ({getattr(error, 'orig', error)}). "
                "Nothing was changed."
            ) from None
        migrate(engine)
        remove_from_file(copy, ledger())

        with engine.connect() as source, db.engine.begin() as target:
            _hold_writers(target)
            if not discard_newer:
                _refuse_loss(source, target)
            replaced = back_up("before-restore")
            kept = [Erasure.__table__, SignIn.__table__]
            if target.scalar(select(Account.password_hash)):
                kept.append(Account.__table__)  # the old password may have been changed for a reason
            tables = [table for table in db.metadata.sorted_tables if table not in kept]
            for table in reversed(tables):
                target.execute(delete(table))
            for table in tables:
                copy_rows(table, source, target)
                if target.engine.name == "postgresql" and (key := table.autoincrement_column) is not None:
                    sequence = func.pg_get_serial_sequence(table.name, key.name)
                    target.execute(select(func.setval(sequence, func.max(key))))
            # Anyone erased while the copy was being prepared.
            for erasable in (Run, Claim):
                target.execute(delete(erasable).where(erasable.pseudonym.in_(select(Erasure.pseudonym))))
    log.record("restore", f"Restored {backup.name}; what it replaced is in {replaced.name}")
    db.session.commit()
    return replaced


def _hold_writers(connection: Connection) -> None:
    if connection.engine.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql(f"LOCK TABLE {', '.join(db.metadata.tables)} IN EXCLUSIVE MODE")


def _refuse_loss(backup: Connection, current: Connection) -> None:
    places = select(Run.pseudonym, Run.step_index, Run.next_seq)
    backed_up = {name: place for name, *place in backup.execute(places)}
    newer = sum(place > backed_up.get(name, []) for name, *place in current.execute(places))
    losses = [f"the work of {newer} participant{'s' * (newer > 1)}"] if newer else []
    for table in db.metadata.sorted_tables:
        count = select(func.count()).select_from(table)
        if table.info.get("never_rewound") and current.scalars(count).one() > backup.scalars(count).one():
            losses.append(f"entries in {table.name}")
    if losses:
        raise WaryError(
            f"Restoring would discard what was saved after this backup: {' and '.join(losses)}. "
            "Nothing was changed. If you mean it, add --discard-newer."
        )
