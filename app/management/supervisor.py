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
        (folder / EXIT_FILE).write_text(str(code))
        os.utime(folder / JOB_FILE)
    except FileNotFoundError:
        remove(folder)


def remove(folder: Path) -> None:
    """Only what the job made. A folder in which someone has put other files stays."""
    for name in (SCRATCH, RESULTS):
        while (folder / name).exists():
            with suppress(FileNotFoundError):  # another process may be removing it too
                shutil.rmtree(folder / name)
    for name in (ARCHIVE, OUTPUT_FILE, EXIT_FILE, DISCARDED_FILE):
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()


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
