"""Backups: single SQLite files in the study's backups folder, whichever database is in use."""

from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection, MetaData, Table, delete, event, exc, insert, inspect, select

from app.db.connections import snapshot, study_folder
from app.db.ledger import Claim
from app.db.sqlite import create_private, file_engine
from app.db.tables import Identity, Participant, Run, db
from app.errors import WaryError
from app.study.schema import ONLY_VISIT

FOLDER = "backups"
ROWS_AT_ONCE = 2000
UNFINISHED = "unfinished.tmp"
NEEDS_VACUUM = 2  # a backup's user_version, from a deletion until it has been rewritten


def folder() -> Path:
    path = study_folder() / FOLDER
    if path.is_symlink() and not path.exists():
        raise WaryError(f"{path} is a link to {path.readlink()}, which is out of reach.")
    path.mkdir(mode=0o700, exist_ok=True)
    return path


def files() -> list[Path]:
    return sorted(study_folder().glob(f"{FOLDER}/*.sqlite"))


def lock() -> FileLock:
    """Held while backups are made or changed, so that none begun before an erasure can escape it."""
    return FileLock(folder() / "backups.lock", is_singleton=True)


def back_up(label: str = "backup") -> Path:
    """Safe while serving. The file has its name only once it is whole, and holds no deleted rows."""
    with lock():
        remove_unfinished()
        create_private(path := folder() / UNFINISHED)
        try:
            _copy_database(path)
            return path.rename(path.with_name(f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{label}.sqlite"))
        except exc.DatabaseError as error:
            raise WaryError(f"No backup was made in {path.parent}: {error.orig}.") from None
        finally:
            remove_unfinished()  # half a backup must not keep the disk full


def remove_unfinished() -> None:
    for name in (UNFINISHED, f"{UNFINISHED}-journal"):
        (folder() / name).unlink(missing_ok=True)


def _copy_database(path: Path) -> None:
    if db.engine.name == "sqlite":
        with db.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path),))
        return
    with snapshot() as source, file_engine(path).begin() as target:
        tables = _portable_tables(source)
        tables.create_all(target)
        for table in tables.sorted_tables:
            copy_rows(table, source, target)


def _portable_tables(source: Connection) -> MetaData:
    """The tables as they are, which before a migration is not as the code has them."""
    tables = MetaData()

    @event.listens_for(tables, "column_reflect")
    def make_generic(_inspector: object, _table: Table, column: dict) -> None:
        column.update(type=column["type"].as_generic(), default=None)

    tables.reflect(source)
    return tables


def copy_rows(table: Table, source: Connection, target: Connection) -> None:
    rows = source.execute(select(table).execution_options(yield_per=ROWS_AT_ONCE))
    names = list(rows.keys())
    for batch in rows.partitions():
        target.execute(insert(table), [dict(zip(names, row, strict=True)) for row in batch])


def remove_people(backup: Path, pseudonyms: Collection[str]) -> None:
    """Their claims to pay take their place, since the backup may be all that is left one day."""
    try:
        with file_engine(backup).connect() as file:
            runs, claims = (table.pseudonym.in_(pseudonyms) for table in (Run, Claim))
            if file.scalar(select(Run.id).where(runs)) or file.scalar(select(Claim.pseudonym).where(claims)):
                ids = set(file.execute(select(Identity.recruiter, Identity.person_id).join(Run).where(runs)))
                file.execute(delete(Run).where(runs))
                if inspect(file).has_table(Participant.__tablename__):  # a backup keeps its own format
                    file.execute(delete(Participant).where(Participant.pseudonym.in_(pseudonyms)))
                file.execute(delete(Claim).where(claims))
                its_claims = Table(Claim.__tablename__, MetaData(), autoload_with=file)
                for claim in db.session.execute(select(Claim.__table__)):
                    can_hold = "visit" in its_claims.columns or claim.visit == ONLY_VISIT
                    if can_hold and (claim.recruiter, claim.person_id) in ids:
                        values = {column.name: getattr(claim, column.name) for column in its_claims.columns}
                        file.execute(insert(its_claims).prefix_with("OR IGNORE"), values)
                file.exec_driver_sql(f"PRAGMA user_version={NEEDS_VACUUM}")
                file.commit()
            if file.exec_driver_sql("PRAGMA user_version").scalar() == NEEDS_VACUUM:
                file.exec_driver_sql("VACUUM")
                file.exec_driver_sql("PRAGMA user_version=0")
    except exc.DatabaseError as error:
        if backup.exists():  # old backups are pruned at any time
            raise WaryError(
                f"can't be cleared ({error.orig}). Delete it if it is not a whole backup"
            ) from None
