"""The console's pages for setting a study up, on the folder that `without_people` has made."""

import os
import re

from app.management import account
from tests.benchmarks.interfaces.meter import field
from tests.building import opened
from tests.prolific.stand_in import TOKEN, StandIn
from tests.researcher import PASSWORD

PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'
SCHEDULE = b'{"positions_B": [2, -999, 2], "positions_A": [-999, 20, 20]}'


def time_all(meter):
    console = meter.console("study")
    console.get("power", "wording", "wording/sheet.xlsx", "pages/consent", "archive", "archive/study.zip")
    console.post("wording", _file(meter, "wording.csv"))
    token = re.search(r'"token": ?"([^"]+)"', console.get("preview/bart").text)[1]
    upload = {"step": 0, "writer": "a", "records": [{"seq": 0, "data": {"attempts": 1}}]}
    console.request("POST", "preview", json=upload, headers={"Wary-Token": token})
    _publish_on_prolific(meter, console)
    _build(meter, console)
    _sign_in(meter, console)

    german = meter.console("german")
    german.get("translation", "translation/sheet.xlsx")
    german.post("translation", _file(meter, "translation.xlsx"))
    german.post("translation/checked")


def _file(meter, name):
    return {"file": (name, (meter.folder / name).read_bytes())}


def _publish_on_prolific(meter, console):
    prolific = StandIn()
    os.environ["WARY_PROLIFIC_URL"] = prolific.url
    console.post("prolific/token", token=TOKEN)
    console.post("prolific/codes")
    console.get("prolific/draft")
    console.post("prolific/draft", places=50, description="Play.")
    [meter.names["id"]] = prolific.studies
    quote = console.researcher.get(f"prolific/studies/{meter.names['id']}")
    console.post("prolific/studies/{id}/publish", cents=field(quote, "cents"))
    console.post("prolific/token/forget")
    prolific.close()


def _build(meter, console):
    def send(path, typed, do="save"):
        console.get(f"build{path}")
        fields = opened(console.researcher, path).fields | typed | {"do": do}
        console.request("POST", f"build{path}", data=fields, files={"": b""})

    def press(action):
        console.post(
            f"build/changes/{action}", version=field(console.researcher.get("build/changes"), "version")
        )

    console.get("build/add", "build/start", "build/new/page?title=Rest")
    send("/pay", {"quota": "200"})
    send("/edit/steps.5", {"steps.5.balloons": "72"})
    send("/page/debrief.md", {"text": "# Thank you"})
    send("/questionnaire/sleep?to=", {"options": "No\nYes", "new_questions": "Do you sleep well?\n" * 20})
    send("/condition", {}, "check")
    send("", {}, "down:steps.8")
    console.post("build/media", {"file": ("dot.svg", PICTURE)})
    console.post("build/schedule", {"file": ("belts.json", SCHEDULE)})
    console.get("build/materials", "build/media/media/dot.svg")
    console.post("build/materials", remove="media/dot.svg")
    console.get("build/changes")
    press("publish")
    console.post("tasks", _file(meter, "task.html"), name="mine")
    console.get("tasks")
    send(
        "/summaries/mine",
        {"_form.rows": "all", "_form.summaries.0.name": "speed", "_form.summaries.0.column": "rt"},
    )
    console.post("tasks/mine/remove-summaries")
    console.post("tasks/mine/remove")
    console.post("archive", may_warn=True, files=_file(meter, "study.zip"))
    console.post("build/start", start="short")
    press("discard")


def _sign_in(meter, console):
    with console.app.app_context():
        meter.names["token"] = account.password_link("").rpartition("/")[2]
    console.get("welcome/{token}", "password")
    console.post("welcome/{token}", password=PASSWORD, again=PASSWORD)
    console.post("password", current=PASSWORD, password=PASSWORD, again=PASSWORD)
    console.post("sign-out")
    console.get("sign-in")
    console.post("sign-in", page="sign-in", password=PASSWORD)
