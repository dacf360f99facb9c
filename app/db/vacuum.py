"""Rewrite the database, so that nothing is left of deleted rows. It soon gives up on a long reader."""

import time
from collections.abc import Callable

from sqlalchemy import exc

from app.db.connections import committer
from app.db.sqlite import empty_log
from app.db.tables import db
from app.errors import WaryError

LOCK_NOT_AVAILABLE = "55P03"
TRIES = 10
PAUSE_SECONDS = 0.1


def drop_old_pages() -> None:
    """Quick, unlike a vacuum: SQLite's log holds pages as they were before a deletion."""
    if db.engine.name == "sqlite":
        _insist(_empty_log)


def vacuum() -> None:
    if db.engine.name != "sqlite":
        return _insist(_vacuum_postgres)
    with committer().turn(), db.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM")
    return drop_old_pages()


def _insist(attempt: Callable[[], bool]) -> None:
    for _ in range(TRIES):
        if attempt():
            return
        time.sleep(PAUSE_SECONDS)
    raise WaryError("something is still reading it, such as an export or a query in a notebook")


def _empty_log() -> bool:
    with committer().turn():
        return empty_log(db.engine)


def _vacuum_postgres() -> bool:
    with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.detach()  # so that no request gets its short timeout
        connection.exec_driver_sql("SET lock_timeout = 100")  # uploads queue behind it while it waits
        try:
            connection.exec_driver_sql(f"VACUUM FULL {', '.join(db.metadata.tables)}, pg_statistic")
        except exc.OperationalError as error:
            if getattr(error.orig, "sqlstate", None) != LOCK_NOT_AVAILABLE:
                raise
            return False
    return True
