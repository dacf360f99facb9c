"""Changes to the study's files that are not published yet. Every browser and worker sees the same ones.

The draft holds only the files that differ from the folder's, and takes in what changes there meanwhile.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path, PurePosixPath

from filelock import FileLock
from pydantic import BaseModel

from app.db.connections import study_folder
from app.errors import WaryError
from app.settings.editing import Contents, content_of, digest, write_whole, writing
from app.settings.files import MAX_FILE_BYTES
from app.settings.merging import Merge
from app.study.pages.markup import MEDIA_TYPES
from app.tasks.own.manifest import TASKS_FOLDER

TEXT_SUFFIXES = (".toml", ".md")
NOT_THE_STUDY = re.compile(r"wary\.|(backups|analyses|downloads)/|(.*/)?\.|.*:", re.IGNORECASE)
OWN_SUFFIXES = (
    *TEXT_SUFFIXES,
    *MEDIA_TYPES,
    ".json",
    ".csv",
    ".tsv",
    ".txt",
    ".xlsx",
)  # the last are schedules
LONGEST_NAME = 250
UNDOABLE = 20


class Change(BaseModel):
    """The digests of a file's content in the folder and in the draft. None is no file."""

    before: str | None
    after: str | None
    clashes: bool = False  # the folder's file has since changed in the same place


class _State(BaseModel):
    changes: dict[str, Change] = {}
    earlier: list[tuple[str, dict[str, Change]]] = []  # what was done, and the changes before it


def home() -> Path:
    return study_folder() / "wary.draft"


def is_writable() -> bool:
    return os.access(study_folder(), os.W_OK)


@contextmanager
def locked() -> Iterator[None]:
    """One thread may take it again."""
    if not is_writable():
        raise WaryError("This server may not write to the study's folder.")
    with writing(), FileLock(study_folder() / "wary.draft.lock", is_singleton=True):
        yield


def changes() -> dict[str, Change]:
    """By the files' names."""
    state = _state()
    if all(
        change.before == _in_folder(name) and not change.clashes for name, change in state.changes.items()
    ):
        return state.changes
    if not is_writable():
        return state.changes
    with locked():
        state = _state()
        _store(state := _State(changes=_caught_up(state.changes), earlier=state.earlier))
    return state.changes


def version() -> str:
    """It differs whenever the draft does."""
    return str(digest(_State(changes=changes()).model_dump_json().encode()))


def path_of(name: str) -> Path | None:
    """Where the draft's content of a file lies. It is for reading only."""
    if change := changes().get(name):
        return stored(change.after) if change.after else None
    return path if (path := study_folder() / name).is_file() else None


def read(name: str) -> bytes | None:
    return path.read_bytes() if (path := path_of(name)) else None


def names(pattern: str) -> list[str]:
    """The draft's files that match a pattern such as `*.md` or `tasks/maze/**/*`."""
    folder, changed = study_folder(), changes()
    found = {path.relative_to(folder).as_posix() for path in folder.glob(pattern) if path.is_file()}
    parts = (re.escape(part).replace(r"\*", "[^/]*") for part in pattern.split("**/"))
    found |= set(filter(re.compile("(.*/)?".join(parts)).fullmatch, changed))
    return sorted(name for name in found if name not in changed or changed[name].after)


def stored(content_digest: str) -> Path:
    return home() / "contents" / content_digest


def is_editable(name: str) -> bool:
    """Settings, pages, media and tasks' files: never data, and never Python."""
    path = PurePosixPath(name)
    if path.as_posix() != name or not name.isprintable() or ".." in path.parts or "\\" in name:
        return False
    if len(name.encode()) > LONGEST_NAME or not (study_folder() / name).resolve().is_relative_to(
        study_folder()
    ):
        return False
    if path.parts[:1] == (TASKS_FOLDER,) and path.parts[2:]:
        return not path.suffix.lower().startswith(".py")
    return path.suffix.lower() in OWN_SUFFIXES and not NOT_THE_STUDY.match(name)


def require_editable(name: str) -> None:
    if not is_editable(name):
        raise WaryError(f"“{name:.80}” is not a file of the kinds that the console may change.")


def save(label: str, files: Contents, shipped: bool = False) -> None:
    """`label` says what was done, for undoing it. Only files `shipped` with Wary may be of any kind."""
    for name, content in files.items():
        if not shipped:
            require_editable(name)
        if name.endswith(TEXT_SUFFIXES) and len(content or b"") > MAX_FILE_BYTES:
            raise WaryError(f"{name} would be over the limit of 1 MB.")
    with locked():
        new = dict(changes())
        for name, content in files.items():
            before = new[name].before if name in new else _keep_original(name)
            new[name] = Change(before=before, after=_keep(content))
        _replace(label, {name: change for name, change in new.items() if change.before != change.after})


def discard(label: str, dropped: Iterable[str]) -> None:
    gone = set(dropped)
    with locked():
        _replace(label, {name: change for name, change in changes().items() if name not in gone})


def give_way() -> None:
    """Wherever the draft clashes with the folder, take what the folder says."""
    with locked():
        _replace("Took the folder's changes", _caught_up(changes(), giving_way=True))


def last_done() -> str:
    return next((label for label, _ in reversed(_state().earlier)), "")


def undo() -> None:
    with locked():
        if earlier := _state().earlier:
            _store(_State(changes=earlier[-1][1], earlier=earlier[:-1]))


def clear() -> None:
    with locked():
        (home() / "state").unlink(missing_ok=True)
        shutil.rmtree(home(), ignore_errors=True)


def _state() -> _State:
    return _State.model_validate_json(content_of(home() / "state") or "{}")


def _replace(label: str, new: dict[str, Change]) -> None:
    if (state := _state()).changes != new:
        _store(_State(changes=new, earlier=[*state.earlier, (label, state.changes)][-UNDOABLE:]))


def _store(state: _State) -> None:
    write_whole(home() / "state", state.model_dump_json().encode())
    kept = [state.changes, *(changed for _, changed in state.earlier)]
    needed = {key for changed in kept for change in changed.values() for key in (change.before, change.after)}
    for path in home().glob("contents/*"):
        if path.name not in needed:
            path.unlink()


def _keep(content: bytes | None) -> str | None:
    stored("any").parent.mkdir(parents=True, exist_ok=True)
    if (key := digest(content)) and not stored(key).exists():
        write_whole(stored(key), content or b"")
    return key


def _keep_original(name: str) -> str | None:
    """A text is needed to join later edits. Of any other file, the digest will do."""
    return _keep(content_of(study_folder() / name)) if name.endswith(TEXT_SUFFIXES) else _in_folder(name)


def _in_folder(name: str) -> str | None:
    path = study_folder() / name
    if name.endswith(TEXT_SUFFIXES) or not path.is_file():
        return digest(content_of(path))
    status = path.stat()
    return _digest_at(path, (status.st_ctime_ns, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=8192)
def _digest_at(path: Path, _version: tuple[int, ...]) -> str | None:
    return digest(content_of(path))


def _caught_up(old: dict[str, Change], giving_way: bool = False) -> dict[str, Change]:
    new = {}
    for name, change in old.items():
        if (now := _in_folder(name)) == change.before:
            new[name] = Change(before=now, after=change.after)
        elif now != change.after:
            merge, before, after = Merge(clashed=True), now, now
            if name.endswith(TEXT_SUFFIXES):
                merge, theirs = Merge(), content_of(study_folder() / name)
                base, ours = (
                    stored(key).read_bytes() if key else None for key in (change.before, change.after)
                )
                before, after = _keep(theirs), _keep(merge.files(name, base, ours, theirs))
            if merge.clashed and not giving_way:
                new[name] = Change(before=change.before, after=change.after, clashes=True)
            elif before != after:
                new[name] = Change(before=before, after=after)
    return new
