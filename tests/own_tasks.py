"""Small tasks of a lab's own, as `wary add-task` would leave them in a study."""

import json

from tests.cdn import PACKAGES, need_packages

OWN = {"kind": "own", "task": "mine"}
TABLE = "task-mine"
JSPSYCH = {
    6: ("jspsych6/jspsych.js", "jspsych6/plugins/jspsych-html-keyboard-response.js"),
    7: ("jspsych7/dist/index.browser.js", "@jspsych/plugin-html-keyboard-response/dist/index.browser.js"),
    8: ("jspsych/dist/index.browser.js", "@jspsych/plugin-html-keyboard-response/dist/index.browser.js"),
}


def task_files(files, pages=("index.html",), **manifest):
    """For make_study. Each of `pages` is a component, or its page."""
    components = [page if isinstance(page, dict) else {"page": page} for page in pages]
    files = files | {"wary.json": json.dumps({"components": components} | manifest)}
    return {f"tasks/mine/{name}": text for name, text in files.items()}


def page_of(script, *sources, body=""):
    tags = "".join(f'<script src="{source}"></script>' for source in sources)
    return (
        f"<!doctype html>\n<html><head>{tags}</head>\n<body>{body}</body>\n<script>{script}</script></html>"
    )


def plain_task(script, body="", **more):
    return task_files({"index.html": page_of(script, body=body)} | more)


def jspsych_task(script, version=8, *packages, **more):
    """The script has `keyboard`, the plugin, and `start(timeline, settings)`, whatever the version."""
    need_packages()
    files = {
        f"lib/{n}.js": (PACKAGES / path).read_text() for n, path in enumerate([*JSPSYCH[version], *packages])
    }
    start = (
        "const keyboard = 'html-keyboard-response', NONE = 'none';"
        "const start = (timeline, settings) => jsPsych.init({timeline, ...settings});"
        if version == 6
        else "const keyboard = jsPsychHtmlKeyboardResponse, NONE = 'NO_KEYS'; let jsPsych;"
        "const start = (timeline, settings) => (jsPsych = initJsPsych(settings)).run(timeline);"
    )
    return task_files(files | {"index.html": page_of(start + script, *files)} | more)
