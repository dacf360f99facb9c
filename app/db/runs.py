"""What can be read off a run."""

import time
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, Row, and_, select

from app.db.protocols import stored_protocol
from app.db.tables import Record, Run
from app.steps import Json
from app.study.protocol import AnyStep, Cell, StepPlan
from app.study.schema import Details


class RunRow(NamedTuple):
    """As much of a run as an upload needs."""

    id: int
    pseudonym: str
    kind: str
    status: str
    protocol_id: str
    condition: str
    step_order: str
    seed: int
    step_index: int
    next_seq: int
    state: str
    writer: str
    flags: str
    bonus: float
    last_seen_at: float


AnyRun = Run | Row[Any] | RunRow


def plans_of(run: AnyRun) -> list[StepPlan]:
    return stored_protocol(run.protocol_id).plans(Cell(run.condition, run.step_order))


def step_of(run: AnyRun, index: int) -> AnyStep:
    return _step(
        run.protocol_id, Cell(run.condition, run.step_order), index, run.seed, run.kind == "simulated"
    )


@lru_cache(maxsize=4096)
def _step(protocol_id: str, cell: Cell, index: int, seed: int, simulated: bool) -> AnyStep:
    # Steps get unrelated seeds, so one task's outcomes say nothing about another's.
    step_seed = (seed + index * 0x9E3779B97F4A7C15) % 2**53
    return stored_protocol(protocol_id).plans(cell)[index].build(step_seed, simulated)


def entries_of(connection: Connection, run: AnyRun, only: int | None = None) -> dict[int, list[Json]]:
    """What each step stored, by its index, without comprehension checks and unreadable records."""
    rows = connection.execute(
        select(Record.step_index, Record.entry)
        .where(Record.run_id == run.id, Record.seq > 0, ~Record.skipped)
        .where(*([] if only is None else [Record.step_index == only]))
        .order_by(Record.step_index, Record.seq)
    ).all()
    return {
        index: from_json(f"[{','.join(map(itemgetter(1), group))}]")
        for index, group in groupby(rows, itemgetter(0))
    }


def _abandoned_before(details: Details) -> float:
    return time.time() - 60 * details.abandon_after_minutes


def is_abandoned(details: Details) -> ColumnElement[bool]:
    """An abandoned run holds no place, though its person may still come back and finish."""
    return and_(Run.status == "in_progress", Run.last_seen_at < _abandoned_before(details))


def status_of(run: AnyRun, details: Details) -> str:
    gone = run.status == "in_progress" and run.last_seen_at < _abandoned_before(details)
    return "abandoned" if gone else run.status
