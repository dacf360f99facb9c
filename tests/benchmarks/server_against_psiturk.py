"""Trials saved per CPU-second of the server: Wary, and psiTurk 3.3.1 saving after every trial.

    python -m venv ../psiturk-env
    ../psiturk-env/bin/pip install psiturk==3.3.1 "cryptography<39" "setuptools<80"
    python -m tests.benchmarks.server_against_psiturk ../psiturk-env/bin/python

Each runs its own production server with its defaults and SQLite. 50 people, spread evenly over the game's 269
trials, save the same records. psiTurk's page sends a person's whole history with every save, as here. Its
shell, which calls out to the internet, is not used.
"""

import argparse
import asyncio
import os
import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.crowd import Line, compact, enrol, game_records, request, stored_records, study, upload
from tests.servers import Process, Served, accepts, client_for, cpu_seconds, free_port

PEOPLE = 50
TRIALS_EACH = 45
UNTIMED = 5  # of those, while a server makes its threads and connections
TIMESTAMP = 1_700_000_000_000


def measure(server, port, warm_ups, saves, at_once, keeps_alive):
    """`saves` holds each person's requests. Returns saves per CPU-second."""

    async def run():
        lines, slots = {}, asyncio.Semaphore(at_once)

        async def save(person, data):
            async with slots:
                line = lines.get(person) or await Line.to(port)
                await line.send(data)
                if keeps_alive:
                    lines[person] = line
                else:
                    line.transport.close()

        for person, warm_up in enumerate(warm_ups):
            for data in warm_up:
                await save(person, data)
        for number, turn in enumerate(zip(*saves, strict=True)):
            if number == UNTIMED:
                before = cpu_seconds(server.process.pid)
            await asyncio.gather(*(save(person, data) for person, data in enumerate(turn)))
        return len(saves) * (TRIALS_EACH - UNTIMED) / (cpu_seconds(server.process.pid) - before)

    return asyncio.run(run())


def starts(records):
    return [1 + person * (len(records) - TRIALS_EACH - 1) // (PEOPLE - 1) for person in range(PEOPLE)]


def wary(at_once):
    with study([{"kind": "asteroids"}]) as app:
        records = game_records(app)
        people = list(zip(enrol(app, PEOPLE), starts(records), strict=True))
        warm_ups = [[upload(t, records[n : min(n + 100, at)]) for n in range(0, at, 100)] for t, at in people]
        saves = [[upload(t, [record]) for record in records[at : at + TRIALS_EACH]] for t, at in people]
        with Served(app.config["STUDY_FOLDER"]) as server:
            rate = measure(server, server.port, warm_ups, saves, at_once, keeps_alive=True)
        assert stored_records(app) == sum(at + TRIALS_EACH for _, at in people)
    return rate, records


def psiturk_save(person, records):
    """What psiturk.js sends for `recordTrialData(record); saveData()`."""
    name = f"W{person}:A{person}"
    data = [
        {"uniqueid": name, "current_trial": n, "dateTime": TIMESTAMP + 4000 * n, "trialdata": record["data"]}
        for n, record in enumerate(records)
    ]
    model = {"id": name, "workerId": f"W{person}", "assignmentId": f"A{person}", "hitId": "H", "bonus": 0}
    model |= {"currenttrial": len(data), "data": data, "questiondata": {}, "eventdata": [], "mode": "live"}
    return request(f"PUT /sync/{name}", compact(model))


def psiturk(python, records, at_once):
    find = "import psiturk, importlib.metadata as m; print(m.version('psiturk'), psiturk.__path__[0])"
    version, package = subprocess.check_output([python, "-c", find], text=True).strip().split(" ", 1)
    people, port = list(enumerate(starts(records))), free_port()
    warm_ups = [[psiturk_save(person, records[:at])] for person, at in people]
    saves = [[psiturk_save(p, records[: at + n + 1]) for n in range(TRIALS_EACH)] for p, at in people]
    with TemporaryDirectory() as folder:
        shutil.copytree(Path(package) / "example/templates", Path(folder) / "templates")
        (Path(folder) / "config.txt").write_text(f"[Server Parameters]\nhost = 127.0.0.1\nport = {port}\n")
        options = {"cwd": folder, "env": {"HOME": folder, "PATH": os.defpath}}  # and so no AWS keys
        subprocess.run([python, "-c", "import psiturk.experiment"], check=True, **options)  # makes its tables
        with Process([python, "-m", "psiturk.experiment_server"], **options) as server:
            server.wait_for(lambda: accepts(port))
            with client_for(f"http://127.0.0.1:{port}/") as client:
                for person, _ in people:
                    ids = {"workerId": f"W{person}", "assignmentId": f"A{person}", "hitId": "H"}
                    client.get("exp", params=ids | {"mode": "live"}).raise_for_status()
                while _still_starting(server):
                    pass
                # It drops a connection after two idle seconds, and trials come every four.
                rate = measure(server, port, warm_ups, saves, at_once, keeps_alive=False)
            with client_for(f"http://127.0.0.1:{port}/") as client:
                assert len(client.get(f"sync/W{PEOPLE - 1}:A{PEOPLE - 1}").json()["data"]) == len(records)
    return rate, version


def _still_starting(server):
    """Its workers load one by one, which must not count against it."""
    before = cpu_seconds(server.process.pid)
    time.sleep(1)
    return cpu_seconds(server.process.pid) - before > 0.03


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", help="The interpreter of an environment with psiTurk")
    parser.add_argument("--at-once", type=int, nargs="+", default=[PEOPLE, 1], help="Saves in flight")
    options = parser.parse_args()
    for at_once in options.at_once:
        ours, records = wary(at_once)
        theirs, version = psiturk(options.python, records, at_once)
        print(
            f"{at_once} in flight, trials a CPU-second: Wary {ours:.0f}, psiTurk {version} {theirs:.1f}: "
            f"{ours / theirs:.1f} times"
        )


if __name__ == "__main__":
    main()
