"""Whatever happens, in whatever order, nobody is ever paid too much, and in the end nobody too little.

WARY_TEST_SEEDS=200 tries more histories.
"""

import os
import random
from collections import Counter
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from unittest import mock

import pytest

from app.db import journal
from app.db.backups import back_up
from app.db.runs import plans_of
from app.errors import WaryError
from app.factory import create_app
from app.management.erasure import find_person
from app.management.prolific import following
from app.management.storage import restore
from app.payments import batches, ledger
from app.recruiting.prolific.client import Client
from app.simulation.playing import run_of
from app.simulation.visitor import Visitor
from tests.app.db.looking import close, folder_of
from tests.prolific.lab import PAY, STEPS, accounts, do_step, follow, publish, send, withdraw
from tests.studies import in_process_client, join

SEEDS = range(int(os.environ.get("WARY_TEST_SEEDS", 2)))
EVENTS = 110
HOUR = 3600
SENDABLE = ("approvals", "bonuses", "partial", "returns")


class Killed(BaseException):
    """Nothing catches it, so the process does no more than one that was killed."""


@dataclass
class Person:
    submission: dict
    visitor: Visitor
    earned: int = 0  # the most that they have, worked out without the ledger
    outcome: str = "in_progress"
    can_play: bool = True
    held: bool = False

    @property
    def id(self):
        return self.submission["participant"]


class World:
    def __init__(self, app, prolific, let_pass, seed):
        self.app, self.prolific, self.let_pass, self.random = app, prolific, let_pass, random.Random(seed)
        self.study = publish(app, places=500)
        self.people, self.backups, self.elsewhere = [], [], Counter()
        prolific.is_prompt = False

    def someone(self, fits):
        return self.random.choice([one for one in self.people if fits(one)] or [None])

    # Participants

    def arrive(self):
        submission = self.prolific.start(self.study)
        client = in_process_client(lambda *request: self.app(*request))
        self.people.append(Person(submission, join(self.app, self.prolific.query(submission), client)))
        for _ in range(self.random.randrange(4)):
            self.play(self.people[-1])

    def make_up_an_id(self):
        self.prolific.is_down = True
        false = {"study_id": self.study, "participant": self.prolific.new_id(), "id": self.prolific.new_id()}
        do_step(self.app, join(self.app, self.prolific.query(false)))
        self.prolific.is_down = False

    def play(self, person=None):
        person = person or self.someone(lambda one: one.can_play)
        if not person or not person.can_play:
            return
        do_step(self.app, person.visitor, age=17 if self.random.random() < 0.15 else 30)
        with self.app.app_context():
            run = run_of(person.visitor)
            minutes = [plan.minutes for plan in plans_of(run)]
        share = sum(minutes[: run.step_index]) / sum(minutes)
        earned = (
            PAY["screened_out"]
            if run.status == "screened_out"
            else PAY["reward"] * share + round(run.bonus, 2)
        )
        person.earned = max(person.earned, round(100 * earned))
        person.outcome, person.can_play = run.status, run.status == "in_progress"

    def leave_prolific(self, person=None):
        if not (person := person or self.someone(lambda one: one.submission["status"] == "ACTIVE")):
            return
        if (way := self.random.choice(["submit", "submit", "RETURNED", "TIMED-OUT"])) != "submit":
            person.submission["status"] = way
        else:
            code = {"complete": "C0MPLETE", "screened_out": "SCREEN"}.get(person.outcome, "NOCODE")
            self.prolific.submit(person.submission, code)

    def return_after_submitting(self):
        if person := self.someone(lambda one: one.submission["status"] == "AWAITING REVIEW"):
            person.submission["status"] = "RETURNED"

    def withdraw(self):
        if person := self.someone(self.has_run):
            withdraw(self.app, person.visitor)
            person.can_play = False

    def has_run(self, person):
        with self.app.app_context(), suppress(WaryError):
            return bool(run_of(person.visitor))
        return False

    # The researcher

    def hold(self, person=None, held=None):
        if person := person or self.someone(lambda one: True):
            with self.app.app_context(), suppress(WaryError):  # they may have left nothing to hold
                ledger.hold(find_person(person.id), held := not person.held if held is None else held)
                person.held = held

    def pay(self):
        follow(self.app)
        due = {purpose for one in accounts(self.app).values() for purpose in one.standing.due} - {"by_hand"}
        purpose = self.random.choice(sorted(due) or ["bonuses"])
        path = {"approvals": "bulk-approve", "returns": "request-return"}.get(purpose, "/pay/")
        mishap = self.random.choice([None, "lost", "crash", "dropped", 429, "kill", "kill", "kill"])
        before = self.prolific.received(or_on_its_way=True)
        if mishap not in (None, "kill"):
            self.prolific.fail(path, mishap)
        with self.killer() if mishap == "kill" else nullcontext(), suppress(WaryError, Killed):
            send(self.app, purpose)
        self.prolific.faults.clear()
        paid_now = self.prolific.received(or_on_its_way=True) - before
        assert not any(person.held and paid_now[person.id] for person in self.people)

    def killer(self):
        """Before or after the journal is written, the request is sent, or its answer is noted."""
        owner, name = self.random.choice([(journal, "write"), (Client, "_send"), (batches, "set_state")])
        real, is_after, calls_left = (
            getattr(owner, name),
            self.random.random() < 0.5,
            [self.random.randrange(2)],
        )

        def dying(*arguments, **options):
            calls_left[0] -= 1
            result = real(*arguments, **options) if calls_left[0] >= 0 or is_after else None
            if calls_left[0] < 0:
                raise Killed
            return result

        return mock.patch.object(owner, name, dying)

    def pay_by_list(self):
        """Pasted on Prolific's site, unless something changes first."""
        follow(self.app)
        purpose = self.random.choice(["bonuses", "partial", "by_hand"])
        with suppress(WaryError):
            with self.app.app_context():
                number = batches.make_batches("live", purpose)[0].id
            self.random.choice([self.play, self.hold, self.withdraw, self.back_up])()
            self.use_list(number)

    def use_list(self, number):
        with self.app.app_context():
            batch = batches.get_batch(number)
            if batches.changes(batch, ledger.accounts()) and not (batch := batches.correct(number)[0]):
                return
            text = batches.fetch(batch)
            if batch.purpose == "by_hand":
                for person in self.people:
                    if person.id in text.split():
                        person.submission["status"] = "APPROVED"
            else:
                self.prolific.pay_bonuses(self.prolific.set_up_bonuses(self.study, text)["id"])
            batches.mark(batch.id, "paid")

    def pay_a_little_elsewhere(self):
        owed = {key: one for key, one in accounts(self.app).items() if one.standing.due.get("bonuses", 0) > 1}
        if person := self.someone(lambda one: one.id in owed):
            with self.app.app_context():
                batches.record_payment(owed[person.id], "0.01", on_the_site=False)
            self.elsewhere[person.id] += 1

    def back_up(self):
        with self.app.app_context():
            self.backups.append(back_up())

    def restore(self):
        if self.backups:
            with self.app.app_context():
                restore(self.random.choice(self.backups), discard_newer=True)
            for person in self.people:
                person.can_play = person.can_play and self.has_run(person)

    def lose_the_database(self):
        self.back_up()
        for _ in range(2):
            self.random.choice([self.pay, self.pay, self.hold, self.pay_a_little_elsewhere])()
        close(self.app)
        (folder_of(self.app) / "wary.sqlite").unlink()
        self.app = create_app(folder_of(self.app))
        with self.app.app_context():
            restore(self.backups[-1])

    def wait(self):
        self.prolific.catch_up()
        self.let_pass(self.random.choice([HOUR, 30 * HOUR]))

    def check_nobody_is_overpaid(self):
        received = self.prolific.received(or_on_its_way=True)
        for person in self.people:
            assert received[person.id] + self.elsewhere[person.id] <= person.earned

    def wind_up(self):
        for person in self.people:
            self.hold(person, held=False)
            person.held = False
            if person.submission["status"] == "ACTIVE":
                self.leave_prolific(person)
        with self.app.app_context():
            following.set_status("closed")
        for _ in range(4):
            self.prolific.catch_up()
            self.let_pass(25 * HOUR)
            for person in self.people:
                if person.submission["return_requested"] and person.submission["status"] != "APPROVED":
                    person.submission["status"] = "RETURNED"
            follow(self.app)
            for purpose in SENDABLE:
                send(self.app, purpose)
            with self.app.app_context(), suppress(WaryError):
                self.use_list(batches.make_batches("live", "by_hand")[0].id)


@pytest.mark.parametrize("seed", SEEDS)
def test_everyone_ends_with_exactly_what_they_earned(make_study, stand_in, let_pass, monkeypatch, seed):
    monkeypatch.setattr("secrets.randbits", random.Random(seed).getrandbits)  # the tasks' outcomes
    world = World(make_study(STEPS, pay=PAY, status="pilot"), stand_in, let_pass, seed)
    weights = {
        world.arrive: 5,
        world.make_up_an_id: 0.5,
        world.play: 4,
        world.leave_prolific: 5,
        world.return_after_submitting: 0.7,
        world.withdraw: 1.2,
        world.hold: 1.2,
        world.pay: 7,
        world.pay_by_list: 1,
        world.pay_a_little_elsewhere: 0.7,
        world.back_up: 1,
        world.restore: 1,
        world.lose_the_database: 0.6,
        world.wait: 2.5,
    }
    for event in world.random.choices(list(weights), list(weights.values()), k=EVENTS):
        event()
        world.check_nobody_is_overpaid()
    world.wind_up()

    earned = Counter({person.id: person.earned for person in world.people})
    assert +(stand_in.received() + world.elsewhere) == +earned and earned.total() > 0
    assert not any(one.standing.unpaid for one in accounts(world.app).values())
