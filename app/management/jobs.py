"""Exports and analyses, each in a process of its own, so that participants never wait for one."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from filelock import FileLock
from sqlalchemy import select

from app.db import log
from app.db.connections import study_folder
from app.db.tables import Erasure, Run, db
from app.errors import WaryError
from app.export import ExportOptions
from app.management.supervisor import EXIT_FILE, JOB_FILE, OUTPUT_FILE, SCRATCH

Shelf = Literal["downloads", "analyses"]
State = Literal["running", "done", "failed"]

ANALYSIS_FILE = "analysis.toml"
ARCHIVE = "archive.zip"
REPORT = "results/report.html"
SILENT_SECONDS = 60  # after which a job has died, as in a restart of the machine
STOP_SECONDS = 5
OUTPUT_LINES = 12
COMMAND_LINE_HINT = re.compile(r" \(--include-[^)]*\)")
PYTHON = (sys.executable, "-P")
WARY = (*PYTHON, "-c", "from app.cli import main; main(prog_name='wary')")


@dataclass(frozen=True)
class Job:
    folder: Path
    started_at: float
    notes: list[str]
    state: State

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def output(self) -> str:
        """The last lines printed. Once it is done, those on its progress and paths no longer matter."""
        with suppress(FileNotFoundError):
            lines = (self.folder / OUTPUT_FILE).read_text("utf-8", "replace").splitlines()
            if self.state != "failed":
                lines = [line for line in lines if self.name not in line]
            if self.state == "done":
                lines = [line for line in lines if not line.endswith("…")]
            return COMMAND_LINE_HINT.sub("", "\n".join(lines[-OUTPUT_LINES:]))
        return ""

    @property
    def size(self) -> int:
        return (self.folder / ARCHIVE).stat().st_size


def jobs(shelf: Shelf) -> list[Job]:
    """The newest first. Any that holds someone erased since, perhaps on another server, is discarded."""
    found, erased = [], set(db.session.scalars(select(Erasure.pseudonym)))
    for path in (study_folder() / shelf).glob(f"*/{JOB_FILE}"):
        with suppress(FileNotFoundError):
            saved = json.loads(path.read_bytes())
            job = Job(path.parent, saved["started_at"], saved["notes"], _state(path.parent))
            if erased.isdisjoint(saved["people"]):
                found.append(job)
            else:
                discard(job)
    return sorted(found, key=lambda job: -job.started_at)


def _state(folder: Path) -> State:
    if (folder / EXIT_FILE).exists() and (code := (folder / EXIT_FILE).read_text()):
        return "done" if code == "0" else "failed"
    return "running" if time.time() - (folder / JOB_FILE).stat().st_mtime < SILENT_SECONDS else "failed"


def get_job(shelf: Shelf, name: str) -> Job:
    if job := next((job for job in jobs(shelf) if job.name == name), None):
        return job
    raise WaryError(
        "That file is gone. Erasing a person removes every download and analysis that holds them."
    )


def discard(job: Job) -> None:
    """Stop it if it runs, and delete its files."""
    (job.folder / JOB_FILE).unlink(missing_ok=True)
    deadline = time.monotonic() + STOP_SECONDS
    while job.state == "running" and job.folder.exists() and time.monotonic() < deadline:
        time.sleep(0.05)  # its supervisor deletes the folder once the command is dead
    shutil.rmtree(job.folder, ignore_errors=True)


def discard_erased() -> None:
    """Leave on the shelves only what is known to hold nobody who has been erased."""
    with _lock():
        for shelf in get_args(Shelf):
            for path in set((study_folder() / shelf).glob("*")) - {job.folder for job in jobs(shelf)}:
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path, ignore_errors=True)
                else:
                    path.unlink(missing_ok=True)


def _lock() -> FileLock:
    return FileLock(study_folder() / "wary.jobs.lock")


def start_export(options: ExportOptions) -> None:
    """Replaces the last download."""
    for job in jobs("downloads"):
        if job.state != "running":
            discard(job)
    _start("downloads", options, lambda folder: [_zip(folder, SCRATCH)])


def start_analysis(options: ExportOptions, quick: bool = False) -> None:
    """With the formulas in the study folder's analysis file, if it has one."""
    own = study_folder() / ANALYSIS_FILE
    choices = ["--method=variational"] * quick + [f"--analysis={own}"] * own.exists()

    def analyze(folder: Path) -> list[Sequence[object]]:
        command = (*WARY, "analyze", folder / SCRATCH, "--out", folder / "results", *choices)
        return [command, _zip(folder, "results")]

    _start("analyses", options, analyze, ["quick look"] * quick + [ANALYSIS_FILE] * own.exists())


def _zip(folder: Path, name: str) -> Sequence[object]:
    return (*PYTHON, "-m", "zipfile", "-c", folder / ARCHIVE, folder / name)


def _start(
    shelf: Shelf,
    options: ExportOptions,
    then: Callable[[Path], list[Sequence[object]]],
    notes: Sequence[str] = (),
) -> None:
    """A job exports those who have begun by now, so that it is known whom it holds. `then` runs on that."""
    with _lock():
        if any(job.state == "running" for job in jobs(shelf)):
            raise WaryError("One is already running. Wait for it, or stop it first.")
        folder = study_folder() / shelf / f"{time.strftime('%Y%m%d-%H%M')}-{secrets.token_hex(3)}"
        folder.mkdir(mode=0o700, parents=True)
        flags = [f"--include-{name.replace(' ', '-')}" for name in options.additions]
        runs = db.session.execute(select(Run.id, Run.pseudonym)).all()
        people = [run.pseudonym for run in runs]
        flags.append(f"--last-run={max((run.id for run in runs), default=0)}")
        commands = [(*WARY, "export", study_folder(), "--out", folder / SCRATCH, *flags), *then(folder)]
        notes = [*(f"with {name}" for name in options.additions), *notes]
        saved = {"started_at": time.time(), "notes": notes, "people": people, "commands": commands}
        (folder / "unfinished").write_text(json.dumps(saved, default=str))
        (folder / "unfinished").rename(folder / JOB_FILE)
    process = subprocess.Popen(
        [*PYTHON, "-m", "app.management.supervisor", folder],
        env=os.environ | {log.ORIGIN_VARIABLE: "console", "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        process_group=0,  # not a new session, which Linux would give a fair share whatever its priority
        creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),  # Windows has no `nice`
    )
    threading.Thread(target=process.wait, daemon=True).start()
