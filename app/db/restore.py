"""Put a backup in the database's place, in one transaction."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, delete, exc, func, insert, select

from app.db import log
from app.db.backups import back_up, backups_folder, backups_lock, copy_sqlite
from app.db.connections import file_engine, snapshot
from app.db.migrations import migrate
from app.db.mirroring import mirror, runs_that_differ, runs_that_moved
from app.db.tables import Account, Claim, Erasure, Identity, Run, SignIn, Study, db
from app.errors import WaryError
from app.management.edits import adopt_folder
from app.management.erasure import ledger


def restore(backup: Path, discard_newer: bool = False) -> Path:
    """Returns a backup of what was replaced. Erased people stay erased."""
    with backups_lock(), TemporaryDirectory(dir=backups_folder()) as scratch:
        # Whatever reads a whole database is done first, while uploads go on.
        _make_usable_copy(backup, copy := Path(scratch) / "copy")
        with file_engine(copy).connect() as source:
            if not discard_newer:
                with snapshot() as current:
                    _refuse_loss(source, current)
            replaced = back_up("before-restore")
            differing = runs_that_differ(copy, replaced)

            with db.engine.begin() as target:
                _hold_writers(target)
                if not discard_newer:
                    _refuse_loss(source, target)
                with file_engine(replaced).begin() as saved:
                    mirror(target, saved, moved := runs_that_moved(saved, target))
                _repeat_erasures(target, source)
                kept = [Erasure.__table__, SignIn.__table__]
                if target.scalar(select(Account.password_hash)):
                    kept.append(Account.__table__)  # the old password may have been changed for a reason
                mirror(source, target, differing | moved, kept)
    log.record("restore", f"Restored {backup.name}; what it replaced is in {replaced.name}")
    db.session.commit()
    with suppress(WaryError):  # as ever, files with a mistake leave the stored protocol in force
        adopt_folder()
    return replaced


def _make_usable_copy(backup: Path, copy: Path) -> None:
    engine = file_engine(copy)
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


def _hold_writers(connection: Connection) -> None:
    if connection.engine.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql(f"LOCK TABLE {', '.join(db.metadata.tables)} IN EXCLUSIVE MODE")


def _repeat_erasures(current: Connection, backup: Connection) -> None:
    """Those who were erased since stay erased, and so they must keep their claims to pay too."""
    erased = ledger()
    for erasable in (Run, Claim):
        backup.execute(delete(erasable).where(erasable.pseudonym.in_(erased)))
    payable = {
        row for table in (Identity, Claim) for row in backup.execute(select(table.recruiter, table.person_id))
    }
    for claim in current.execute(select(Claim)):
        if (claim.recruiter, claim.person_id) not in payable:
            backup.execute(insert(Claim), claim._asdict())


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
