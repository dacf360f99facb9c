"""Connections to a study's database: SQLite in its folder, or PostgreSQL at DATABASE_URL."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import Flask, current_app
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, make_url, select, update

from app.errors import WaryError
from app.tables import Study, db

DATABASE_FILE = "wary.sqlite"
BUSY_MILLISECONDS = 15_000


def study_folder() -> Path:
    return current_app.config["STUDY_FOLDER"]


def connect(app: Flask, folder: Path) -> None:
    options = {"hide_parameters": True, "pool_size": 16, "max_overflow": 16}
    if address := os.environ.get("DATABASE_URL"):
        if not address.startswith("postgres"):
            raise WaryError("DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME, or be unset.")
        url = make_url(address).set(drivername="postgresql+psycopg")
        app.config["SQLALCHEMY_ENGINE_OPTIONS"] = options | {"connect_args": {"connect_timeout": 5}}
    else:
        url = _private_sqlite(folder / DATABASE_FILE)
        app.config["SQLALCHEMY_ENGINE_OPTIONS"] = options
    app.config["SQLALCHEMY_DATABASE_URI"] = url
    db.init_app(app)
    with app.app_context():
        if db.engine.name == "sqlite":
            event.listen(db.engine, "connect", _configure_sqlite)


def _private_sqlite(path: Path) -> URL:
    # Closing any handle on a database drops this process's locks on it, so never touch one that exists.
    if not path.exists():
        path.touch(mode=0o600)
    return URL.create("sqlite", database=str(path))


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in (
        f"busy_timeout={BUSY_MILLISECONDS}",
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
    ):
        connection.execute(f"PRAGMA {pragma}")


def file_engine(path: Path) -> Engine:
    """For a backup, which is one SQLite file whichever database it came from."""
    return create_engine(_private_sqlite(path), poolclass=NullPool, hide_parameters=True)


def the_study() -> Study:
    study = db.session.scalars(select(Study).execution_options(populate_existing=True)).one()
    current_app.secret_key = study.secret  # a restore may have changed it under a running server
    return study


def lock_study() -> Study:
    """Make other callers wait until this transaction ends. A write does that on both databases."""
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
