"""Tasks and whole studies that are uploaded in the console. They go into the draft, and never hold Python."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from app.db.connections import study_folder
from app.management.building import arranging, draft
from app.paths import ANALYSIS_FILE
from app.settings.archives import Member, Members, opened_archive, require_storable, shown, within
from app.steps import Json
from app.study import archive
from app.study.adding.account import ACCOUNT_FILE, Account, account_among, some
from app.study.adding.naming import name_for
from app.study.adding.preparing import prepare
from app.study.adding.sources import opened_file
from app.study.adding.task import are_alike
from app.study.loading import STUDY_FILE
from app.tasks.own import OwnTask
from app.tasks.own.manifest import MANIFEST_FILE, TASK_NAME_PATTERN, TASKS_FOLDER
from app.tasks.own.summaries import summaries_file


@dataclass(frozen=True)
class Task:
    name: str
    account: Account | None  # None once it is removed, and only its summaries are left
    is_published: bool
    has_summaries: bool


class _Contents(Mapping[str, bytes | None]):
    """Each file is read when it is wanted, so that a large upload never lies in memory whole."""

    def __init__(self, members: Members, stale: Sequence[str]) -> None:
        self._members: dict[str, Member | None] = {**dict.fromkeys(stale), **members}

    def __getitem__(self, name: str) -> bytes | None:
        return member.read() if (member := self._members[name]) else None

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)


def _drafted(pattern: str) -> Members:
    changes = draft.changes()
    return {
        name: Member.at(draft.stored(str(changes[name].after)) if name in changes else study_folder() / name)
        for name in draft.names(pattern)
    }


def _files_of(task: str) -> Members:
    return within(_drafted(f"{TASKS_FOLDER}/{task}/**/*"), f"{TASKS_FOLDER}/{task}")


def _replaceable(task: str) -> list[str]:
    """Python, links and hidden files such as a repository's were put there by hand, and stay."""
    names = draft.names(f"{TASKS_FOLDER}/{task}/**/*")
    return [
        name
        for name in names
        if draft.is_editable(name) and "/." not in name.removesuffix(f"/{ACCOUNT_FILE}")
    ]


def uploaded_tasks() -> list[str]:
    return [name.split("/")[1] for name in draft.names(f"{TASKS_FOLDER}/*/{MANIFEST_FILE}")]


def _summarised() -> list[str]:
    stems = (PurePosixPath(name).stem for name in draft.names(summaries_file("*")))
    return [stem for stem in stems if re.fullmatch(TASK_NAME_PATTERN, stem)]


def task_names() -> list[str]:
    """A removed task keeps its summaries, which score the data that it collected."""
    return list(dict.fromkeys([*uploaded_tasks(), *_summarised()]))


def tasks() -> list[Task]:
    held, changes = _drafted(f"{TASKS_FOLDER}/*/*"), draft.changes()
    uploaded, summarised = uploaded_tasks(), _summarised()
    return [
        Task(
            task,
            account_among(within(held, f"{TASKS_FOLDER}/{task}")) if task in uploaded else None,
            not any(n.startswith(f"{TASKS_FOLDER}/{task}/") or n == summaries_file(task) for n in changes),
            has_summaries=task in summarised,
        )
        for task in task_names()
    ]


def remove_task(task: str) -> None:
    """With the steps that run it."""
    with draft.locked():
        if task not in uploaded_tasks():
            return
        draft.require_editable(f"{TASKS_FOLDER}/{task}/{MANIFEST_FILE}")
        files = dict.fromkeys(_replaceable(task))
        draft.save(f"Removed the task {task}", {**files, **arranging.without_step(_step_of(task))})


def remove_summaries(task: str) -> None:
    draft.save(f"Removed the summaries of {task}", {summaries_file(task): None})


def _step_of(task: str) -> Json:
    return {"kind": OwnTask.kind, "task": task}


def add_task(upload: Path, file_name: str, name: str, page: str, keep: Sequence[str]) -> tuple[str, bool]:
    """Returns the task's name, and whether the study had such a task already."""
    with opened_file(upload, file_name, page) as source:
        name = name_for(source, name, _files_of)
        prepared = prepare(source, keep, _files_of(name))
        members = {f"{TASKS_FOLDER}/{name}/{path}": member for path, member in prepared.members.items()}
        require_storable(members)
        with draft.locked():
            earlier = _replaceable(name)
            step = arranging.with_step(_step_of(name))
            members |= {path: Member.of(content or b"") for path, content in step.items()}
            draft.save(f"Uploaded the task {name}", _Contents(members, earlier))
    return name, bool(earlier)


def load_study(upload: Path, file_name: str) -> list[str]:
    """Make the draft that archive's study. Returns what the researcher should know."""
    label = shown(file_name)
    with opened_archive(upload, label) as held, draft.locked():
        design = archive.design_in(held, label, own=_drafted(STUDY_FILE) | _drafted(archive.QUESTIONNAIRES))
        if programs := design.programs:
            design.notes.append(
                f"The console takes nothing that could run on the server, so it left out {some(programs)}. "
                "Whoever looks after the server can copy that into the study's folder."
            )
        members = {name: one for name, one in design.members.items() if name not in programs}
        patterns = set(archive.FOUND_BY_NAME) - {ANALYSIS_FILE}
        stale = [name for pattern in patterns for name in draft.names(pattern)]
        for task in {name.split("/")[0] for name in within(members, TASKS_FOLDER)}:
            if not are_alike(within(members, f"{TASKS_FOLDER}/{task}"), _files_of(task)):
                stale += _replaceable(task)
        draft.save(f"Loaded {label}", _Contents(members, stale))
    return design.notes
