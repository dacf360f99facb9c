"""Commit a page's uploads. This is the server's hot path: one short write, and seldom a read."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from pydantic_core import from_json
from sqlalchemy import bindparam, select, update

from app.db.connections import committer, sole_connection
from app.db.group_commit import Write
from app.db.protocols import stored_protocol
from app.db.runs import RunRow, step_of
from app.db.tables import FinishedStep, RunKind, db
from app.languages import speak
from app.participant.advance import RUNS, Advance, place_of
from app.participant.place import Numbered, Place
from app.web.responses import Refusal

_READ_RUN = select(RUNS).where(RUNS.c.key == bindparam("key"))
_last_saved: dict[str, RunRow] = {}  # by this process, so only a guess until a commit has matched it


class Receipt(NamedTuple):
    place: Place
    kind: RunKind
    shows_support: bool = False  # whether a rule has just asked for that


def claim(key: str, step_index: int, writer: str) -> None:
    """Make this page the run's only writer, unless it shows a step that is over."""
    take_over = update(RUNS).filter_by(key=key, step_index=step_index, finished_at=None)
    committer().commit(Write(key, take_over, {"writer": writer, "last_seen_at": time.time()}))


def record(key: str, step_index: int, writer: str, records: Sequence[Numbered]) -> Receipt:
    """The place after these records, returned only once they are committed."""
    guess = _last_saved.pop(key, None) if records else None
    if guess and (guess.step_index, guess.writer) == (step_index, writer):
        place = place_of(guess)
        if not place.advance(records) and place.accepted and (receipt := _commit(guess, place)):
            return receipt
    while True:
        run = read_run(key)
        if step_index < run.step_index:
            return Receipt(_finished_place(run, step_index), run.kind)
        if step_index > run.step_index or run.status != "in_progress":
            raise Refusal(409, "out_of_order", "Out of order", "The run has not reached this step.")
        if writer != run.writer:
            raise Refusal(409, "taken_over", "Open elsewhere", "The study is open in another window.")

        place = place_of(run)
        refusal = place.advance(records)
        if not (receipt := _commit(run, place) if place.accepted else Receipt(place, run.kind)):
            continue
        if refusal:
            raise refusal
        return receipt


def read_run(key: str) -> RunRow:
    with sole_connection() as connection:
        row = connection.execute(_READ_RUN, {"key": key}).first()
    if not row:
        raise Refusal(410, "gone", "Withdrawn", "This run no longer exists.")
    return RunRow(**row._asdict())


def _finished_place(run: RunRow, step_index: int) -> Place:
    """For a page whose last acknowledgement was lost."""
    speak(stored_protocol(run.protocol_id).language)
    state = db.session.scalars(
        select(FinishedStep.state).filter_by(run_id=run.id, step_index=step_index)
    ).one()
    return Place(step_of(run, step_index), next_seq=-1, state=from_json(state))


def _commit(run: RunRow, place: Place) -> Receipt | None:
    advance = Advance(run)
    advance.add(place)
    if not advance.commit():
        return None
    if not place.done:
        _last_saved[run.key] = advance.run
    return Receipt(place, run.kind, advance.course.shows_support)
