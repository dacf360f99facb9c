"""Commit many small writes durably and soon.

A commit waits some milliseconds for the disk. So writes that gather during one commit share the next, which
the first of them leads.
"""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from sqlalchemy import Connection, Engine, Executable

from app.db.sqlite import checkpoint
from app.steps import Json

if sys.platform != "win32":
    import fcntl

TURN_FILE = "wary.turn.lock"
WRITES_BETWEEN_CHECKPOINTS = 250
ROWS_A_WRITE = 50  # a longer one counts as several, since everyone waits while the log is copied


class Write(NamedTuple):
    """An update of one row, and what to insert if it matched."""

    row: str  # names the row
    update: Executable
    values: Json
    inserts: Sequence[tuple[Executable, Json]] = ()


class _Waiting:
    def __init__(self, write: Write) -> None:
        self.write = write
        self.outcome: bool | Exception | None = None
        self.asleep = Lock()  # released when there is an outcome, or when it is this write's turn to lead
        self.asleep.acquire()


class Committer:
    def __init__(self, engine: Engine, folder: Path) -> None:
        self._engine = engine
        self._turn_file = folder / TURN_FILE
        self._queue: list[_Waiting] = []  # its first leads
        self._queue_lock = Lock()
        self._unchecked = 0
        if engine.name == "sqlite":
            self._turn_file.touch()  # now, since the disk may be full later

    def commit(self, write: Write) -> bool:
        """Whether the update matched. Returns only once it is on the disk."""
        waiting = _Waiting(write)
        with self._queue_lock:
            self._queue.append(waiting)
            leads = len(self._queue) == 1
        if not leads:
            waiting.asleep.acquire()
        if waiting.outcome is None:
            self._lead()
        if isinstance(waiting.outcome, Exception):
            raise waiting.outcome
        return bool(waiting.outcome)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A queue of processes for SQLite's write lock, whose own waiters sleep and are overtaken."""
        if sys.platform == "win32" or self._engine.name != "sqlite":
            yield
            return
        file = os.open(self._turn_file, os.O_WRONLY | os.O_CREAT, 0o666)
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        finally:
            os.close(file)

    def _checkpoint_if_due(self) -> None:
        if self._engine.name == "sqlite" and self._unchecked >= WRITES_BETWEEN_CHECKPOINTS:
            self._unchecked = 0
            checkpoint(self._engine)

    def _lead(self) -> None:
        group = self._queue[:]
        outcomes: list[Any]
        try:
            with self.turn():
                self._checkpoint_if_due()
                with self._engine.connect() as connection:
                    # In one order, so that two servers' groups seldom wait for each other's rows.
                    group = sorted(self._queue[:], key=lambda waiting: waiting.write.row)
                    outcomes = _apply(connection, [waiting.write for waiting in group])
                    connection.commit()
            self._unchecked += sum(1 + len(waiting.write.inserts) // ROWS_A_WRITE for waiting in group)
        except Exception as error:
            outcomes = [error] * len(group)
        with self._queue_lock:
            del self._queue[: len(group)]
            next_leader = self._queue[:1]
        for waiting, outcome in zip(group, outcomes, strict=True):
            waiting.outcome = outcome
        for waiting in (*next_leader, *group):
            waiting.asleep.release()


def _apply(connection: Connection, writes: Sequence[Write]) -> list[bool]:
    """Like statements are run as one. Only if an update misses are they run singly, to learn which."""
    matched = [True] * len(writes)
    if _run_together(connection, ((write.update, write.values) for write in writes)) < len(writes):
        connection.rollback()
        matched = [bool(connection.execute(write.update, write.values).rowcount) for write in writes]
    _run_together(connection, (insert for write in compress(writes, matched) for insert in write.inserts))
    return matched


def _run_together(connection: Connection, statements: Iterator[tuple[Executable, Json]]) -> int:
    alike = defaultdict(list)
    for statement, values in statements:
        alike[statement, tuple(values)].append(values)
    return sum(connection.execute(statement, rows).rowcount for (statement, _), rows in alike.items())
