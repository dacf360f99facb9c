"""Clear an SQLite file of what its deleted rows left behind, without rewriting it or keeping writers waiting.

With `secure_delete`, SQLite zeroes a row as it deletes it. It does not zero the copies that it left when it
moved that row between pages earlier. They lie in the unused parts of B-tree pages, which no SQL can reach and
SQLite never reads (https://sqlite.org/fileformat2.html#b_tree_pages). So those parts are zeroed in the file.

Run it as a program, `python -m app.db.wiping FILE`: closing a file drops all of a process's locks on it.
"""

import os
import sqlite3
import struct
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import BinaryIO

SECURE_DELETE = "PRAGMA secure_delete=ON"
MARK_AS_WIPEABLE = "PRAGMA user_version=1"  # of a file that has only ever been written with secure_delete
HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # by the first byte of a B-tree page
MOST_PAGES = 2**25  # other pages begin with a page's number, so below this their first byte is 0 or 1
PATIENCE_SECONDS = 600
RETRY_SECONDS = 0.25
DONE = "Wiped"


def wipe(path: Path) -> None:
    connect = partial(sqlite3.connect, path, isolation_level=None)
    with (
        path.open("r+b", buffering=0) as file,
        closing(connect(timeout=PATIENCE_SECONDS)) as writer,
        # Writers wait while this one does, so it soon gives up on a long reader, such as an export.
        closing(connect(timeout=0.1)) as checkpointer,
    ):
        writer.execute(SECURE_DELETE)
        marked, auto_vacuum, pages, size = (
            writer.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("user_version", "auto_vacuum", "page_count", "page_size")
        )
        if marked and not auto_vacuum and pages < MOST_PAGES // 2:
            _wipe_pages(file, size, writer, checkpointer)
        else:
            writer.execute("VACUUM")
            writer.execute(MARK_AS_WIPEABLE)
        _retry(lambda: _checkpoint(checkpointer, "TRUNCATE"))


def _wipe_pages(
    file: BinaryIO, size: int, writer: sqlite3.Connection, checkpointer: sqlite3.Connection
) -> None:
    def hold_still() -> bool:
        """With the write lock taken and the whole log in the file, nobody else can change the file."""
        # The lock comes first: until SQLite 3.51.3, a checkpoint that races a commit can lose that commit
        # (https://sqlite.org/wal.html#the_wal_reset_bug).
        writer.execute("BEGIN IMMEDIATE")
        if _checkpoint(checkpointer, "PASSIVE"):
            return True
        writer.execute("ROLLBACK")
        return False

    # Leftovers never move to another page, so the long search for them needs no lock.
    _retry(hold_still)
    writer.execute("ROLLBACK")
    file.seek(size)  # the first page holds only the schema
    pages = enumerate(iter(partial(file.read, size), b""), 1)
    found = [number * size for number, page in pages if any(_leftovers(page))]

    _retry(hold_still)
    for position in found:
        file.seek(position)
        for start, end in _leftovers(file.read(size)):
            file.seek(position + start)
            file.write(bytes(end - start))
    writer.execute(MARK_AS_WIPEABLE)  # any commit makes other connections forget the pages they have cached
    writer.execute("COMMIT")
    os.fsync(file.fileno())


def _leftovers(page: bytes) -> Iterator[tuple[int, int]]:
    """The start and end of each unused part that is not all zeros."""
    for start, end in _unused(page):
        if start < end <= len(page) and not page.startswith(bytes(end - start), start):
            yield start, end


def _unused(page: bytes) -> Iterator[tuple[int, int]]:
    if page[0] not in HEADER_BYTES:
        return
    free_block, cells, content_start = struct.unpack_from(">HHH", page, 1)
    end = content_start or 65536
    yield HEADER_BYTES[page[0]] + 2 * cells, end
    while end <= free_block <= len(page) - 4:
        start = free_block + 4
        free_block, length = struct.unpack_from(">HH", page, free_block)
        end = start + max(length - 4, 0)
        yield start, end


def _checkpoint(connection: sqlite3.Connection, mode: str) -> bool:
    """Whether all of the write-ahead log, if there is one, is now in the file."""
    busy, logged, copied = connection.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
    return not busy and logged == copied


def _retry(attempt: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not attempt():
        if time.monotonic() > deadline:
            raise SystemExit("An erasure is unfinished, since the database is still being read.")
        time.sleep(RETRY_SECONDS)


if __name__ == "__main__":
    wipe(Path(sys.argv[1]))
    print(DONE)
