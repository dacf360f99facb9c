"""Commit many small writes durably and soon.

A commit waits some milliseconds for the disk. So writes that gather during one commit share the next, which
the first of them leads.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from sqlalchemy import Engine

from app.db.driver import Transaction, transaction

if sys.platform != "win32":
    import fcntl

TURN_FILE = "wary.turn.lock"
Write = Callable[[Transaction], bool]


class _Waiting:
    def __init__(self, row: str, write: Write) -> None:
        self.row, self.write = row, write
        self.outcome: bool | Exception | None = None
        self.asleep = Lock()  # released when there is an outcome, or when it is this write's turn to lead
        self.asleep.acquire()


class Committer:
    def __init__(self, engine: Engine, folder: Path) -> None:
        self._engine = engine
        self._turn_file = folder / TURN_FILE
        self._queue: list[_Waiting] = []  # its first leads
        self._queue_lock = Lock()
        if engine.name == "sqlite":
            self._turn_file.touch()  # now, since the disk may be full later

    def commit(self, row: str, write: Write) -> bool:
        """Returns what `write` returned, and only once it is on the disk. `row` names the row it locks."""
        waiting = _Waiting(row, write)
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

    def _lead(self) -> None:
        group = self._queue[:]
        outcomes: list[bool | Exception]
        try:
            with self.turn(), transaction(self._engine) as shared:
                # In one order, so that two servers' groups can't each wait for a row that the other holds.
                group = sorted(self._queue[:], key=lambda waiting: waiting.row)
                outcomes = [waiting.write(shared) for waiting in group]
        except Exception as error:
            outcomes = [error] * len(group)
        with self._queue_lock:
            del self._queue[: len(group)]
            next_leader = self._queue[:1]
        for waiting, outcome in zip(group, outcomes, strict=True):
            waiting.outcome = outcome
        for waiting in (*next_leader, *group):
            waiting.asleep.release()
