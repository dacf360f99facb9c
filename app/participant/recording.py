"""Commit a page's uploads. This is the server's hot path: one short write, and seldom a read."""

import time
from collections.abc import Sequence

from pydantic_core import from_json
from sqlalchemy import bindparam, insert, select, update

from app.db.connections import committer
from app.db.group_commit import Write
from app.db.runs import RunRow, plans_of, step_of
from app.db.tables import FinishedStep, Record, Run, db
from app.participant.place import Numbered, Place
from app.steps import Json
from app.web.responses import Refusal

_RUNS, _RECORDS, _FINISHED_STEPS = (db.metadata.tables[t.__tablename__] for t in (Run, Record, FinishedStep))
_READ_RUN = select(_RUNS).where(_RUNS.c.pseudonym == bindparam("pseudonym"))
_ADD_RECORD, _ADD_FINISHED_STEP = insert(_RECORDS), insert(_FINISHED_STEPS)
# Matches nothing if another request moved the run, another page took it over or a restore changed it.
_GUARDED = ("id", "step_index", "next_seq", "writer", "last_seen_at")
_MOVE_RUN = update(_RUNS).where(*(_RUNS.c[name] == bindparam(f"old_{name}") for name in _GUARDED))
_last_saved: dict[str, RunRow] = {}  # by this process, so only a guess until _MOVE_RUN has matched it


def claim(pseudonym: str, step_index: int, writer: str) -> None:
    """Make this page the run's only writer, unless it shows a step that is over."""
    take_over = update(_RUNS).filter_by(pseudonym=pseudonym, step_index=step_index, finished_at=None)
    committer().commit(Write(pseudonym, take_over, {"writer": writer, "last_seen_at": time.time()}))


def record(pseudonym: str, step_index: int, writer: str, records: Sequence[Numbered]) -> Place:
    """The place after these records, returned only once they are committed."""
    guess = _last_saved.pop(pseudonym, None)
    if guess and (guess.step_index, guess.writer) == (step_index, writer):
        place = _place_of(guess)
        if not place.advance(records) and place.accepted and _commit(guess, place):
            return place
    while True:
        run = _read_run(pseudonym)
        if step_index < run.step_index:
            return _finished_place(run, step_index)
        if step_index > run.step_index or run.status != "in_progress":
            raise Refusal(409, "out_of_order", "Out of order", "The run has not reached this step.")
        if writer != run.writer:
            raise Refusal(409, "taken_over", "Open elsewhere", "The study is open in another window.")

        place = _place_of(run)
        refusal = place.advance(records)
        if place.accepted and not _commit(run, place):
            continue
        if refusal:
            raise refusal
        return place


def _place_of(run: RunRow) -> Place:
    return Place(step_of(run, run.step_index), run.next_seq, from_json(run.state), run.author)


def _read_run(pseudonym: str) -> RunRow:
    with db.engine.begin() as connection:  # a rollback would make psycopg drop its prepared statements
        row = connection.execute(_READ_RUN, {"pseudonym": pseudonym}).first()
    if not row:
        raise Refusal(410, "gone", "Withdrawn", "This run no longer exists.")
    return RunRow(**row._asdict())


def _finished_place(run: RunRow, step_index: int) -> Place:
    """For a page whose last acknowledgement was lost."""
    state = db.session.scalars(
        select(FinishedStep.state).filter_by(run_id=run.id, step_index=step_index)
    ).one()
    return Place(step_of(run, step_index), next_seq=-1, state=from_json(state))


def _commit(run: RunRow, place: Place) -> bool:
    now = time.time()
    done = place.done
    # A step's concerns may pass (a ship that has not moved yet), so they count once it is over.
    flags = place.flags.union(run.flags.split(), place.step.flags(place.state) if done else ())
    changes: Json = place.columns() | {"last_seen_at": now, "flags": " ".join(sorted(flags))}
    if done:
        changes |= _after_step(run, place, now)
    guard = {f"old_{name}": getattr(run, name) for name in _GUARDED}
    key = {"run_id": run.id, "step_index": run.step_index}
    inserts = [(_ADD_RECORD, row | key | {"received_at": now}) for row in place.accepted]
    if done:
        inserts.append((_ADD_FINISHED_STEP, key | _finished_step(run, place, now)))
    db.session.remove()  # a request that waits for a second connection while it holds one can jam the pool
    saved = committer().commit(Write(run.pseudonym, _MOVE_RUN, changes | guard, inserts))
    if saved and not done:
        _last_saved[run.pseudonym] = RunRow(**vars(run) | changes)
    return saved


def _finished_step(run: RunRow, place: Place, now: float) -> Json:
    return {
        "name": plans_of(run)[run.step_index].name,
        "state": place.columns()["state"],
        "failed_attention_checks": place.step.failed_attention_checks(place.state),
        "finished_at": now,
    }


def _after_step(run: RunRow, place: Place, now: float) -> Json:
    following = run.step_index + 1
    changes: Json = {"step_index": following, "bonus": run.bonus + place.step.bonus(place.state)}
    if place.step.screens_out(place.state):
        return changes | {"status": "screened_out", "finished_at": now}
    if following == len(plans_of(run)):
        return changes | {"status": "complete", "finished_at": now}
    return changes | Place.at_start(step_of(run, following)).columns()
