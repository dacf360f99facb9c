"""A launch: the server's start, the first page's weight, and 100 people at once while an export runs.

python -m tests.benchmarks.server_arrivals [--postgres postgresql://USER@127.0.0.1:PORT]
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Barrier

from playwright.sync_api import sync_playwright
from sqlalchemy import func, select

from app.db.tables import Run, db
from app.errors import WaryError
from app.simulation.visitor import Visitor
from app.study.scaffold import write_study
from tests.benchmarks.crowd import WRITER, enrol, game_records, spread, study
from tests.browser import walk
from tests.browser.chromium import VIEWPORT, launch
from tests.servers import WARY, Process, Served
from tests.studies import in_process_client, prolific

ARRIVALS = 100
PLACES = 80
FINISHED = 200


def start_and_weight(scratch):
    write_study(scratch / "full")
    seconds = []
    for _ in range(5):
        began = time.monotonic()
        with Served(scratch / "full") as server:
            server.client().get("").raise_for_status()
            seconds.append(time.monotonic() - began)
    print(f"From `wary serve` to its first page: {seconds[0]:.2f} s, then {median(seconds[1:]):.2f} s")

    with study([{"kind": "asteroids"}]) as app, Served(scratch / "full") as full, sync_playwright() as driver:
        page, sizes = launch(driver).new_page(viewport=VIEWPORT), []
        page.on("requestfinished", lambda request: sizes.append(request.sizes()))

        def report(what):
            page.wait_for_load_state("networkidle")
            size = sum(each["responseBodySize"] + each["responseHeadersSize"] for each in sizes)
            print(f"{what}: {size / 1000:.0f} KB in {len(sizes)} requests")
            sizes.clear()

        page.goto(full.url)
        report("The default study's first page")
        with Served(app.config["STUDY_FOLDER"]) as game:
            walk.enter(page, game.url)
            walk.briefing_of(page)
            report("From the link to the asteroid game, with nothing cached")


def fill(app):
    records, client = game_records(app), in_process_client(app)
    for token in enrol(app, FINISHED):
        visitor = Visitor(client)
        visitor.link, visitor.writer = {"step": 0, "token": token}, WRITER
        for batch in (records[:150], records[150:]):
            visitor.post("records", batch).raise_for_status()


def arrivals(scratch, postgres):
    with study([{"kind": "asteroids"}], postgres, quota=FINISHED + PLACES) as app:
        fill(app)
        folder, together, out = app.config["STUDY_FOLDER"], Barrier(ARRIVALS), scratch / "export"

        def arrive(number, visitor):
            together.wait()
            began = time.monotonic()
            try:
                visitor.consent(visitor.consent_form(prolific(f"person{number}")))
            except WaryError as refusal:
                assert "is full" in str(refusal), refusal
            else:
                visitor.load_step()
                visitor.post("open").raise_for_status()
            return time.monotonic() - began

        with Served(folder) as server, Process([*WARY, "export", folder, "--out", out]) as export:
            visitors = [Visitor(server.client()) for _ in range(ARRIVALS)]
            export.wait_for(lambda: any(out.rglob("*.csv")))
            with ThreadPoolExecutor(ARRIVALS) as pool:
                seconds = list(pool.map(arrive, range(ARRIVALS), visitors))
            throughout = export.process.poll() is None
            assert export.process.wait() == 0 and not server.log, export.output + server.log
        with app.app_context():
            admitted = db.session.scalar(select(func.count()).select_from(Run)) - FINISHED
    print(f"{ARRIVALS} arrivals for {PLACES} places: {admitted} admitted, no errors")
    print(f"From the link to the open step, four requests: {spread(seconds)}")
    print(f"An export of {FINISHED} people ran {'throughout' if throughout else 'for part of that time'}")
    assert admitted == PLACES


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--postgres", help="A server on which a scratch database may be made")
    postgres = parser.parse_args().postgres
    with TemporaryDirectory() as scratch:
        if not postgres:
            start_and_weight(Path(scratch))
        arrivals(Path(scratch), postgres)


if __name__ == "__main__":
    main()
