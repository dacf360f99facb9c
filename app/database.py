"""Connect to a study's database and bring it up to date."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import Flask
from flask_migrate import Migrate, upgrade
from sqlalchemy import URL, Connection, event, make_url, select, update

from app.paths import MIGRATIONS
from app.tables import Study, db

DATABASE_FILE = "wary.sqlite"


def database_url(folder: Path) -> URL:
    if address := os.environ.get("DATABASE_URL"):
        return make_url(address).set(drivername="postgresql+psycopg")
    return URL.create("sqlite", database=str(folder / DATABASE_FILE))


def open_database(app: Flask, folder: Path) -> None:
    app.config["SQLALCHEMY_DATABASE_URI"] = database_url(folder)
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {"hide_parameters": True, "pool_size": 16}
    db.init_app(app)
    Migrate(app, db, directory=str(MIGRATIONS))
    with app.app_context():
        if db.engine.name == "sqlite":
            event.listen(db.engine, "connect", _configure_sqlite)
        upgrade()
        if not db.session.get(Study, 1):
            db.session.add(Study(id=1, secret=secrets.token_hex(32), status="pilot"))
            db.session.commit()
        app.secret_key = the_study().secret


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("busy_timeout=15000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def the_study() -> Study:
    return db.session.scalars(select(Study).execution_options(populate_existing=True)).one()


def lock_study() -> Study:
    """Make other callers wait until this transaction ends. A write does that on both databases."""
    db.session.execute(update(Study).values(id=1))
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
