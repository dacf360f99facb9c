"""Connections to a study's database: SQLite in its folder, or PostgreSQL at DATABASE_URL."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from flask import Flask, current_app
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, exc, make_url, select, update

from app.db.group_commit import Committer
from app.db.tables import Study, db
from app.db.wiping import MARK_AS_WIPEABLE, SECURE_DELETE
from app.errors import WaryError
from app.paths import DATABASE_FILE, POSTGRES_MARKER

BUSY_MILLISECONDS = 15_000
SQLITE_OPTIONS = {"pool_size": 32, "max_overflow": -1}
POSTGRES_OPTIONS = {
    # Two servers of four workers stay within the 100 connections that PostgreSQL allows by default.
    "pool_size": 8,
    "max_overflow": 2,
    "pool_timeout": 10,
    "connect_args": {"connect_timeout": 5, "tcp_user_timeout": BUSY_MILLISECONDS, "keepalives_idle": 60},
}


def study_folder() -> Path:
    return current_app.config["STUDY_FOLDER"]


def connect(app: Flask, folder: Path) -> None:
    address = os.environ.get("DATABASE_URL")
    if not address and (folder / POSTGRES_MARKER).exists():
        raise WaryError(
            "This study keeps its data in PostgreSQL, but DATABASE_URL is not set. Set it as for serving. "
            f"To go back to SQLite instead, delete {folder / POSTGRES_MARKER} and restore a backup."
        )
    options = POSTGRES_OPTIONS if address else SQLITE_OPTIONS
    app.config.update(
        SQLALCHEMY_DATABASE_URI=_postgres(address) if address else _private_sqlite(folder / DATABASE_FILE),
        SQLALCHEMY_ENGINE_OPTIONS={"hide_parameters": True, "pool_use_lifo": True, **options},
    )
    db.init_app(app)
    with app.app_context():
        app.extensions["committer"] = Committer(db.engine, folder)
        if db.engine.name == "sqlite":
            event.listen(db.engine, "connect", _configure_sqlite)
            event.listen(db.engine, "connect", _use_write_ahead_log)


def note_database(folder: Path) -> None:
    """So that a command run without DATABASE_URL can't export, back up or erase from an empty file."""
    if db.engine.name != "sqlite" and not (folder / POSTGRES_MARKER).exists():
        (folder / POSTGRES_MARKER).touch()


def committer() -> Committer:
    return current_app.extensions["committer"]


def _postgres(address: str) -> URL:
    with suppress(exc.ArgumentError, ValueError):
        if address.startswith("postgres"):
            return make_url(address).set(drivername="postgresql+psycopg")
    raise WaryError("DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME, or be unset.")


def _private_sqlite(path: Path) -> URL:
    # Closing any handle on a database drops this process's locks on it, so never touch one that exists.
    if not path.exists():
        path.touch(mode=0o600)
    return URL.create("sqlite", database=str(path))


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in (f"busy_timeout={BUSY_MILLISECONDS}", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
    connection.execute(SECURE_DELETE)
    if not connection.execute("PRAGMA page_count").fetchone()[0]:
        connection.execute(MARK_AS_WIPEABLE)


def _use_write_ahead_log(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA journal_mode=WAL")


def file_engine(path: Path) -> Engine:
    """For a backup, which is one SQLite file whichever database it came from."""
    engine = create_engine(_private_sqlite(path), poolclass=NullPool, hide_parameters=True)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def the_study() -> Study:
    study = db.session.scalars(select(Study).execution_options(populate_existing=True)).one()
    current_app.secret_key = study.secret  # a restore may have changed it under a running server
    return study


def lock_study() -> Study:
    """Make other callers wait until this transaction ends. A write does that on both databases."""
    driver = db.session.connection().connection.driver_connection
    must_queue = isinstance(driver, sqlite3.Connection) and not driver.in_transaction
    with committer().turn() if must_queue else nullcontext():
        db.session.execute(update(Study).values(status=Study.status))
    return the_study()


@contextmanager
def snapshot() -> Iterator[Connection]:
    """A connection that sees the database as it was at one moment, and blocks no writer."""
    with db.engine.connect() as connection:
        if db.engine.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection
