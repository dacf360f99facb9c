"""Run one job's commands at low priority: `python -m app.management.supervisor FOLDER`.

It touches the job's file as a sign of life, and stops as soon as that file is gone. So any server process can
watch or stop a job, and none ever signals a process ID that may have been reused.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

JOB_FILE = "job.json"
DISCARDED_FILE = "discarded.json"  # the job's file, renamed until all else is deleted
OUTPUT_FILE = "output.log"
EXIT_FILE = "exit"
MADE_FILE = "made.json"  # what was among the results when the job ended
SCRATCH = "dataset"
RESULTS = "results"
ARCHIVE = "archive.zip"
BEAT_SECONDS = 0.2


def supervise(folder: Path) -> None:
    code = 0
    try:
        for command in json.loads((folder / JOB_FILE).read_bytes())["commands"]:
            if code := _run(command, folder):
                break
        shutil.rmtree(folder / SCRATCH, ignore_errors=True)
        made = [path.relative_to(folder).as_posix() for path in (folder / RESULTS).rglob("*")]
        (folder / MADE_FILE).write_text(json.dumps([RESULTS, *made]))
        (folder / EXIT_FILE).write_text(str(code))
        os.utime(folder / JOB_FILE)
    except FileNotFoundError:
        remove(folder)


def remove(folder: Path) -> None:
    """Only what the job made. A folder in which someone has put other files stays."""
    try:
        made, unlisted = json.loads((folder / MADE_FILE).read_bytes()), [SCRATCH]
    except (FileNotFoundError, ValueError):  # it never ended
        made, unlisted = [], [SCRATCH, RESULTS]
    for name in unlisted:
        while (folder / name).exists():
            with suppress(FileNotFoundError):  # another process may be removing it too
                shutil.rmtree(folder / name)
    for name in (
        *sorted(made, reverse=True),
        ARCHIVE,
        OUTPUT_FILE,
        EXIT_FILE,
        MADE_FILE,
        DISCARDED_FILE,
        ".",
    ):
        if (folder / name).is_dir():
            with suppress(OSError):
                (folder / name).rmdir()
        else:
            (folder / name).unlink(missing_ok=True)


def _run(command: list[str], folder: Path) -> int:
    with (folder / OUTPUT_FILE).open("ab") as output:
        child = subprocess.Popen(command, stdout=output, stderr=output, process_group=0)
    try:
        while True:
            os.utime(folder / JOB_FILE)
            with suppress(subprocess.TimeoutExpired):
                return child.wait(BEAT_SECONDS)
    finally:
        if child.returncode is None:
            if sys.platform == "win32":
                child.kill()
            else:
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(19)
    supervise(Path(sys.argv[1]))
