"""Fly the 270 published belts in Chromium, check the export against the screen and fit it. Does learning pay?

python -m tests.benchmarks.game_published SCHEDULE.json OUT
"""

import csv
import shutil
import subprocess
import sys
import threading
from logging import WARNING, getLogger
from pathlib import Path

from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from app.factory import create_app
from app.management.edits import current_protocol
from tests.browser import hangar
from tests.browser.chromium import VIEWPORT, launch
from tests.browser.full_flight import check_export, take_part
from tests.browser.strategies import hit_rates
from tests.studies import exported, set_status, write_folder

STEPS = [{"kind": "asteroids", "schedule": "schedule.json"}, {"kind": "asteroids-control"}]


def main(schedule, out):
    out.mkdir(parents=True)
    study = write_folder(out / "study", STEPS)
    shutil.copyfile(schedule, study / "schedule.json")
    game = hangar.game(study, schedule="schedule.json")
    app = create_app(study)
    with app.app_context():
        current_protocol()
    set_status(app, "live")
    getLogger("werkzeug").setLevel(WARNING)
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for player, rate in hit_rates(browser.new_page(), game).items():
            print(f"A player that {player} is hit in {rate:.1%} of belts")
        page = browser.new_page(viewport=VIEWPORT)
        log, code = take_part(page, f"http://127.0.0.1:{server.port}/", game.belts)
    server.shutdown()

    error = check_export(exported(app, out / "export"), log)
    print(f"{len(log)} belts, {sum(logged.lost for logged in log)} ships lost, completion code {code}")
    print(f"Holes, integrity and score match the screen; positions within {600 * error:.2f} pixels")
    wary = Path(sys.executable).with_name("wary")
    subprocess.run([wary, "fit", out / "export", "--task", "asteroids", "--out", out / "fit"], check=True)
    print(*csv.DictReader((out / "fit" / "parameters.csv").read_text(encoding="utf-8").splitlines()))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
