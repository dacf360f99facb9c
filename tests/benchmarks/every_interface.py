"""Time every command, console page and Python entry point, with the full protocol, at several sizes.

    python -m tests.benchmarks.every_interface FOLDER [PEOPLE …]

Each size is simulated afresh, with its own seed. Prints each figure, then a Markdown table. Times are
CPU-seconds, a command's start-up included. 4,000 people take over an hour, and some 15 GB of disk.
"""

import resource
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

from sqlalchemy import insert, select, update

from analysis import fitting, recovery
from app.db.tables import Identity, Run, db
from app.factory import create_app
from app.management.jobs import WARY
from app.questionnaires import sheet
from app.questionnaires.instruments import INSTRUMENTS
from tests.researcher import filled_in, signed_in

TASKS = ("asteroids", "bart", "free-choice")
QUICK = "--method variational"
COMMANDS = (
    "status study",
    "participants study",
    "participants study {person}",
    "exclude study {person} --reason test",
    "pay study",
    "pay study --make bonuses",
    "reconcile study prolific.csv",
    "id-key study --out key.xlsx",
    "export study --out export",
    "score export/data/description-participants_data.csv --out scores.csv",
    "backup study",
    "restore study {backup} --discard-newer",
    "erase study {person} --yes --erase-id",
    *(f"fit export --task {task} {QUICK} --out quick/{task}" for task in TASKS),
    f"analyze export {QUICK} --out quick/results",
    *(f"fit export --task {task} --out exact/{task}" for task in TASKS),
    "analyze export --out exact/results",
)
ANY_SIZE = (
    "--help",
    "fit --help",
    "init other",
    "check study",
    "wording study",
    "launch study pilot",
    "links study",
    "preview study",
    "password study",
    "log study",
    "figures --out figures",
    "power --effect 0.2",
    f"recover --task asteroids --model leaky-beta-sticky {QUICK} --out recovery",
)
PAGES = (
    "",
    "participants",
    "participants/{person}",
    "participants/{person}/steps/2",
    "launch",
    "wording",
    "pay",
    "downloads",
    "analyses",
    "log",
)

results = defaultdict(dict)


def cpu():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(label, size, work, repeats=1):
    seconds = []
    for _ in range(repeats):
        started, clock = cpu(), time.perf_counter()
        outcome = work()
        seconds.append(cpu() - started)
    results[label][size] = median(seconds)
    print(
        f"{size}: {label}: {median(seconds):.3g} ({time.perf_counter() - clock:.3g} s on the clock)",
        flush=True,
    )
    return outcome


def wary(folder, line):
    done = subprocess.run([*WARY, *line.split()], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 or line.startswith("check"), done.stderr


def new_study(folder):
    folder.mkdir(parents=True)
    wary(folder, "init study")
    blank = sheet.blank(folder / "study", list(INSTRUMENTS), "csv")
    sheet.install(folder / "study", filled_in(blank), "sheet.csv")
    return folder


def as_if_recruited(app):
    """Make the simulated runs live. Returns the last one, and Prolific's list of all."""
    with app.app_context():
        db.session.execute(update(Run).values(kind="live"))
        runs = db.session.execute(select(Run.id, Run.pseudonym)).all()
        identities = [
            {"run_id": run.id, "person_id": f"{run.id:024x}", "session_id": f"{run.id:024x}"} for run in runs
        ]
        db.session.execute(insert(Identity).values(recruiter="prolific", study_id="study"), identities)
        db.session.commit()
    rows = "".join(f"{identity['person_id']},APPROVED\n" for identity in identities)
    return runs[-1].pseudonym, f"Participant id,Status\n{rows}"


def time_size(folder, size):
    timed(
        "`wary simulate`", size, partial(wary, folder, f"simulate study --participants {size} --seed {size}")
    )
    app = create_app(folder / "study")
    person, prolific = as_if_recruited(app)
    (folder / "prolific.csv").write_text(prolific)
    researcher = signed_in(app)
    for page in PAGES:
        address = page.format(person=person)
        timed(f"`/console/{page}`", size, partial(researcher.get, address), repeats=5).raise_for_status()
    for line in COMMANDS:
        backup = max(folder.glob("study/backups/*-backup.sqlite"), default=None)
        timed(f"`wary {line}`", size, partial(wary, folder, line.format(person=person, backup=backup)))
    shutil.rmtree(folder / "study/backups")

    trials, _ = timed("`simulate` (Python)", size, partial(recovery.simulate, "asteroids", participants=size))
    result = timed(
        "`fit` (Python, variational)", size, partial(fitting.fit, trials, "asteroids", method="variational")
    )
    timed("`Result.save`", size, partial(result.save, folder / "saved"))
    timed("`load_result`", size, partial(fitting.load_result, folder / "saved"))


def main(folder, sizes):
    empty = new_study(folder / "empty")
    for line in ANY_SIZE:
        timed(f"`wary {line}`", sizes[0], partial(wary, empty, line))
    for size in sizes:
        time_size(new_study(folder / str(size)), size)

    print(f"| | {' | '.join(map(str, sizes))} |\n|{'---|' * (len(sizes) + 1)}")
    for label, by_size in results.items():
        print(f"| {label} | {' | '.join(f'{by_size[n]:.3g}' if n in by_size else '' for n in sizes)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), [int(size) for size in sys.argv[2:]] or [10, 400, 4000])
