"""Exports and analyses, each in a process of its own, so that participants never wait for one."""

import json
import os
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from filelock import FileLock

from app.db import erased
from app.db.connections import study_folder
from app.db.tables import db
from app.errors import ORIGIN_VARIABLE, WaryError
from app.export import ExportOptions, chosen_runs
from app.management import supervisor, zipping
from app.management.supervisor import ARCHIVE, DISCARDED_FILE, JOB_FILE, RESULTS, SCRATCH
from app.paths import ANALYSIS_FILE
from app.tasks.own.manifest import MODELS_FOLDER
from app.web.signatures import signature

Shelf = Literal["downloads", "analyses"]
State = Literal["running", "done", "failed"]

REPORT = f"{RESULTS}/report.html"
FOLDER_NAME = "-".join(("[0-9]" * 8, "[0-9]" * 4, "[0-9a-f]" * 6))
SILENT_SECONDS = 60  # after which a job has died, as in a restart of the machine
STOP_SECONDS = 5
OUTPUT_LINES = 12
PYTHON = (sys.executable, "-P")
WARY = (*PYTHON, "-c", "from app.cli import main; main(prog_name='wary')")


@dataclass(frozen=True)
class Job:
    folder: Path
    state: State
    started_at: float
    notes: list[str]
    people: list[str]
    study: str | None  # folders may be shared between studies

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def output(self) -> str:
        """The last lines printed. Once it is done, those on its progress and paths no longer matter."""
        with suppress(FileNotFoundError):
            lines = (self.folder / supervisor.OUTPUT_FILE).read_text("utf-8", "replace").splitlines()
            if self.state != "failed":
                lines = [line for line in lines if self.name not in line]
            if self.state == "done":
                lines = [line for line in lines if not line.endswith("…")]
            return "\n".join(lines[-OUTPUT_LINES:])
        return ""

    @property
    def size(self) -> int:
        return (self.folder / ARCHIVE).stat().st_size


def _read(folder: Path) -> Job | None:
    try:
        saved = json.loads((folder / JOB_FILE).read_bytes())
        known = saved["started_at"], saved["notes"], saved["people"], saved.get("study")
        return Job(folder, _state(folder), *known)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError):
        raise WaryError(f"its {JOB_FILE} is damaged, so it may hold anyone. Delete the folder") from None


def jobs(shelf: Shelf) -> list[Job]:
    """The newest first, without any that holds someone erased since, perhaps through another server."""
    gone, ours, found = erased.pseudonyms(), (signature("jobs"), None), []
    for folder in (study_folder() / shelf).glob(FOLDER_NAME):
        with suppress(WaryError, PermissionError):
            if (job := _read(folder)) and job.study in ours and gone.isdisjoint(job.people):
                found.append(job)
    return sorted(found, key=lambda job: -job.started_at)


def _state(folder: Path) -> State:
    if (path := folder / supervisor.EXIT_FILE).exists() and (code := path.read_text()):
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
    with suppress(FileNotFoundError):
        (job.folder / JOB_FILE).rename(job.folder / DISCARDED_FILE)
    deadline = time.monotonic() + STOP_SECONDS
    while job.state == "running" and (job.folder / DISCARDED_FILE).exists() and time.monotonic() < deadline:
        time.sleep(0.05)  # its supervisor deletes the files once the command is dead
    supervisor.remove(job.folder)


def folders() -> list[Path]:
    with _lock():  # a job that is starting has chosen its people, but not yet noted them
        return [folder for shelf in get_args(Shelf) for folder in (study_folder() / shelf).glob(FOLDER_NAME)]


def discard_if_holding(folder: Path, people: set[str]) -> None:
    if (folder / DISCARDED_FILE).exists():  # by a process that was interrupted
        supervisor.remove(folder)
    elif (job := _read(folder)) and people.intersection(job.people):
        discard(job)


def _lock() -> FileLock:
    return FileLock(study_folder() / "wary.jobs.lock")


def start_export(options: ExportOptions) -> None:
    """Replaces the last download."""
    for job in jobs("downloads"):
        if job.state != "running":
            discard(job)
    _start("downloads", options)


def start_analysis(options: ExportOptions, quick: bool = False) -> None:
    """With the study folder's analysis file and models, if it has any. The console can write neither."""
    own, models = study_folder() / ANALYSIS_FILE, study_folder() / MODELS_FOLDER
    choices = ["--method=variational"] * quick + [f"--analysis={own}"] * own.exists()
    choices += [f"--models={models}"] * models.is_dir()
    _start("analyses", options, choices, ["quick look"] * quick + [ANALYSIS_FILE] * own.exists())


def _start(
    shelf: Shelf, options: ExportOptions, choices: Sequence[str] = (), notes: Sequence[str] = ()
) -> None:
    """A job exports those who have begun by now, so that it is known whom it holds."""
    with _lock():
        if any(job.state == "running" for job in jobs(shelf)):
            raise WaryError("One is already running. Wait for it, or stop it first.")
        runs, _ = chosen_runs(db.session.connection(), options)
        folder = study_folder() / shelf / f"{time.strftime('%Y%m%d-%H%M')}-{secrets.token_hex(3)}"
        folder.mkdir(mode=0o700, parents=True)
        flags = [f"--include-{name.replace(' ', '-')}" for name in options.additions]
        flags.append(f"--last-run={runs[-1].id}")
        product = folder / SCRATCH
        commands = [(*WARY, "export", study_folder(), "--out", product, *flags)]
        if shelf == "analyses":
            product = folder / RESULTS
            commands.append((*WARY, "analyze", folder / SCRATCH, "--out", product, *choices))
        commands.append((*PYTHON, "-m", zipping.__name__, folder / ARCHIVE, product))
        notes = [*(f"with {name}" for name in options.additions), *notes]
        saved = {"started_at": time.time(), "notes": notes, "commands": commands}
        saved |= {"people": [run.pseudonym for run in runs], "study": signature("jobs")}
        (folder / "unfinished").write_text(json.dumps(saved, default=str))
        (folder / "unfinished").rename(folder / JOB_FILE)
    process = subprocess.Popen(
        [*PYTHON, "-m", supervisor.__name__, folder],
        env=os.environ | {ORIGIN_VARIABLE: "console", "PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        process_group=0,  # not a new session, which Linux would give a fair share whatever its priority
        creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),  # Windows has no `nice`
    )
    threading.Thread(target=process.wait, daemon=True).start()
