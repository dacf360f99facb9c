"""A simulated visit over HTTP, as a browser with a poor connection would make it."""

from collections.abc import Iterator
from itertools import islice

import httpx
from pydantic_core import from_json
from sqlalchemy import select
from sqlalchemy.orm import joinedload

from app.db.runs import step_of
from app.db.tables import Run, db
from app.errors import WaryError
from app.participant.api import MAX_RECORDS
from app.participant.place import Place
from app.recruiting.signed_links import link_query, person_token
from app.simulation.people import Guest, played
from app.simulation.visitor import Visitor
from app.steps import Json, Player
from app.study.protocol import AnyStep
from app.tasks.own import OwnTask
from app.web.signatures import sign

MOST_PIECES = 2  # of a lab task's rows, to fit in one upload


def records_of(step: AnyStep, player: Player, start: Json | None = None) -> Iterator[Json]:
    """A player's numbered records for a whole step.

    The step is played here and again on the server, from the same seed, so that uploads can go in batches.
    """
    place = Place.at_start(step)
    place.state = start or place.state
    return played(place, player)


def run_of(visitor: Visitor) -> Run:
    run = db.session.scalar(select(Run).filter_by(key=visitor.key).options(joinedload(Run.participant)))
    if run is None:
        raise WaryError("That server keeps its data elsewhere, so it is not serving this study folder.")
    db.session.close()
    return run


def take_part(client: httpx.Client, guest: Guest) -> str:
    client.cookies.clear()
    query = link_query(guest.protocol.visit.name, guest.linked_group)
    if guest.pseudonym:
        query["person"] = person_token(guest.pseudonym)
    visitor = Visitor(client)
    visitor.consent(visitor.consent_form(query | {"simulate": sign("simulate", str(guest.seed))}))
    # The first page's token and claim hold for the whole run, and later pages would tell a program nothing.
    visitor.load_step()
    visitor.post("open").raise_for_status()
    while (run := run_of(visitor)).status == "in_progress":
        visitor.link["step"], step = run.step_index, step_of(run, run.step_index)
        records = records_of(step, guest.player(step, run, run.participant.group), from_json(run.state))
        most = MOST_PIECES if isinstance(step, OwnTask) else MAX_RECORDS
        while batch := list(islice(records, most)):
            visitor.post("records", batch).raise_for_status()
    return visitor.pseudonym
