"""What a backup, a restore and an erasure cost, and the longest that a participant's write waits for each.

    python -m tests.benchmarks.server_upkeep [PEOPLE]

The study is that of `console_at_scale`. Ten people arrive between the backup and the restore, and the erasure
has two backups to go through. The default of 4,000 people takes some 6 GB of disk.
"""

import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import select, update

from app.db.tables import Run, db
from app.factory import create_app
from app.management.jobs import WARY
from app.participant.recording import claim
from tests.benchmarks.console_at_scale import copy_run, populate


def time_command(name, *arguments):
    command = subprocess.Popen([*WARY, name, *arguments], stdout=subprocess.DEVNULL)
    started, longest = time.perf_counter(), 0
    while not (ended := os.wait4(command.pid, os.WNOHANG))[0]:
        asked = time.perf_counter()
        claim("nobody", 0, "writer")
        longest = max(longest, time.perf_counter() - asked)
        time.sleep(0.02)
    _, status, usage = ended
    assert status == 0
    print(
        f"wary {name}: {usage.ru_utime + usage.ru_stime:.1f} CPU-seconds, "
        f"{time.perf_counter() - started:.1f} on the clock; a write waited at most {longest:.2f} s"
    )


def main(folder):
    with create_app(folder).app_context():
        time_command("backup", folder)
        first = db.session.execute(select(Run.__table__).filter_by(kind="live").limit(1)).one()
        rng = random.Random(1)
        for _ in range(10):
            copy_run(first, time.time(), rng, with_records=True)
        db.session.commit()
        time_command("restore", folder, max(folder.glob("backups/*-backup.sqlite")), "--discard-newer")
        db.session.execute(update(Run).values(last_seen_at=0))  # nobody is playing, so the erasure vacuums
        db.session.commit()
        time_command("erase", folder, first.pseudonym, "--yes", "--erase-id")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        populate(
            study := Path(scratch) / "study", int(sys.argv[1]) if sys.argv[1:] else 4000, with_records=True
        )
        main(study)
