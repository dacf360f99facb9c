"""Take simulated people through a study."""

from collections.abc import Callable, Iterator
from itertools import count, islice

import httpx
from flask import Flask
from sqlalchemy import func, select

from app.db.runs import plans_of, step_of
from app.db.tables import Run, db
from app.errors import WaryError
from app.participant.api import MAX_RECORDS
from app.participant.place import BRIEFING_SEQ
from app.simulation.visitor import Visitor
from app.steps import Json, Player
from app.study.protocol import AnyStep
from app.web.signatures import sign


def in_process_client(app: Flask) -> httpx.Client:
    return httpx.Client(transport=httpx.WSGITransport(app), base_url="http://localhost/")


def records_of(step: AnyStep, player: Player) -> Iterator[Json]:
    """A player's numbered records for a whole step. The player sees only views, as a browser does.

    The step is played here and again on the server, from the same seed, so that uploads can go in batches.
    """
    if step.briefing():
        yield {"seq": BRIEFING_SEQ, "data": {"attempts": 1}}
    state = step.start()
    for seq in count(BRIEFING_SEQ + 1):
        if step.progress(state) >= 1:
            return
        record = player(step.view(state))
        state, _ = step.apply(state, step.Record.model_validate(record))
        yield {"seq": seq, "data": record}


def simulated_so_far() -> int:
    return db.session.scalars(select(func.count()).select_from(Run).filter_by(kind="simulated")).one()


def run_of(visitor: Visitor) -> Run:
    run = db.session.scalar(select(Run).filter_by(pseudonym=visitor.pseudonym))
    if run is None:
        raise WaryError("That server keeps its data elsewhere, so it is not serving this study folder.")
    db.session.close()
    return run


def simulate_run(client: httpx.Client, seed: int, player_for: Callable[[AnyStep], Player]) -> str:
    """Returns the run's pseudonym. Needs the study's application context."""
    client.cookies.clear()
    visitor = Visitor(client)
    visitor.consent(visitor.consent_form({"simulate": sign("simulate", str(seed))}))
    run = run_of(visitor)
    # The first page's token and claim hold for the whole run, and later pages would tell a program nothing.
    visitor.load_step()
    visitor.post("open").raise_for_status()
    for index in range(len(plans_of(run))):
        visitor.link["step"], step = index, step_of(run, index)
        records = records_of(step, player_for(step))
        while batch := list(islice(records, MAX_RECORDS)):
            visitor.post("records", batch).raise_for_status()
    return visitor.pseudonym
