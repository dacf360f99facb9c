"""Change a study's files for the researcher. Their notes stay, and so does what they saved meanwhile."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from filelock import FileLock

from app.errors import WaryError
from app.settings.files import read_toml
from app.settings.rewriting import rewrite
from app.steps import Json

SCRATCH = "wary.edit"
PLAN = f"{SCRATCH}/plan"  # once it is there, the replacement counts as made
MARK = "wary.edit.log"

Contents = Mapping[str, bytes | None]
"""Files by their paths within a folder. None is a file that is not there."""


class ChangedMeanwhile(WaryError):
    def __init__(self, names: list[str]) -> None:
        super().__init__(
            f"{', '.join(names)} changed in the study's folder meanwhile, so nothing was written. Try again."
        )


def lock(folder: Path) -> FileLock:
    """Held while the folder's files are replaced. One thread may take it again."""
    return FileLock(folder / "wary.edit.lock", is_singleton=True)


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def replace_files(folder: Path, before: Contents, after: Contents) -> None:
    """Write all of `after` or none, provided that each of its files is still as `before` has it."""
    scratch = folder / SCRATCH
    with writing(), lock(folder):
        finish(folder)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            for number, (name, content) in enumerate(after.items()):
                if content is not None:
                    _stage(content, scratch / str(number), folder / name)
            if changed := [n for n in after if content_of(folder / n) not in (before.get(n), after[n])]:
                raise ChangedMeanwhile(changed)
            plan = [(name, digest(before.get(name)), content is None) for name, content in after.items()]
            write_whole(scratch / "mark", secrets.token_hex(8).encode())
            write_whole(folder / PLAN, json.dumps(plan).encode())
        except BaseException:
            shutil.rmtree(scratch)
            raise
        _carry_out(folder, plan)


def finish(folder: Path) -> bytes | None:
    """Wait for a replacement that is under way, or complete one that a crash cut short.

    Returns a mark that differs after every replacement.
    """
    if (folder / PLAN).exists():
        with writing(), lock(folder):
            _carry_out(folder, json.loads(content_of(folder / PLAN) or "[]"))
    return content_of(folder / MARK)


def _carry_out(folder: Path, plan: list[tuple[str, str | None, bool]]) -> None:
    for number, (name, was, removes) in enumerate(plan):
        staged, target = folder / SCRATCH / str(number), folder / name
        if digest(content_of(target)) != was:  # it is done, or the file was saved since the crash
            continue
        if removes:
            _remove(target, folder)
        elif staged.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(target)
    with suppress(FileNotFoundError):
        (folder / SCRATCH / "mark").replace(folder / MARK)
    shutil.rmtree(folder / SCRATCH, ignore_errors=True)


def _remove(path: Path, folder: Path) -> None:
    """With the folders that it leaves empty."""
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for parent in takewhile(folder.__ne__, path.parents):
            parent.rmdir()


def _stage(content: bytes, staged: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_dir() or not os.access(target.parent, os.W_OK):
        raise WaryError(f"Wary may not write {target}, so nothing was written.")
    write_whole(staged, content)
    if target.exists():
        shutil.copymode(target, staged)


def write_whole(path: Path, content: bytes) -> None:
    """A reader, or a crash, finds the old content or the new."""
    with (unfinished := path.with_name(f"{path.name}-new")).open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WaryError(f"The study's folder can't be written to: {error.strerror}.") from None


@contextmanager
def edited(path: Path) -> Iterator[Json]:
    """A TOML file's values, to change in place. They are written when the block ends without an error."""
    before = content_of(path)
    values = read_toml(path)
    yield values
    after = rewrite((before or b"").decode("utf-8-sig"), values).encode()
    replace_files(path.parent, {path.name: before}, {path.name: after})
