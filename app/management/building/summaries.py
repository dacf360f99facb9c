"""A lab task's summaries as a form has them, and what is known of the task's columns."""

import io
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator
from sqlalchemy import select

from app.db.runs import BRIEF_COLUMNS, entries_of, plans_of, step_of
from app.db.tables import Run, db
from app.export.own_tasks import OwnTable
from app.management.building.rows import EVERY_ROW, rows_in, rows_text
from app.steps import Column, Json, Schema
from app.tasks.own import OwnTask
from app.tasks.own.columns import COLUMNS
from app.tasks.own.summaries import LONGEST_LABEL, LONGEST_TITLE, SummaryName

KINDS = {"mean": "Mean", "median": "Median", "rate": "Share of trials"}
KINDS_BY_KEY = {"column": ("mean", "median"), "rate": ("rate",)}
AS_IN_THE_FILE = ("label", "exclude_below", "exclude_above")
OF_NO_USE = [column for column in COLUMNS if column.name in ("attempt", "counted")]  # one attempt is scored
RUNS_SEARCHED = 500


def _readable(text: str) -> str:
    rows_in(text)
    return text


NamesColumns = Annotated[str, Field(max_length=2000, json_schema_extra={"format": "condition"})]
RowsText = Annotated[NamesColumns, AfterValidator(_readable)]


class Whole(Schema):
    title: str = Field("", max_length=LONGEST_TITLE, title="The task's name in the report")
    rows: RowsText = Field(title="Rows that are trials")
    """Such as: phase is test. Leave out instructions and practice. If there are none, write: all."""


class Entry(Schema):
    name: SummaryName
    """Such as accuracy. It heads a column."""
    kind: Literal["mean", "median", "rate"] = Field(
        "mean", title="Kind of summary", json_schema_extra={"options": "summaries"}
    )
    column: NamesColumns = Field("", title="Of the column", validate_default=True)
    """Empty cells are left out. True counts as 1, and false as 0."""
    rate: RowsText = Field("", title="On which", validate_default=True)
    """Such as: correct is 1. A trial with an empty cell counts, and does not match."""
    where: RowsText = Field("", title="Only trials where")
    """Such as: correct is 1 and rt is at least 150."""
    first: RowsText = Field("", title="Contrast: trials where")
    """Such as: cue is threat."""
    second: RowsText = Field("", title="Minus trials where", validate_default=True)
    """Such as: cue is neutral or safe."""
    label: str = Field("", max_length=LONGEST_LABEL, title="Its name in the report")
    exclude_below: float | None = Field(None, title="Leave out people below")
    """They are left out of the whole task."""
    exclude_above: float | None = Field(None, title="Leave out people above")

    @field_validator(*KINDS_BY_KEY)
    @classmethod
    def _is_given(cls, text: str, given: ValidationInfo) -> str:
        if not text and given.data.get("kind") in KINDS_BY_KEY[str(given.field_name)]:
            raise ValueError("This is needed")
        return text

    @field_validator("second")
    @classmethod
    def _has_both_sides(cls, text: str, given: ValidationInfo) -> str:
        if bool(text) != bool(given.data.get("first", text)):
            raise ValueError("A contrast needs both sets of trials")
        return text


def as_form(values: Json) -> Json:
    """`values` are those of a file without a mistake."""
    whole = {"title": values.get("title", ""), "rows": rows_text(values["rows"])}
    return whole | {"summaries": [_as_entry(*named) for named in values["summaries"].items()]}


def _as_entry(name: str, summary: Json) -> Json:
    kind = next(kind for kind in KINDS if kind in summary)
    chosen: Json = {key: summary[key] for key in ("rate", "where") if key in summary}
    chosen |= dict(zip(("first", "second"), summary.get("contrast", ()), strict=False))
    entry = {"name": name, "kind": kind} | ({} if kind == "rate" else {"column": summary[kind]})
    entry |= {key: rows_text(rows) for key, rows in chosen.items()}
    return entry | {key: summary[key] for key in AS_IN_THE_FILE if key in summary}


def as_file(form: Json, old: Json) -> Json:
    """Of a form without a mistake. What was not edited stays as the `old` file has it."""
    was = as_form(old) if old else {"summaries": []}
    values = {"title": form["title"]} if form.get("title") else {}
    values["rows"] = old["rows"] if form["rows"] == was.get("rows") else rows_in(form["rows"])
    return values | {
        "summaries": {
            entry["name"]: old["summaries"][entry["name"]] if entry in was["summaries"] else as_summary(entry)
            for entry in form["summaries"]
        }
    }


def as_summary(entry: Json) -> Json:
    kind = entry.get("kind", "mean")
    summary = {kind: rows_in(entry["rate"]) if kind == "rate" else entry["column"]}
    if entry.get("where", EVERY_ROW) != EVERY_ROW:
        summary["where"] = rows_in(entry["where"])
    if "first" in entry:
        summary["contrast"] = [rows_in(entry["first"]), rows_in(entry["second"])]
    return summary | {key: entry[key] for key in AS_IN_THE_FILE if key in entry}


def saved_columns(task: str) -> list[Column]:
    """As exported, of the latest person who finished the task. Nothing that they typed is shown."""
    played = select(*BRIEF_COLUMNS).where(Run.kind != "simulated", Run.step_index > 0)
    for run in db.session.execute(played.order_by(Run.id.desc()).limit(RUNS_SEARCHED)).all():
        for index, plan in enumerate(plans_of(run)[: run.step_index]):
            if plan.settings.get("task") == task and isinstance(step := step_of(run, index), OwnTask):
                entries = entries_of(db.session.connection(), run, index).get(index, [])
                (table := OwnTable(io.BytesIO(), free_text=False)).add(("", "", ""), step, entries)
                return [column for column in table.columns() if column not in OF_NO_USE]
    return []
