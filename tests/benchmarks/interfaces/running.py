"""A study with the full protocol, run on the stand-in for Prolific. Its export is left for the fits."""

import os
import shutil
import signal
import subprocess
from unittest import mock

import httpx

from analysis import recovery
from app.management.jobs import WARY
from tests.benchmarks.interfaces.meter import field
from tests.benchmarks.interfaces.studies import as_if_recruited, make_ready
from tests.prolific.stand_in import TOKEN, StandIn, now

URL = "--url http://localhost/"


def time_all(meter):
    prolific = StandIn()
    prolific.page_limit, prolific.balance = 100, 10**10
    os.environ["WARY_PROLIFIC_URL"] = prolific.url
    meter.wary("init study", timed=False)
    make_ready(meter.folder / "study")
    meter.names["people"] = meter.size
    meter.wary("simulate study --participants {people} --seed {people}")
    console = meter.console("study")
    _recruit(meter, console, prolific)
    _read(meter, console)
    _export(meter, console)
    _follow(meter, console)
    _pay(meter, console)
    _change(meter, console)
    prolific.close()
    meter.call("`simulate`", recovery.simulate, "asteroids", participants=int(meter.size))


def _recruit(meter, console, prolific):
    names = meter.names
    meter.wary("prolific token study", typed=TOKEN)
    meter.wary(f"prolific draft study {URL} --places 5000")
    [names["id"]] = prolific.studies
    meter.wary("prolific publish study --yes")
    people = as_if_recruited(console.app, names["id"])
    names |= {"person": people[-1][0], "other": people[-2][0], "third": people[-3][0]}
    for _, person, key in [*people, (None, "stranger", "e" * 24)]:
        prolific.submissions[key] = {
            "id": key,
            "participant": person,
            "study_id": names["id"],
            "status": "AWAITING REVIEW",
            "started_at": now(),
            "completed_at": now(),
            "entered_code": "C0MPLETE",
            "return_requested": None,
            "bonus_payments": [],
        }
    rows = "".join(f"{key},{person},AWAITING REVIEW\n" for _, person, key in people)
    (meter.folder / "prolific.csv").write_text(f"Submission id,Participant id,Status\n{rows}")
    meter.wary("prolific status study")


def _read(meter, console):
    for line in ("status study", "participants study", "participants study {person}", "check study"):
        meter.wary(line)
    console.get("", "participants", "participants/{person}", "participants/{person}/steps/2")
    console.get("launch", "pay", "prolific", "visits", "log")
    console.post("participants/find", text=meter.names["person"])
    with meter.timing("`wary serve study`, up to its first page and stopped"):
        command = [*WARY, "serve", "study", "--port", "0"]
        with subprocess.Popen(command, cwd=meter.folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                link = next(line.split()[-1] for line in server.stdout if "Take part" in line)
                httpx.get(link, timeout=60, trust_env=False).raise_for_status()
            finally:
                server.send_signal(signal.SIGTERM)
    meter.covered.add("serve")


def _export(meter, console):
    meter.wary("export study --out export")
    meter.names["participants_file"] = "export/data/description-participants_data.csv"
    meter.wary("score {participants_file} --out scores.csv")
    meter.wary("id-key study --out key.xlsx")
    console.post("id-key.xlsx")
    meter.names["job"] = console.job("downloads")
    console.get("downloads", "analyses")
    console.download("downloads/{job}/zip")
    console.post("downloads/{job}/discard")


def _follow(meter, console):
    meter.wary("reconcile study prolific.csv")
    meter.wary("reconcile study")
    meter.wary("prolific places study 5001 --yes")
    meter.wary("prolific follow study {id} --stop")
    meter.wary("prolific follow study {id}")
    console.get("pay/prolific")
    console.post("pay/prolific", {"file": ("prolific.csv", (meter.folder / "prolific.csv").read_bytes())})
    console.post("pay/prolific", label=", by Prolific's API", visit="1", by_api="1")
    console.post("pay/prolific/return", visit="1", person="stranger")
    console.post("prolific/check")
    quote = console.get("prolific/studies/{id}?places=5002")
    console.post("prolific/studies/{id}/places", places=5002, cents=field(quote, "cents"))
    console.post("prolific/studies/{id}/unlink")
    console.post("prolific/link", study=meter.names["id"])


def _pay(meter, console):
    group = {"recruiter": "prolific", "study_id": meter.names["id"], "visit": "1"}
    meter.wary("pay study")
    meter.wary("pay study --ledger")
    console.post("pay/ledger")
    made = console.post("pay/bonuses", **group)
    meter.names["list"] = made.headers["Location"].rpartition("/")[2]
    console.get("pay/lists/{list}")
    console.post("pay/lists/{list}/file")
    console.post("participants/{person}/hold")
    meter.names["list"] = console.post("pay/lists/{list}/correct").headers["Location"].rpartition("/")[2]
    console.post("participants/{person}/release")
    console.post("pay/lists/{list}/cancel")
    console.post("pay/people/{other}", amount="0.10", route="site")
    meter.wary("pay study --make bonuses")
    meter.names["list"] = int(meter.names["list"]) + 2
    meter.wary("pay study --cancel {list}")
    meter.names["study"] = "&".join(map("=".join, group.items()))
    shown = console.get("pay/approvals/send?{study}")
    console.post("pay/approvals/send", digest=field(shown, "digest"), **group)
    meter.wary("pay study --send bonuses --yes")


def _change(meter, console):
    meter.wary("exclude study {person} --reason test")
    console.post("participants/{person}/include")
    console.post("participants/{person}/exclude", reason="test")
    console.post("launch/paused")
    meter.wary("launch study closed")
    meter.wary("log study")
    meter.names["backup"] = meter.wary("backup study").strip()
    meter.wary("restore study {backup} --discard-newer")
    shutil.rmtree(meter.folder / "study/backups")
    meter.wary("erase study {other} --keep-id --yes")
    with mock.patch("app.management.remnants.clear_soon"):  # the command's row has that work
        console.post("participants/{third}/erase")
    console.close()
