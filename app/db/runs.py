"""What can be read off a run."""

import time
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from types import SimpleNamespace
from typing import Any

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, Row, and_, bindparam, func, select

from app.db.ledger import Vacancy
from app.db.protocols import stored_protocol
from app.db.tables import Record, Run, RunKind, db
from app.steps import Json
from app.study.protocol import AnyStep, Cell, Protocol, StepPlan
from app.study.schema import Details

AnyRow = Row[*tuple[Any, ...]]
RunRow = SimpleNamespace  # a run's columns, apart from any session
AnyRun = Run | AnyRow | RunRow
BRIEF_COLUMNS = [column for column in Run.__table__.columns if column.name != "state"]
_ENTRIES = (
    select(Record.step_index, Record.entry)
    .where(Record.run_id == bindparam("run"), Record.seq > 0, ~Record.skipped)
    .order_by(Record.step_index, Record.seq)
)
_ENTRIES_OF_STEP = _ENTRIES.where(Record.step_index == bindparam("step"))


def plans_of(run: AnyRun) -> list[StepPlan]:
    """Without the steps that a `when` has skipped so far, so indices have no gaps."""
    return stored_protocol(run.protocol_id).plans(Cell(run.condition, given_steps(run)))


def given_steps(run: AnyRun) -> str:
    if not run.skipped:
        return run.step_order
    return " ".join(name for name in run.step_order.split() if name not in run.skipped.split())


def step_of(run: AnyRun, index: int) -> AnyStep:
    return _step(
        run.protocol_id, Cell(run.condition, given_steps(run)), index, run.seed, run.kind == "simulated"
    )


@lru_cache(maxsize=4096)
def _step(protocol_id: str, cell: Cell, index: int, seed: int, simulated: bool) -> AnyStep:
    # Steps get unrelated seeds, so one task's outcomes say nothing about another's.
    step_seed = (seed + index * 0x9E3779B97F4A7C15) % 2**53
    return _unseeded_step(protocol_id, cell, index, simulated).reseeded(step_seed)


@lru_cache(maxsize=1024)
def _unseeded_step(protocol_id: str, cell: Cell, index: int, simulated: bool) -> AnyStep:
    return stored_protocol(protocol_id).plans(cell)[index].build(simulated=simulated)


def entries_of(connection: Connection, run: AnyRun, only: int | None = None) -> dict[int, list[Json]]:
    """What each step stored, by its index, without comprehension checks and unreadable records."""
    query = _ENTRIES if only is None else _ENTRIES_OF_STEP
    rows = connection.execute(query, {"run": run.id, "step": only}).all()
    return {
        index: from_json(f"[{','.join(map(itemgetter(1), group))}]")
        for index, group in groupby(rows, itemgetter(0))
    }


def _abandoned_before(details: Details) -> float:
    return time.time() - 60 * details.abandon_after_minutes


@dataclass(slots=True)
class Person:
    """What lists, counts and the export need of a run."""

    run: Run | AnyRow
    status: str
    minutes: float
    bonus: float
    flags: list[str]

    @classmethod
    def of(cls, run: Run | AnyRow) -> "Person":
        details = stored_protocol(run.protocol_id).details
        gone = run.status == "in_progress" and run.last_seen_at < _abandoned_before(details)
        status = "abandoned" if gone else run.status
        minutes = ((run.finished_at or run.last_seen_at) - run.consented_at) / 60
        return cls(run, status, minutes, details.pay.capped(run.bonus), run.flags.split())

    @property
    def steps(self) -> list[str]:
        return given_steps(self.run).split()


def filled_cells(kind: RunKind, protocol: Protocol, *only: ColumnElement[bool]) -> Counter[Cell]:
    """Runs that hold a place in a visit: not screened out, excluded, abandoned or returned."""
    counts = db.session.execute(
        select(Run.condition, Run.step_order, func.count())
        .where(Run.kind == kind, Run.visit == protocol.visit.name, *only)
        .where(Run.status != "screened_out", Run.exclusion_reason.is_(None))
        .where(Run.id.not_in(select(Vacancy.run_id)))
        .where(~and_(Run.status == "in_progress", Run.last_seen_at < _abandoned_before(protocol.details)))
        .group_by(Run.condition, Run.step_order)
    )
    return Counter({Cell(condition, order): count for condition, order, count in counts})
