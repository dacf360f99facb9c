"""The participants table: one row a person."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from app.db.runs import Person
from app.steps import Column, Json
from app.study.columns import RUN_COLUMNS
from app.tabular.safe_csv import write_frame


class People:
    def __init__(self, free_text: bool) -> None:
        self._free_text = free_text
        self._columns = {column.name: column for column in RUN_COLUMNS}
        self._rows: list[Json] = []
        self.withheld: set[str] = set()

    def add_run(self, run: Row[Any]) -> None:
        person = Person.of(run)
        row = {
            "participant": run.pseudonym,
            "kind": run.kind,
            "status": person.status,
            "excluded": int(run.exclusion_reason is not None),
            "exclusion_reason": run.exclusion_reason,
            "condition": run.condition,
            "step_order": run.step_order,
            "steps_finished": run.step_index,
            "protocol": f"v{run.protocol_id}",
            "consent_date": datetime.fromtimestamp(run.consented_at, UTC).date().isoformat(),
            "minutes": round(person.minutes, 1),
            "bonus": person.bonus,
            "flags": run.flags,
        }
        self._rows.append(row)

    def add_step(self, prefix: str, columns: Sequence[Column], values: Json) -> None:
        """Add a step's columns to the latest run."""
        row = self._rows[-1]
        for column in columns:
            name = prefix + column.name
            if column.free_text and not self._free_text:
                self.withheld.add(name)
                continue
            if name not in self._columns:
                self._columns[name] = replace(column, name=name)
            row[name] = values.get(column.name)

    def write(self, path: Path) -> list[Column]:
        import pandas as pd  # here, so that the server starts without it

        from app.questionnaires.factors import add_factor_scores

        frame = pd.DataFrame(self._rows, columns=list(self._columns), dtype=object)
        frame, factor_columns = add_factor_scores(frame)
        write_frame(path, frame)
        return [*self._columns.values(), *factor_columns]
