"""The one write that moves a run on: its records, the steps that they finish, and all that follows."""

import time

from pydantic_core import from_json
from sqlalchemy import Executable, bindparam, insert, update

from app.db.connections import committer
from app.db.group_commit import Write
from app.db.protocols import stored_protocol
from app.db.runs import RunRow, plans_of, step_of
from app.db.tables import FinishedStep, Record, Run, db
from app.languages import speak
from app.participant.course import Course
from app.participant.place import Place
from app.steps import Json

RUNS, _RECORDS, _FINISHED_STEPS = (db.metadata.tables[t.__tablename__] for t in (Run, Record, FinishedStep))
_ADD_RECORD, _ADD_FINISHED_STEP = insert(_RECORDS), insert(_FINISHED_STEPS)
# Matches nothing if another request moved the run, another page took it over or a restore changed it.
_GUARDED = ("id", "step_index", "next_seq", "writer", "last_seen_at")
_MOVE_RUN = update(RUNS).where(*(RUNS.c[name] == bindparam(f"old_{name}") for name in _GUARDED))
_CHANGED_BY_RECORD = ("next_seq", "state", "author", "last_seen_at", "flags", "rules")
_CHANGED_BY_STEP = (*_CHANGED_BY_RECORD, "step_index", "skipped", "bonus", "status", "finished_at")


def place_of(run: RunRow) -> Place:
    speak(stored_protocol(run.protocol_id).language)
    return Place(step_of(run, run.step_index), run.next_seq, from_json(run.state), run.author)


class Advance:
    """An upload adds one place. A simulated person adds one for each step."""

    def __init__(self, stored: RunRow) -> None:
        self._stored = stored
        self.run = RunRow(**vars(stored))  # as it will be stored
        self.course = Course(self.run)
        self._inserts: list[tuple[Executable, Json]] = []

    def add(self, place: Place) -> None:
        """`place` is that of `run`, after it has taken some records."""
        run, now, done, columns = self.run, time.time(), place.done, place.columns()
        # A step's concerns may pass (a ship that has not moved yet), so they count once it is over.
        flags = place.flags.union(run.flags.split(), place.step.flags(place.state) if done else ())
        vars(run).update(columns, last_seen_at=now, flags=" ".join(sorted(flags)))
        step = {"run_id": run.id, "step_index": run.step_index}
        received = step | {"received_at": now}
        self._inserts += [(_ADD_RECORD, row | received) for row in place.accepted]
        if done:
            finished = {
                "name": plans_of(run)[run.step_index].name,
                "state": columns["state"],
                "failed_attention_checks": place.step.failed_attention_checks(place.state),
                "finished_at": now,
            }
            self._inserts.append((_ADD_FINISHED_STEP, step | finished))
        self.course.follow(place, now)

    def commit(self) -> bool:
        """False, with nothing stored, if the run is no longer where it was read."""
        run, stored = self.run, self._stored
        changed = _CHANGED_BY_RECORD if run.step_index == stored.step_index else _CHANGED_BY_STEP
        values = {name: getattr(run, name) for name in changed}
        values |= {f"old_{name}": getattr(stored, name) for name in _GUARDED}
        db.session.remove()  # a request that holds one connection while it waits for another can jam the pool
        return committer().commit(Write(run.key, _MOVE_RUN, values, self._inserts + self.course.statements))
