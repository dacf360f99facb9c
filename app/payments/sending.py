"""Approve, ask for returns and pay through Prolific's API. The intent is on disk before anything is sent."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sqlalchemy import select

from app.db import log
from app.db.ledger import Batch, ProlificStudy
from app.db.tables import RunKind, db
from app.errors import WaryError
from app.payments import batches, ledger, records, rules
from app.payments.batches import Due, Group
from app.payments.payees import Payee, person_hash
from app.payments.records import Records
from app.payments.rules import Purpose
from app.recruiting.prolific import token
from app.recruiting.prolific.client import Client, NotDone, OutcomeUnknown
from app.tabular.formats import counted

MOST_AT_ONCE = {"approvals": 1000, "bonuses": 200, "partial": 200, "returns": 50}
GLANCE_SECONDS = 3


class Changed(WaryError):
    """What was confirmed is no longer what is due."""


class Sent(NamedTuple):
    number: int  # of its list
    accepted: bool
    message: str


def sendable_studies() -> set[str]:
    return set(db.session.scalars(select(ProlificStudy.id))) if token.token() else set()


def can_send(due: Due, studies: set[str]) -> bool:
    return due.purpose in MOST_AT_ONCE and due.group.recruiter == "prolific" and due.group.study_id in studies


def next_to_send(kind: RunKind, purpose: Purpose, group: Group) -> tuple[Due, int]:
    """As many as Prolific takes at once, and how many more are waiting."""
    waiting = batches.dues(kind, ledger.accounts().values())
    due = next((due for due in waiting if (due.purpose, due.group) == (purpose, group)), Due(purpose, group))
    if not can_send(due, sendable_studies()):
        raise WaryError("Wary can't send these itself. Make the list, and use it on the recruiter's site.")
    most = MOST_AT_ONCE[purpose]
    return Due(purpose, group, due.lines[:most]), len(due.lines[most:])


def total(due: Due) -> int:
    """What the people get, without Prolific's fees."""
    if due.purpose != "approvals":
        return due.cents
    return sum(account.reported.reward or account.payee.reward for account, _cents in due.lines)


def digest(due: Due) -> str:
    """Stands for exactly who gets what. A confirmation carries it, and is good for nothing else."""
    lines = [(account.key, cents, len(account.entries)) for account, cents in due.lines]
    return hashlib.sha256(repr((due.purpose, due.group, lines)).encode()).hexdigest()[:32]


def send(kind: RunKind, purpose: Purpose, group: Group, confirmed: str, glance: bool = True) -> Sent:
    """An error means that nothing was sent. A `glance` at the outcome can wait if more are to follow."""

    def as_confirmed() -> Due:
        due = next_to_send(kind, purpose, group)[0]
        if not due.lines or digest(due) != confirmed:
            raise Changed("What is due has changed since you looked, so this confirmation sent nothing.")
        return due

    client, people = Client(), [account.key[0] for account, _cents in as_confirmed().lines]
    theirs = records.read(client, group.visit)
    if purpose in rules.MONEY:  # which finds any that were paid on Prolific's site, or by a lost database
        theirs.read_bonuses(client, people)
    records.enter(theirs)
    request = _prepare(client, as_confirmed(), theirs)
    with batches.changing_the_ledger():
        number = batches.add(as_confirmed(), "api", "unknown").id
    try:
        request()
    except NotDone as refusal:
        _note_answer(number, "cancelled")
        rest = "Those who were not asked" if purpose == "returns" else "Nothing was paid, and they"
        return Sent(number, False, f"{refusal} {rest} are due again.")
    except OutcomeUnknown as silence:
        plan = "Wary won't send this again, and will find the outcome in Prolific's records."
        return Sent(number, False, f"{silence} {plan}")
    _note_answer(number, "accepted")
    if glance:
        with suppress(WaryError):  # the server goes on looking
            records.refresh(Client(seconds=GLANCE_SECONDS), group.visit)
    what = f"{rules.PURPOSES[purpose].lower()} for {counted(len(people))}"
    return Sent(number, True, f"Prolific has accepted the {what}.")


def _prepare(client: Client, due: Due, theirs: Records) -> Callable[[], None]:
    """All that can be done without effect. What is returned has it."""
    db.session.rollback()
    study = due.group.study_id if due.purpose in rules.MONEY else None
    lines = {}
    for account, cents in due.lines:
        if not (submission := theirs.submission(account.key[0], study)):
            raise WaryError(f"Prolific lists no submission of {account.payee.name}. Hold their pay to go on.")
        lines[submission.id] = account.payee, cents
    if study:
        bonuses = client.set_up_bonuses(study, {key: cents for key, (_payee, cents) in lines.items()})
        return partial(client.pay_bonuses, bonuses)
    if due.purpose == "approvals":
        return partial(client.approve, list(lines))

    def ask_each() -> None:
        for key, (payee, _cents) in lines.items():
            client.request_return(key, reason_to_return(payee))

    return ask_each


def _note_answer(number: int, state: str) -> None:
    """If that can't be written down, Prolific's records settle the list as they would a lost answer."""
    with suppress(WaryError), batches.changing_the_ledger():
        if (batch := db.session.get_one(Batch, number)).state == "unknown":  # or its records were quicker
            batches.set_state(batch, state)


def reason_to_return(payee: Payee) -> str:
    """In English, since Prolific puts it into an English message."""
    if payee.complete:
        return "You have been paid in full another way"
    cause = "The study was not a match for you" if payee.screened_out else "Didn't finish the study"
    return (
        f"{cause}. Once it is returned, you will be paid for your time as a bonus" if payee.earned else cause
    )


def ask_stranger_to_return(visit: str, person_id: str) -> str:
    """For a submission with no run here, which Prolific would otherwise approve. Returns what happened."""
    client, person = Client(), person_hash("prolific", person_id)
    theirs = records.read(client, visit).submission(person)
    if (person, visit) in ledger.accounts(("prolific", person_id)):
        raise WaryError("They have a record here, so the Pay page says what is due to them.")
    if not theirs or theirs.status != rules.AWAITING:
        raise WaryError("They have no submission that awaits review.")
    if not theirs.return_requested:
        db.session.rollback()
        client.request_return(theirs.id, "The study has no record of your taking part")
        log.commit("payment", "Asked someone with no record here to return their submission")
    return "Prolific has asked them to return their submission."
