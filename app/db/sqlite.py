"""How Wary uses SQLite: its settings, safe checkpoints, and the file under a running server."""

import os
import sqlite3
from pathlib import Path

from sqlalchemy import URL, Engine, NullPool, create_engine, event

PRAGMAS = (
    "busy_timeout=15000",
    "synchronous=FULL",
    "fullfsync=ON",  # macOS's plain fsync leaves a commit in the drive's cache
    "foreign_keys=ON",
    "secure_delete=ON",
    "wal_autocheckpoint=0",  # see `checkpoint`
)


def configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def create_private(path: Path) -> None:
    # Closing any handle on a database drops this process's locks on it, so never touch one that exists.
    if not path.exists():
        path.touch(mode=0o600)


def file_engine(path: Path) -> Engine:
    """For a backup, which is one SQLite file whichever database it came from. It makes no file."""
    url = URL.create("sqlite", database=path.resolve().as_uri(), query={"uri": "true", "mode": "rw"})
    engine = create_engine(url, poolclass=NullPool, hide_parameters=True)
    event.listen(engine, "connect", configure)
    return engine


def checkpoint(engine: Engine) -> None:
    """Copy the write-ahead log into the file, as far as readers allow, while nobody can commit.

    Before 3.51.3, a checkpoint that races a commit can lose it (https://sqlite.org/wal.html#walresetbug).
    SQLite's automatic ones take no write lock, and its stricter modes go on without one if it is busy.
    """
    with engine.connect() as lock, engine.connect() as connection:
        lock.exec_driver_sql("BEGIN IMMEDIATE")
        connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()


def empty_log(engine: Engine) -> bool:
    """Whether the log is left with nothing but the header page. A reader or another writer prevents that."""
    checkpoint(engine)
    with engine.connect() as connection:
        connection.detach()
        # The first commit after a whole checkpoint starts the log anew, and cuts it to this limit.
        connection.exec_driver_sql("PRAGMA journal_size_limit=0").close()
        connection.exec_driver_sql("PRAGMA user_version=0")
        page = connection.exec_driver_sql("PRAGMA page_size").scalar_one()
        return Path(f"{engine.url.database}-wal").stat().st_size < 2 * page


class LiveFile:
    """The database and its log. SQLite goes on writing to files that were moved or deleted."""

    def __init__(self, engine: Engine) -> None:
        self._paths = database, log = str(engine.url.database), f"{engine.url.database}-wal"
        self._inodes = {database: _inode(database)}
        event.listen(engine, "connect", configure)
        event.listen(engine, "connect", self._use_log)
        # The last connection to close deletes the log.
        event.listen(engine, "engine_disposed", lambda _engine: self._inodes.pop(log, None))

    def _use_log(self, connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA user_version").close()  # a first read makes the log
        self._inodes.setdefault(self._paths[1], _inode(self._paths[1]))

    def is_in_place(self) -> bool:
        return all(_inode(path) == inode for path, inode in tuple(self._inodes.items()))


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino  # noqa: PTH116
    except OSError:
        return None
