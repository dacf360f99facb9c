"""The studies on Prolific that Wary follows, as they were last seen."""

import time
from collections import Counter, defaultdict
from typing import Any

from sqlalchemy import ColumnElement, Row, select

from app.db.ledger import ProlificStudy
from app.db.tables import db
from app.errors import WaryError, advice
from app.management import invitations
from app.management.edits import current_protocol
from app.payments import ledger, reports
from app.payments.payees import person_hash
from app.payments.rules import Reported
from app.recruiting.links import Door, doors
from app.recruiting.prolific.replies import COMPLETED, DRAFT, RemoteStudy
from app.steps import Json
from app.study.protocol import Protocol
from app.study.recruitment import Codes
from app.tabular.formats import counted, money

Linked = Row[Any]  # a row of ProlificStudy, apart from the session, so that it can wait for Prolific


def linked(*only: ColumnElement[bool]) -> list[Linked]:
    return list(db.session.execute(select(ProlificStudy.__table__).where(*only).order_by("created_at")))


def get(study_id: str) -> Linked:
    if not study_id.isprintable() or not (found := linked(ProlificStudy.id == study_id)):
        raise WaryError(f"Wary follows no study on Prolific with the ID “{study_id:.40}”.")
    return found[0]


def as_seen(remote: RemoteStudy) -> Json:
    return {
        "status": remote.status,
        "places": round(remote.total_available_places),
        "reward": round(remote.reward),
        "codes": " ".join(one.code for one in remote.completion_codes if one.code),
        "checked_at": time.time(),
    }


def differences(reward: int, codes: str, protocol: Protocol) -> list[str]:
    """Between a study on Prolific and what study.toml now says."""
    details, found = protocol.details, []
    if reward != round(100 * details.pay.reward):
        theirs, ours = (money(amount, details.pay.symbol) for amount in (reward / 100, details.pay.reward))
        found.append(f"Prolific pays {theirs}, and the study promises {ours}.")
    if unknown := [name for name, code in details.codes.model_dump().items() if code not in codes.split()]:
        names = (advice(f"codes.{name}", f"“{Codes.model_fields[name].title}”") for name in unknown)
        found.append(f"Prolific does not know the study's {', '.join(names)}.")
    return found


def quota_of(door: Door) -> int | None:
    return door.protocol.details.group_quotas.get(door.group, door.protocol.details.quota)


def statuses() -> defaultdict[str, Counter[str]]:
    """By study, what Prolific says of the people who came from it."""
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    reported = ledger.reports()
    for visit in {study.visit for study in linked()}:
        for one in reports.known_in(visit):
            found[one.study_id][reported.get(one.key, Reported()).status] += 1
    return found


def _unverified_invitees(study: Linked) -> int:
    seen = {person for person, _visit in ledger.reports()}
    due = (one for one in invitations.due_for(study.visit, study.kind) if one.recruiter == "prolific")
    return sum(person_hash("prolific", one.person_id) not in seen for one in due)


def notes(study: Linked) -> list[str]:
    """Where the two sides are not in step."""
    found = [study.problem] if study.problem else []
    if study.behind and study.status != DRAFT:
        found.append("It has yet to follow the status here.")
    if study.strangers:
        found.append(f"Awaiting review, with no record here: {counted(study.strangers)}. See the Pay page.")
    way_in = study.visit, study.group
    same = [door for door in doors(current_protocol()[1]) if (door.visit, door.group) == way_in]
    if not same:
        return [*found, "Its visit or group is no longer in the study."]
    if study.status == COMPLETED:
        return found
    if study.allow_list and (unknown := _unverified_invitees(study)):
        found.append(
            f"{counted(unknown)} can't be invited until Wary follows the study of their earlier visit."
        )
    found += differences(study.reward, study.codes, same[0].protocol)
    alike = [one for one in linked(ProlificStudy.kind == "live") if (one.visit, one.group) == way_in]
    places, quota = sum(one.places for one in alike), quota_of(same[0])
    if study.kind == "live" and quota and quota != places:
        found.append(f"Prolific's {places:,} places count, and not the study's own {quota:,}.")
    return found
