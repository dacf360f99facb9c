"""Rewrite the database, so that nothing is left of deleted rows. It soon gives up on a long reader."""

import time
from collections.abc import Callable

from sqlalchemy import Connection, exc, text

from app.db.connections import committer, met_a_lock
from app.db.sqlite import empty_log
from app.db.tables import db
from app.errors import WaryError

PAUSE_SECONDS = 0.1
# A rewrite keeps any deleted row that an open snapshot might see, and notes how old the oldest snapshot was.
NO_OLDER_SNAPSHOT = text("""
SELECT age(relfrozenxid) < ALL (SELECT age(xmin) FROM erasures WHERE NOT scrubbed)
FROM pg_class WHERE oid = 'erasures'::regclass
""")


def drop_old_pages() -> None:
    """Quick, unlike a vacuum: SQLite's log holds pages as they were before a deletion."""
    if db.engine.name == "sqlite":
        _insist(_empty_log)


def vacuum() -> None:
    if db.engine.name != "sqlite":
        return _vacuum_postgres()
    with committer().turn(), db.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM")
    return drop_old_pages()


def _insist(attempt: Callable[..., object], *arguments: object, tries: int = 10) -> None:
    for _ in range(tries):
        if attempt(*arguments):
            return
        time.sleep(PAUSE_SECONDS)
    raise WaryError("something is still reading it, such as an export or a query in a notebook")


def _empty_log() -> bool:
    with committer().turn():
        return empty_log(db.engine)


def _vacuum_postgres() -> None:
    with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.detach()  # so that no request gets its short timeout
        connection.exec_driver_sql("SET lock_timeout = 100")  # uploads queue behind it while it waits
        # With more patience, since a write in any other database on the server counts too.
        _insist(lambda: _rewrite(connection, "erasures") and connection.scalar(NO_OLDER_SNAPSHOT), tries=50)
        # The large one last, so that it is not rewritten in vain for as long as another is locked.
        for table in sorted((*db.metadata.tables, "pg_statistic"), key=lambda name: name == "records"):
            _insist(_rewrite, connection, table)


def _rewrite(connection: Connection, table: str) -> bool:
    try:
        connection.exec_driver_sql(f"VACUUM FULL {table}")
    except exc.OperationalError as error:
        if not met_a_lock(error):
            raise
        return False
    return True
