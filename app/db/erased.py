"""Who has been erased. The list is both in the database and in the study folder, so it outlasts either."""

import os

from sqlalchemy import select

from app.db.connections import study_folder
from app.db.tables import Erasure, db

FILE = "erased.log"
NO_CLAIM = ":no-claim"  # after the pseudonym of someone whose ID was erased too


def in_file() -> set[str]:
    path = study_folder() / FILE
    return set(path.read_text("ascii", "replace").split()) if path.exists() else set()


def pseudonyms() -> set[str]:
    names = {line.removesuffix(NO_CLAIM) for line in in_file()}
    return names.union(db.session.scalars(select(Erasure.pseudonym)))


def add_to_file(lines: set[str]) -> None:
    if missing := lines - in_file():
        with (study_folder() / FILE).open("a", encoding="ascii") as file:
            file.writelines(f"\n{line}" for line in missing)  # a full disk may have cut the last one short
            file.flush()
            os.fsync(file.fileno())
