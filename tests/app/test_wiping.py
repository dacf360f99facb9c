"""Deleted rows leave no byte in an SQLite file, and the other rows are untouched."""

import multiprocessing
import re
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from random import Random

import pytest

from app.db import wiping
from app.db.wiping import MARK_AS_WIPEABLE, SECURE_DELETE

PEOPLE = 40


def wipe(path):
    subprocess.run([sys.executable, "-m", "app.db.wiping", path], check=True)


def people_in_files(path):
    """Read by another process: closing a file here would drop this one's SQLite locks."""
    content = subprocess.check_output(["cat", *path.parent.glob(f"{path.name}*")])
    return {int(number) for number in re.findall(rb"<(\d\d)>", content)}


def connect(path, *pragmas):
    database = sqlite3.connect(path, isolation_level=None, timeout=60)
    for pragma in ("PRAGMA synchronous=OFF", SECURE_DELETE, *pragmas):
        database.execute(pragma)
    database.execute("CREATE TABLE IF NOT EXISTS rows (person, number, text, PRIMARY KEY (person, number))")
    return database


def churn(database, rng, people, writes):
    """Rows that grow and shrink, some past a page's size, so that SQLite has to move them about."""
    database.execute("BEGIN IMMEDIATE")
    for _ in range(writes):
        person, repeats = rng.choice(people), rng.choice([5, 20, 60, 100, 150, 1500])
        database.execute(
            "INSERT INTO rows VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET text = excluded.text",
            [person, rng.randrange(30), f"<{person:02}>" * rng.randint(1, repeats)],
        )
    database.execute("COMMIT")


def content(database):
    assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return database.execute("SELECT * FROM rows").fetchall()


@pytest.mark.parametrize(
    "pragmas",
    [
        (MARK_AS_WIPEABLE, "PRAGMA journal_mode=WAL"),
        (MARK_AS_WIPEABLE,),
        ("PRAGMA page_size=65536", MARK_AS_WIPEABLE),
        ("PRAGMA auto_vacuum=FULL", MARK_AS_WIPEABLE),
        ("PRAGMA secure_delete=OFF", "PRAGMA journal_mode=WAL"),
    ],
    ids=["live", "backup", "large pages", "auto-vacuum", "first release"],
)
def test_nothing_is_left_of_deleted_rows_and_the_rest_is_whole(tmp_path, pragmas):
    rng, people, missed_by_sqlite = Random(0), list(range(PEOPLE)), 0
    with closing(connect(path := tmp_path / "file", *pragmas)) as database:
        churn(database, rng, people, 3000)
        database.execute(SECURE_DELETE)
        for _ in range(4):
            gone, people = people[:5], people[5:]
            database.executemany("DELETE FROM rows WHERE person = ?", zip(gone))
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            missed_by_sqlite += people_in_files(path) != set(people)
            before = content(database)
            wipe(path)
            assert content(database) == before
            churn(database, rng, people, 500)  # it must not write back pages that it cached before
            assert people_in_files(path) == set(people)
    assert missed_by_sqlite, "this no longer tests anything"


def test_no_commit_can_race_a_checkpoint(tmp_path, monkeypatch):
    """The race is too rare to provoke here. A truncating checkpoint takes the write lock by itself."""
    checkpoint, modes = wiping._checkpoint, []

    def try_to_write_first(connection, mode):
        modes.append(mode)
        if mode != "TRUNCATE":
            with pytest.raises(sqlite3.OperationalError, match="locked"):
                database.execute("DELETE FROM rows")
        return checkpoint(connection, mode)

    monkeypatch.setattr(wiping, "_checkpoint", try_to_write_first)
    pragmas = (MARK_AS_WIPEABLE, "PRAGMA journal_mode=WAL", "PRAGMA busy_timeout=0")
    with closing(connect(path := tmp_path / "file", *pragmas)) as database:
        wiping.wipe(path)
    assert "PASSIVE" in modes


def keep_writing(path, stop, written):
    rng = Random(1)
    with closing(connect(path, "PRAGMA wal_autocheckpoint=20")) as database:
        while not stop.wait(0.002):
            churn(database, rng, range(10, PEOPLE), 3)
            written.value += 1


def test_a_file_is_wiped_while_another_process_writes_to_it(tmp_path):
    processes = multiprocessing.get_context("spawn")
    stop, written = processes.Event(), processes.Value("i")
    for name in ("file", "twin"):
        with closing(connect(tmp_path / name, MARK_AS_WIPEABLE, "PRAGMA journal_mode=WAL")) as database:
            churn(database, Random(0), range(PEOPLE), 3000)
    writer = processes.Process(target=keep_writing, args=(path := tmp_path / "file", stop, written))
    writer.start()
    while writer.is_alive() and not written.value:
        writer.join(0.05)
    with closing(connect(path)) as database, closing(connect(tmp_path / "twin")) as twin:
        try:
            for person in range(10):
                database.execute("DELETE FROM rows WHERE person = ?", [person])
                wipe(path)
        finally:
            stop.set()
            writer.join()
        assert writer.exitcode == 0 and written.value
        assert people_in_files(path) == set(range(10, PEOPLE))

        rng = Random(1)
        for _ in range(written.value):
            churn(twin, rng, range(10, PEOPLE), 3)
        assert Counter(content(database)) == Counter(row for row in content(twin) if row[0] >= 10)
