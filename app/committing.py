"""Commit many small writes durably and soon.

SQLite takes one writer at a time, and a commit waits some milliseconds for the disk. So the writes that gather
during one commit share the next. PostgreSQL does this by itself.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine

TURN_FILE = "wary.turn.lock"
Write = Callable[[Connection], bool]


class Committer:
    def __init__(self, engine: Engine, folder: Path) -> None:
        self._engine = engine
        self._turn_file = folder / TURN_FILE
        self._waiting: deque[tuple[Write, Future[bool]]] = deque()
        self._thread = ThreadPoolExecutor(1, "committer")
        if engine.name == "sqlite":
            self._turn_file.touch()  # now, since the disk may be full later

    def commit(self, write: Write) -> bool:
        """Returns what `write` returned, and only once it is on the disk."""
        if self._engine.name != "sqlite":
            with self._engine.begin() as connection:
                return write(connection)
        outcome: Future[bool] = Future()
        self._waiting.append((write, outcome))
        self._thread.submit(self._commit_waiting)
        return outcome.result()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A queue for SQLite's write lock, whose own waiters sleep ever longer and are overtaken."""
        with self._turn_file.open("a") as file:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def _commit_waiting(self) -> None:
        if not self._waiting:
            return
        group = [self._waiting.popleft()]
        try:
            with self.turn(), self._engine.begin() as connection:
                group += [self._waiting.popleft() for _ in range(len(self._waiting))]
                results = [write(connection) for write, _ in group]
        except Exception as error:
            for _, outcome in group:
                outcome.set_exception(error)
        else:
            for (_, outcome), result in zip(group, results, strict=True):
                outcome.set_result(result)
