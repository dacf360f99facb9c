"""The game's modules on a bare page, without a server, for tests of the game alone."""

from pathlib import Path

from app.tasks.asteroids.control import Control, ControlSettings
from app.tasks.asteroids.game import Game, GameSettings

STATIC = Path(__file__).resolve().parents[2] / "static"
ORIGIN = "http://localhost"  # every request is answered from disk
PAGE = """<!doctype html><html lang="en"><title>Hangar</title><meta charset="utf-8">
<link rel="stylesheet" href="/css/wary.css"><link rel="stylesheet" href="/css/participant.css">
<link rel="stylesheet" href="/asteroids/task.css"><header class="masthead"></header><main></main>"""
RUN = """async ([name, setup, view]) => {
  const task = await import("/asteroids/task.js");
  window.saved = [];
  window.takeover = new AbortController();
  const save = (record) => saved.push(structuredClone(record));
  task[name]({ stage: document.querySelector("main"), setup, view, save, signal: takeover.signal });
}"""


def game(folder=Path(), **settings):
    settings = GameSettings(**settings)
    return Game(settings, Game.load_materials(settings, folder), seed=1)


def control(**settings):
    return Control(ControlSettings(**settings), {}, seed=1)


def open_hangar(page):
    def answer(route):
        name = route.request.url.removeprefix(f"{ORIGIN}/")
        if (STATIC / name).is_file():
            route.fulfill(path=STATIC / name)
        else:
            route.fulfill(content_type="text/html", body=PAGE)

    page.route("**/*", answer)
    page.goto(ORIGIN)


def launch(page, step, export="play", **view):
    """Load a fresh page and call the task's `play` or `practice`. Records collect in `window.saved`."""
    open_hangar(page)
    page.evaluate(RUN, [export, step.setup(), step.view(step.start()) | view])
