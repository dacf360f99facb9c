"""The code and address that take a person back to their recruiter."""

from dataclasses import dataclass, replace

from app.protocols import current_protocol, stored_protocol
from app.recruiters import RECRUITERS, Arrival, Outcome
from app.study.schema import Details
from app.tables import Identity, Run, RunStatus, db

OUTCOME_BY_STATUS: dict[RunStatus, Outcome] = {"complete": "completed", "screened_out": "screened_out"}


@dataclass(frozen=True)
class Exit:
    platform: str | None  # if the person came with an ID
    outcome: Outcome | None = None  # none while they are under way
    code: str = ""
    url: str | None = None
    earlier_code: str = ""  # the one that they began with, if it has changed since


def exit_for(details: Details, arrival: Arrival, outcome: Outcome | None) -> Exit:
    recruiter = RECRUITERS[arrival.recruiter]
    platform = recruiter.label if arrival.person_id else None
    if outcome is None:
        return Exit(platform)
    url = recruiter.exit_url(details, outcome, arrival.person_id)
    return Exit(platform, outcome, recruiter.code(details, outcome), url)


def exit_of(run: Run) -> Exit:
    """A corrected code or address must reach those under way, or their recruiter would not pay them.

    Pilots keep their own: to the recruiter they are another study, with other codes.
    """
    identity = db.session.get(Identity, run.id)
    arrival = Arrival(identity.recruiter, identity.person_id) if identity else Arrival()
    began_with = exit_for(
        stored_protocol(run.protocol_id).details, arrival, OUTCOME_BY_STATUS.get(run.status)
    )
    details = current_protocol()[1].details
    latest = exit_for(details, arrival, began_with.outcome)
    usable = (latest.code or latest.url) and not RECRUITERS[arrival.recruiter].problems(details)
    if run.kind != "live" or not usable:
        return began_with
    return latest if latest.code == began_with.code else replace(latest, earlier_code=began_with.code)
