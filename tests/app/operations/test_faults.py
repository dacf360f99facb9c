"""A crowd on a bad network, against real servers that are killed as it plays."""

import itertools
import os
import shutil
import signal
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import httpx
import pytest

from app.simulation.visitor import Visitor
from app.tasks.asteroids.records import belt_record
from tests.servers import Served, client_for, wait_until
from tests.studies import exported, prolific, step_records

STEPS = [{"kind": "asteroids", "trials": 20}, {"kind": "bart", "balloons": 4}, {"kind": "ratings"}]
PEOPLE = 24
FAULTS = {"none": 12, "request lost": 1, "answer lost": 1, "repeated": 1, "delayed": 2}


class BadNetwork(httpx.HTTPTransport):
    """Misbehaves by its seed, and tries again as a page does until an answer gets through."""

    def __init__(self, ports, rng, tally):
        super().__init__(verify=False)
        self.ports, self.rng, self.tally = ports, rng, tally
        self.delayed = []

    def deliver(self, request):
        request.url = request.url.copy_with(port=self.rng.choice(self.ports))
        try:
            response = super().handle_request(request)
            response.read()
        except httpx.TransportError:
            self.tally["connection broken"] += 1
            time.sleep(0.1)
            return None
        assert response.status_code < 500, response.text
        return response

    def handle_request(self, request):
        request.read()
        while True:
            [fault] = self.rng.choices(list(FAULTS), list(FAULTS.values()))
            self.tally[fault] += 1
            if self.delayed and self.rng.random() < 0.2:
                self.deliver(self.delayed.pop(self.rng.randrange(len(self.delayed))))
            if fault == "delayed":
                self.delayed.append(request)
            elif fault in ("answer lost", "repeated"):
                self.deliver(request)
            if fault in ("none", "repeated") and (response := self.deliver(request)):
                return response


def player_with(rng):
    def player_for(step):
        if step.kind == "asteroids":
            return lambda view: belt_record(step.schedule, view, rng.random())
        if step.kind == "bart":
            return lambda view: {"action": rng.choice(["pump"] * 4 + ["bank"]), "rt": rng.randrange(10**6)}
        return lambda view: {
            "page": view["page"],
            "answers": [{"value": rng.randrange(101)} for _ in view["questions"]],
            "ms": 5000,
        }

    return player_for


def send_step(visitor, outbox, rng, tally):
    acknowledged, opened = 0, False
    while True:
        batch = [record for record in outbox if record["seq"] >= acknowledged][: rng.choice([1, 1, 1, 4])]
        if rng.random() < 0.1:
            visitor.post("records", rng.sample(outbox, min(2, len(outbox))))  # out of turn, usually
        if rng.random() < 0.05:
            visitor.writer, opened = f"reloaded-{rng.getrandbits(32)}", False
        reply = visitor.post("records" if opened else "open", batch).json()
        opened = "error" not in reply
        if not opened:
            assert reply["error"]["code"] == "taken_over"  # by a delayed request of an earlier page
        elif reply["done"]:
            return
        else:
            assert reply["next_seq"] >= acknowledged
            tally["acknowledged"] += reply["next_seq"] - acknowledged
            acknowledged = reply["next_seq"]


def take_part(app, ports, seed, tally):
    """Returns the person's pseudonym, and the records that they made in each step."""
    network = BadNetwork(ports, Random(f"network {seed}"), tally)
    with client_for(f"http://127.0.0.1:{ports[0]}/", transport=network) as client:
        visitor, made = Visitor(client), []
        visitor.consent(visitor.consent_form(prolific(f"person{seed}", f"session{seed}")))
        while visitor.load_step():
            records = step_records(app, visitor, player_with(Random(seed)))
            made.append([record["data"] for record in records if record["seq"]])
            send_step(visitor, records, Random(f"page {seed}"), tally)
        for request in network.delayed:
            network.deliver(request)
        assert "C0MPLETE" in client.get(f"run/{visitor.pseudonym}/finish").text
    return visitor.pseudonym, made


def run_crowd(app, ports, mishaps):
    """Each mishap strikes after 60 more records are acknowledged."""
    tally = Counter()
    with ThreadPoolExecutor(PEOPLE) as pool:
        people = [pool.submit(take_part, app, ports, seed, tally) for seed in range(PEOPLE)]
        for due, mishap in zip(itertools.count(60, 60), mishaps):
            wait_until(lambda due=due: tally["acknowledged"] >= due or all(p.done() for p in people))
            mishap()
    made = dict(person.result() for person in people)
    assert all(tally[fault] for fault in (*FAULTS, "connection broken"))
    return made


def assert_export_equals(made, tables):
    rows = defaultdict(list)
    for table, content in tables.items():
        for row in content:
            rows[table, row["participant"]].append(row)
    people = tables["description-participants"]
    assert sorted((p["participant"], p["status"]) for p in people) == [(n, "complete") for n in sorted(made)]
    for name, (belts, presses, [ratings]) in made.items():
        trials = [(int(row["trial"]), int(row["score"])) for row in rows["task-asteroids", name]]
        assert trials == [(belt["belt"], belt["score"]) for belt in belts[1:]]
        trace = [float(row["ship_position"]) for row in rows["task-asteroids_description-trace", name]]
        assert trace == pytest.approx([1 - y / 600 for belt in belts for y in belt["trace"]], abs=1e-4)
        decisions = [
            (row["pump"] == "1", float(row["rt"])) for row in rows["task-bart_description-decisions", name]
        ]
        assert decisions == [(press["action"] == "pump", press["rt"]) for press in presses]
        answers = [int(row["answer"]) for row in rows["description-answers", name]]
        assert answers == [answer["value"] for answer in ratings["answers"]]


def test_the_export_equals_what_was_played_despite_a_bad_network_and_kills(
    either_database, make_study, tmp_path
):
    app, rng = make_study(STEPS), Random(0)
    with Served(app.config["STUDY_FOLDER"]) as server:

        def kill_worker():
            with suppress(ProcessLookupError):
                os.kill(rng.choice(wait_until(server.workers)), signal.SIGKILL)

        def kill_all():
            server.kill()
            server.start()

        made = run_crowd(app, [server.port], [*[kill_worker] * 4, kill_all, *[kill_worker] * 3])
    assert_export_equals(made, exported(app, tmp_path / "export"))


def test_everyone_finishes_when_one_of_two_servers_is_killed(postgres, make_study, tmp_path):
    app = make_study(STEPS)
    elsewhere = shutil.copytree(app.config["STUDY_FOLDER"], tmp_path / "elsewhere")
    with Served(app.config["STUDY_FOLDER"]) as first, Served(elsewhere) as second:
        ports = [first.port, second.port]

        def kill_first():
            first.kill()
            time.sleep(0.5)  # as long as a load balancer takes to notice
            ports.remove(first.port)

        made = run_crowd(app, ports, [lambda: None] * 4 + [kill_first])
    assert_export_equals(made, exported(app, tmp_path / "export"))
