"""Time every command, console page and Python entry point, with the full protocol, at several sizes.

    python -m tests.benchmarks.every_interface FOLDER [PEOPLE …]

Up to 400 people are simulated, and larger studies repeat them. Prints each figure, then a Markdown
table. Times are CPU-seconds, a command's start-up included. 4,000 people take some 10 GB of disk.
"""

import random
import resource
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

from sqlalchemy import select

from analysis import fitting, recovery
from app.factory import create_app
from app.management.jobs import WARY
from app.questionnaires import sheet
from app.questionnaires.instruments import INSTRUMENTS
from app.tables import Identity, Run, db
from tests.benchmarks.console_at_scale import copy_run
from tests.researcher import filled_in, signed_in

MOST_SIMULATED = 400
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
    f"fit export --task asteroids {QUICK} --out fits/asteroids",
    f"fit export --task bart {QUICK} --out fits/bart",
    f"fit export --task free-choice {QUICK} --out fits/free-choice",
    f"analyze export {QUICK} --out results",
    "backup study",
    "restore study {backup} --discard-newer",
    "erase study {person} --yes --erase-id",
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
        started = cpu()
        outcome = work()
        seconds.append(cpu() - started)
    results[label][size] = median(seconds)
    print(f"{size}: {label}: {median(seconds):.3g}", flush=True)
    return outcome


def wary(folder, line):
    done = subprocess.run([*WARY, *line.split()], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0 or line.startswith("check"), done.stderr


def grow(app, size):
    """Copy simulated runs up to `size` live ones. Returns the last one, and Prolific's list of all."""
    rng = random.Random(size)
    with app.app_context():
        models = db.session.execute(select(Run.__table__).filter_by(kind="simulated")).all()
        for number in range(len(db.session.scalars(select(Identity.run_id)).all()), size):
            copy_run(models[number % len(models)], time.time() - 3600 * rng.uniform(3, 48), rng, True)
            db.session.commit()
        rows = "".join(f"{name},APPROVED\n" for name in db.session.scalars(select(Identity.person_id)))
        return db.session.scalar(
            select(Run.pseudonym).order_by(Run.id.desc())
        ), f"Participant id,Status\n{rows}"


def time_size(folder, app, size):
    person, prolific = grow(app, size)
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
    folder.mkdir(parents=True)
    wary(folder, "init study")
    sheet.install(
        folder / "study", filled_in(sheet.blank(folder / "study", list(INSTRUMENTS), "csv")), "sheet.csv"
    )
    for line in ANY_SIZE:
        timed(f"`wary {line}`", sizes[0], partial(wary, folder, line))
    app = create_app(folder / "study")
    for size in sizes:
        if size <= MOST_SIMULATED:
            timed("`wary simulate`", size, partial(wary, folder, f"simulate study --participants {size}"))
        time_size(folder, app, size)

    print(f"| | {' | '.join(map(str, sizes))} |\n|{'---|' * (len(sizes) + 1)}")
    for label, by_size in results.items():
        print(f"| {label} | {' | '.join(f'{by_size[n]:.3g}' if n in by_size else '' for n in sizes)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), [int(size) for size in sys.argv[2:]] or [10, 400, 4000])
