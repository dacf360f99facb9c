"""The folder in which an export is written. The study notes where it is, in case the export is killed."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from app.db.connections import study_folder

NOTES = "wary.exports"
PREFIX = ".unfinished-"


@contextmanager
def scratch_folder(out: Path) -> Iterator[Path]:
    remove_abandoned()
    folder = out.resolve() / f"{PREFIX}{secrets.token_hex(8)}"
    note = study_folder() / NOTES / folder.name.removeprefix(PREFIX)
    try:
        with FileLock(note.with_suffix(".lock")):
            note.write_bytes(os.fsencode(folder.parent))
            folder.mkdir(mode=0o700)
            yield folder
    finally:
        remove_abandoned()


def remove_abandoned() -> None:
    for note in study_folder().glob(f"{NOTES}/{'?' * 16}"):
        with suppress(Timeout, FileNotFoundError):
            with FileLock(note.with_suffix(".lock"), blocking=False):
                with suppress(FileNotFoundError):
                    shutil.rmtree(Path(os.fsdecode(note.read_bytes()), PREFIX + note.name))
                note.unlink()
            note.with_suffix(".lock").unlink()
