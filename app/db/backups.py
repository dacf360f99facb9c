"""Backups: single SQLite files in the study's backups folder, whichever database is in use."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from sqlalchemy import ColumnElement, Connection, MetaData, Table, event, insert, select, true

from app.db.connections import file_engine, snapshot, study_folder
from app.errors import WaryError

ROWS_AT_ONCE = 2000


def backups_folder() -> Path:
    folder = study_folder() / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def backups_lock() -> FileLock:
    """Held while backups are made or changed, so that none begun before an erasure can escape it."""
    return FileLock(backups_folder() / "backups.lock", is_singleton=True)


def back_up(label: str = "backup") -> Path:
    """Safe while serving. The file has its name only once it is whole."""
    with backups_lock():
        unfinished = backups_folder() / "unfinished.tmp"
        unfinished.unlink(missing_ok=True)
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{label}.sqlite"
        try:
            _copy_database(unfinished)
            return unfinished.rename(unfinished.with_name(name))
        except sqlite3.Error as error:
            raise WaryError(f"No backup was made in {unfinished.parent}: {error}.") from None
        finally:
            unfinished.unlink(missing_ok=True)  # half a backup must not keep the disk full


def _copy_database(path: Path) -> None:
    engine = file_engine(path)
    with snapshot() as source:
        if isinstance(driver := source.connection.driver_connection, sqlite3.Connection):
            copy_sqlite(driver, path)
            return
        with engine.begin() as target:
            tables = _portable_tables(source)
            tables.create_all(target)
            for table in tables.sorted_tables:
                copy_rows(table, source, target, true())


def copy_sqlite(source: sqlite3.Connection, path: Path) -> None:
    """Unlike a copy of the file, this includes what is still in the write-ahead log beside it."""
    with closing(sqlite3.connect(path)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")


def _portable_tables(source: Connection) -> MetaData:
    """The tables as they are, which before a migration is not as the code has them."""
    tables = MetaData()

    @event.listens_for(tables, "column_reflect")
    def make_generic(_inspector: object, _table: Table, column: dict) -> None:
        column.update(type=column["type"].as_generic(), default=None)

    tables.reflect(source)
    return tables


def copy_rows(table: Table, source: Connection, target: Connection, chosen: ColumnElement[bool]) -> None:
    rows = source.execute(select(table).where(chosen).execution_options(yield_per=ROWS_AT_ONCE))
    for batch in rows.mappings().partitions():
        target.execute(insert(table), [dict(row) for row in batch])
