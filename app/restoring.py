"""Put a backup in the database's place, in one transaction."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, delete, exc, func, select

from app.backups import back_up, backups_folder, backups_lock, copy_rows
from app.database import file_engine
from app.erasure import ledger, remove_from_file
from app.errors import WaryError
from app.migrating import migrate
from app.tables import Erasure, Run, Study, db


def restore(backup: Path, discard_newer: bool = False) -> Path:
    """Returns a backup of what was replaced. Erased people stay erased."""
    with backups_lock(), TemporaryDirectory(dir=backups_folder()) as scratch:
        copy = Path(shutil.copyfile(backup, Path(scratch) / "copy"))
        engine = file_engine(copy)
        try:
            with engine.connect() as source:
                source.scalars(select(Study.secret)).one()
        except exc.SQLAlchemyError:
            raise WaryError(f"{backup} is not a Wary backup, or is damaged. Nothing was changed.") from None
        migrate(engine)
        remove_from_file(copy, ledger())

        with engine.connect() as source, db.engine.begin() as target:
            _hold_writers(target)
            if not discard_newer:
                _refuse_loss(source, target)
            replaced = back_up("before-restore")
            tables = [table for table in db.metadata.sorted_tables if table is not Erasure.__table__]
            for table in reversed(tables):
                target.execute(delete(table))
            for table in tables:
                copy_rows(table, source, target)
                if target.engine.name == "postgresql" and (key := table.autoincrement_column) is not None:
                    sequence = func.pg_get_serial_sequence(table.name, key.name)
                    target.execute(select(func.setval(sequence, func.max(key))))
            # Anyone erased while the copy was being prepared.
            target.execute(delete(Run).where(Run.pseudonym.in_(select(Erasure.pseudonym))))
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
