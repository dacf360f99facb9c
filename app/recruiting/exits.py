"""The code and address that take a person back to their recruiter."""

from dataclasses import dataclass

from app.db.protocols import stored_protocol
from app.db.tables import Identity, Run, RunStatus, db
from app.recruiting.platforms import RECRUITERS, Arrival, Outcome
from app.study.schema import Details

OUTCOME_BY_STATUS: dict[RunStatus, Outcome] = {"complete": "completed", "screened_out": "screened_out"}


@dataclass(frozen=True)
class Exit:
    platform: str | None  # if the person came with an ID
    outcome: Outcome | None = None  # none while they are under way
    code: str = ""
    url: str | None = None


def exit_for(details: Details, arrival: Arrival, outcome: Outcome | None) -> Exit:
    recruiter = RECRUITERS[arrival.recruiter]
    platform = recruiter.label if arrival.person_id else None
    if outcome is None:
        return Exit(platform)
    url = recruiter.exit_url(details, outcome, arrival.person_id)
    return Exit(platform, outcome, recruiter.code(details, outcome), url)


def exit_of(run: Run) -> Exit:
    identity = db.session.get(Identity, run.id)
    arrival = Arrival(identity.recruiter, identity.person_id) if identity else Arrival()
    return exit_for(stored_protocol(run.protocol_id).details, arrival, OUTCOME_BY_STATUS.get(run.status))
