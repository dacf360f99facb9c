"""From a task's table to its trials: the rows that the model reads, and those that are summarised."""

import difflib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.own_task.arrays import answered, codes_of, teaching
from analysis.own_task.cells import cells, numbers
from analysis.own_task.declarations import Task
from analysis.own_task.definition import Definition
from analysis.own_task.selection import cells_in, holds
from analysis.own_task.summaries import sides
from app.errors import WaryError
from app.settings.mistakes import suggestion
from app.tabular import Table, column_key
from app.tabular.formats import counted
from app.tabular.header import listed
from app.tasks.own.selection import LIMITS, Selection, shown

MODELLED, SUMMARISED = "is modelled", "is summarised"  # No column of a table has a space in its name.
PARTS = ("component", "block")  # within which trials may be numbered
ALIKE = 0.8


class NoSuchRows(WaryError):
    """Nothing in these rows is a trial."""


def read_trials(definition: Definition, table: Table) -> pd.DataFrame:
    table = _counted(_with_needed_columns(definition, table))
    if not len(table):
        return pd.DataFrame({"participant": []})
    parts = {
        MODELLED: (definition.task, definition.model_file),
        SUMMARISED: (definition.declared, definition.summary_file),
    }
    chosen = {
        flag: _chosen(definition, table, part.rows, file.name)
        if part and file
        else np.zeros(len(table), bool)
        for flag, (part, file) in parts.items()
    }
    either = chosen[MODELLED] | chosen[SUMMARISED]
    table = table.subset(either)
    rows = _cells(definition, table, list(definition.columns))
    rows = rows.assign(participant=table.text("participant"), **{k: v[either] for k, v in chosen.items()})
    if definition.task:
        _check_model_columns(definition.task, table.subset(rows[MODELLED]), rows[rows[MODELLED]])
    _check_summaries(definition, table.subset(rows[SUMMARISED]), rows[rows[SUMMARISED]])
    return rows.iloc[_order(table)].reset_index(drop=True)


def _with_needed_columns(definition: Definition, table: Table) -> Table:
    """A model may read a column that Wary knows by another name, as it knows trial_number as trial."""
    renamed = {column_key(heading): name for name, heading in table.headers.items()}
    for name, file in definition.columns.items():
        if name not in table and name in renamed:
            frame = table.frame.assign(**{name: table.frame[renamed[name]]})
            table = replace(table, frame=frame, headers={**table.headers, name: table.headers[renamed[name]]})
        elif name not in table:
            raise WaryError(
                f"{file} names the column “{name}”, which {table.source} does not have. "
                f"{suggestion(name, table.columns)}"
            )
    return table


def _counted(table: Table) -> Table:
    if "counted" not in table or "attempt" not in table:
        return table
    kept, people = table.flags("counted") == 1, table.text("participant")
    if again := sorted(set(people[kept]) & set(people[~kept])):
        table.notes.append(
            f"Only the counted attempt is used of {counted(len(again))} who began the task more than "
            f"once, and may have learnt from the others: {listed(again, 8)}."
        )
    return table.subset(kept)


def _cells(definition: Definition, table: Table, columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: cells(table, name, definition.named(name)) for name in columns}, table.frame.index
    )


def _chosen(definition: Definition, table: Table, selection: Selection, file: str) -> np.ndarray:
    rows = _cells(definition, table, selection.columns)
    if not (chosen := holds(selection, rows)).any():
        has = (f"{name} has {_values(rows[name])}." for name in rows)
        raise NoSuchRows(
            f"{file} takes as trials the rows where {selection}, and there are none. {' '.join(has)}"
        )
    _check_spelling(definition, selection, rows, file, table.notes)
    return chosen


def _values(column: pd.Series) -> str:
    return listed([shown(value) for value in column.dropna().unique()], 12) or "only empty cells"


def _check_spelling(
    definition: Definition, selection: Selection, rows: pd.DataFrame, file: str, notes: list[str]
) -> None:
    """A word that never occurs may be a rare one. If it is nearly one that does, it is a slip."""
    for condition in selection.conditions:
        found = set(rows[condition.column].dropna().unique())
        words = [one for one in found - set(definition.named(condition.column)) if isinstance(one, str)]
        sought = [one for one in cells_in(condition) if isinstance(one, str)]
        for word in (one for one in sought if found and one not in found):
            problem = f"{file} looks for “{word}” in {condition.column}, which never has it"
            if close := difflib.get_close_matches(word, words + sorted(map(str, found)), 1, ALIKE):
                raise WaryError(f"{problem}. Did you mean {close[0]}?")
            if (note := f"{problem}. It has {_values(rows[condition.column])}.") not in notes:
                notes.append(note)


def _check_model_columns(task: Task, table: Table, rows: pd.DataFrame) -> None:
    codes = codes_of(task, rows)
    for name, column in task.columns.items():
        unread = np.isnan(codes[name]) & (rows[name].notna() | (name in task.given))
        table.refuse(unread, name, f"but the model expects {column.expected}. Are these rows all trials?")
        if column.named and not rows[name].isin(column.named).any() and rows[name].notna().any():
            raise WaryError(
                f"The model looks for “{shown(column.named[0])}” in {name}, which has {_values(rows[name])}."
            )
    for name in task.per:
        table.refuse(rows[name].isna(), name, "but the model keeps a memory for each of its values.")
    table.notes.extend(_never_given(task, codes, rows.participant))
    if gaps := (~teaching(task, codes)).sum():
        table.notes.append(
            f"The model learns nothing from {gaps:,} of the {len(rows):,} trials, which lack a choice "
            "or feedback."
        )


def _never_given(task: Task, codes: dict[str, np.ndarray], people: pd.Series) -> Iterator[str]:
    """Someone who gave no response of any kind is excluded instead."""
    fitted = set(people[answered(task, codes)])
    for name in task.responses:
        lacking = fitted - set(people[np.isfinite(codes[name])])
        if lacking and lacking == fitted:
            yield (
                f"The model predicts {name}, which is empty on every trial. A parameter that rests on it "
                "alone is not measured: its values are the prior's. Does the task save it on other rows?"
            )
        elif lacking:
            yield (
                f"{name} is empty on every trial of {counted(len(lacking))}, who get the group's values for "
                f"a parameter that rests on it alone: {listed(sorted(lacking), 8)}."
            )


def _check_summaries(definition: Definition, table: Table, rows: pd.DataFrame) -> None:
    file = definition.summary_file.name if definition.summary_file else ""
    for name, summary in definition.summaries.items():
        _check_spelling(definition, Selection(tuple(summary.conditions)), rows, file, table.notes)
        limited = [one.column for one in summary.conditions if one.test in LIMITS]
        unlimited = Selection(tuple(one for one in summary.where.conditions if one.test not in LIMITS))
        for column in filter(None, [summary.averaged, *limited]):
            text = holds(unlimited, rows) & rows[column].notna() & np.isnan(numbers(rows[column]))
            table.refuse(text, column, f"but the summary {name} needs a number there.")
        if any(side.empty for side in sides(summary, rows)):
            table.notes.append(f"No trial counts toward the summary {name}, so nobody has it.")


def _order(table: Table) -> np.ndarray:
    """By person, and then by trial number if there is one."""
    keys: dict[str, np.ndarray] = {"participant": table.text("participant")}
    if "trial" in table:
        numbered = keys | {"trial": table.numbers("trial")}
        if pd.DataFrame(numbered).duplicated().any():
            keys |= {name: table.text(name, missing=True) for name in PARTS if name in table}
        keys |= numbered
        table.unique(keys)
    frame = pd.DataFrame(keys)
    for name in frame.columns.intersection(PARTS):
        place = numbers(frame[name])
        first_met = frame.groupby(["participant", name], sort=False).ngroup()
        frame[name] = first_met if np.isnan(place).any() else place
    return (
        frame.assign(participant=pd.factorize(frame.participant)[0])
        .sort_values(list(keys), kind="stable")
        .index.to_numpy()
    )
