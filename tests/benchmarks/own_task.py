"""A lab's task under Wary: `python -m tests.benchmarks.own_task timing|kills|sizes`."""

import json
import os
import statistics
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from app.export import ExportOptions, export_dataset
from app.factory import create_app
from app.management.edits import adopt_folder, current_protocol
from tests.browser.chromium import launch
from tests.browser.walk import enter, press
from tests.own_tasks import OWN, TABLE, jspsych_task, plain_task
from tests.servers import Served
from tests.studies import exported, join, simulate, write_folder

# Each trial notes the frame that first shows it, and the last one prints them all.
TIMED = """
const onsets = [];
const trial = {type: keyboard, stimulus: `<p>${"word ".repeat(200)}</p>`, choices: NONE, trial_duration: 100,
    on_load: () => requestAnimationFrame(() => onsets.push(performance.now()))};
start([{type: keyboard, stimulus: "", trial_duration: 2000}, {timeline: [trial], repetitions: 101}],
    {on_finish: () => console.log(JSON.stringify(onsets))})"""
NUMBERED = "start(Array.from({length: 100}, (_, n) => ({type: keyboard, stimulus: `Go ${n + 1}.`})))"


def study_with(folder, files):
    write_folder(folder, [OWN])
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def timing(folder):
    """The same files from a plain web server and from Wary, in turns."""
    study = study_with(folder, jspsych_task(TIMED))
    handler = partial(SimpleHTTPRequestHandler, directory=study / "tasks/mine")
    SimpleHTTPRequestHandler.log_message = lambda *_: None
    plain = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=plain.serve_forever, daemon=True).start()
    gaps = {"alone": [], "in Wary": []}
    with Served(study) as server, sync_playwright() as playwright:
        browser = launch(playwright)
        for name in list(gaps) * 3:
            with browser.new_context() as context:
                page = context.new_page()
                with page.expect_console_message(lambda line: line.text[:1] == "[", timeout=300_000) as said:
                    page.goto(f"http://127.0.0.1:{plain.server_port}/") if name == "alone" else enter(
                        page, server.url
                    )
                onsets = json.loads(said.value.text)
                gaps[name] += [later - earlier for earlier, later in pairwise(onsets)]
    for name, values in gaps.items():
        cuts = statistics.quantiles(values, n=20)
        print(
            f"{name}: {len(values)} trials of 100 ms took {statistics.mean(values):.1f} ms on average, "
            f"median {cuts[9]:.1f}, 5% to 95% {cuts[0]:.1f} to {cuts[-1]:.1f}"
        )


def kills(folder):
    """The tab's process is killed at trial 50 of the first attempt, and the server at 80 of the second."""
    study = study_with(folder, jspsych_task(NUMBERED))

    def answer(page, numbers):
        for number in numbers:
            page.frame_locator("iframe").get_by_text(f"Go {number}.").wait_for()
            page.keyboard.press("f")

    with Served(study) as server, sync_playwright() as playwright:
        context = launch(playwright).new_context()
        enter(page := context.new_page(), server.url)
        answer(page, range(1, 51))
        page.frame_locator("iframe").get_by_text("Go 51.").wait_for()
        address, control = page.url, context.browser.new_browser_cdp_session()
        for process in control.send("SystemInfo.getProcessInfo")["processInfo"]:
            if process["type"] == "renderer":
                os.kill(process["id"], 9)
        time.sleep(2)
        (page := context.new_page()).goto(address)
        press(page, "Start the task again")
        answer(page, range(1, 81))
        server.kill()
        answer(page, range(81, 101))
        server.start()
        page.get_by_role("heading", name="Debrief").wait_for(timeout=120_000)
    rows = exported(create_app(study), folder / "out")[TABLE]
    for attempt, played in (("1", 50), ("2", 100)):
        kept = [row["stimulus"] for row in rows if row["attempt"] == attempt]
        in_order = kept == [f"Go {n}." for n in range(1, len(kept) + 1)]
        print(f"Attempt {attempt}: {len(kept)} of {played} trials exported; in order, each once: {in_order}")


def sizes(folder):
    def timed(what, work, times=1):
        start = time.process_time()
        for _ in range(times):
            result = work()
        print(f"{what}: {1000 * (time.process_time() - start) / times:.1f} CPU-ms")
        return result

    pictures = {f"img/{n // 100}/{n}.png": f"{n:10}" * 1000 for n in range(9990)}
    study = study_with(folder, plain_task("", **pictures))
    app = timed("Reading and storing 10,000 files, 100 MB", lambda: _adopted(study))
    with app.app_context():
        current_protocol()
        timed("A look for edits, between walks", current_protocol, 20)
        time.sleep(1.1)
        timed("A look for edits, with a walk", current_protocol)
        (study / "tasks/mine/img/5/500.png").write_text("changed")
        timed("Storing a version with one file changed", adopt_folder)
    visitor = join(app)
    page = visitor.client.get(f"run/{visitor.key}").text
    base, client = page.split('"base": "')[1].partition('"')[0], app.test_client()
    timed("Serving a picture", lambda: client.get(f"{base}img/7/700.png").data, 200)
    row = {"rt": 512.5, "stimulus": "<p>A shell</p>", "response": "f", "trial_type": "html-keyboard-response"}
    rows = [row | {f"c{k}": n * k for k in range(11)} for n in range(500)]
    with app.app_context():
        for seed in range(400):
            simulate(seed, lambda step, *_: step.simulated_player(rows))
        options = ExportOptions(include_simulated=True)
        timed(
            "Exporting 400 people's 500 rows of 15 columns", lambda: export_dataset(folder / "out", options)
        )


def _adopted(study):
    with (app := create_app(study)).app_context():
        adopt_folder()
    return app


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        {"timing": timing, "kills": kills, "sizes": sizes}[sys.argv[1]](Path(scratch))
