"""Uploads' statements run on the database's own driver: SQLAlchemy's execution costs more than they do."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from typing import Any

from sqlalchemy import ClauseElement, Dialect, Engine, exc


@cache
def _sql(statement: ClauseElement, dialect: type[Dialect], keys: tuple[str, ...]) -> str:
    style = "named" if dialect.name == "sqlite" else "pyformat"
    return str(statement.compile(dialect=dialect(paramstyle=style), column_keys=list(keys)))  # type: ignore[call-arg]


class Transaction:
    """A statement is compiled once, so it must be a constant that takes every value as a parameter."""

    def __init__(self, cursor: Any, dialect: Dialect) -> None:
        self._cursor = cursor
        self._dialect: Any = type(dialect)

    def read_alone(self, statement: ClauseElement, values: Mapping[str, Any]) -> list[Any]:
        """A query that is the whole transaction, without PostgreSQL's round trips to begin and commit."""
        if self._dialect.name == "sqlite":
            return self.execute(statement, values).fetchall()
        self._cursor.connection.autocommit = True
        try:
            return self.execute(statement, values).fetchall()
        finally:
            if not self._cursor.connection.closed:
                self._cursor.connection.autocommit = False

    def execute(self, statement: ClauseElement, values: Mapping[str, Any]) -> Any:
        return self._cursor.execute(_sql(statement, self._dialect, tuple(values)), values)

    def insert(self, statement: ClauseElement, rows: Sequence[Mapping[str, Any]]) -> None:
        if len(rows) == 1:
            self.execute(statement, rows[0])
        else:
            self._cursor.executemany(_sql(statement, self._dialect, tuple(rows[0])), rows)


@contextmanager
def transaction(engine: Engine) -> Iterator[Transaction]:
    """Commits at its end, and raises SQLAlchemy's exceptions like the rest of Wary."""
    driver_error = engine.dialect.loaded_dbapi.Error
    try:
        with closing(engine.raw_connection()) as connection:
            try:
                yield Transaction(connection.cursor(), engine.dialect)
                connection.commit()
            except driver_error as error:
                if engine.dialect.is_disconnect(error, connection, None):
                    connection.invalidate()
                    engine.dispose()  # the pool's other connections died with it
                raise
    except driver_error as error:
        raise exc.DBAPIError.instance(None, None, error, driver_error) from error
