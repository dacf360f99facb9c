"""The rows of a table from elsewhere that are trials, without the other screens, practice and totals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.family import Family
from app.tabular import Table
from app.tabular.order import loop_counters
from app.tabular.table import TRUTH
from app.tabular.totals import without_totals

OF_ANY_TASK = ("participant", "visit", "block", "trial")
PHASES = ("block", "phase", "trial_type")
YES = "|".join([r"1([.,]0+)?", *(word for word, truth in TRUTH.items() if truth)])
LONGEST_FOOTER = 10


def marks_of(family: Family) -> Sequence[Sequence[str]]:
    """For each layout of the task's files, the columns that tell it from other tasks'."""
    return family.marks or [[name for name in family.columns if name not in OF_ANY_TASK]]


def trial_rows(table: Table, family: Family) -> Table:
    table = without_totals(table)
    if "trial" in table and not (numbered := table.matches("trial", r"[-+−]?[\d.,]*\d.*")).all():
        table = table.without(_footers(table, numbered), "rows without a trial number under a file's trials")
    extra = _practice(table)
    marks = next((one for one in marks_of(family) if all(name in table for name in one)), ())
    if marks and (unnumbered := table.blank("trial") if "trial" in table else np.True_).any():
        extra |= unnumbered & np.all([table.blank(name) for name in marks], axis=0)
    if extra.any():
        table = replace(table, bystanders=table.bystanders | table.subset(extra).people())
        table = table.without(extra, "rows of practice and instructions")
    return table.without_empty(("visit", "block", "trial"))


def _footers(table: Table, numbered: np.ndarray) -> np.ndarray:
    """The few rows after a file's last trial. A row of somebody who has no trials is no footer."""
    place = pd.Series(np.arange(len(table)))
    last = place.where(numbered).groupby(table.files).transform("max")
    under = place > last
    few = under.groupby(table.files).transform("sum") <= LONGEST_FOOTER
    people = pd.Series(table.text("participant", missing=True))
    somebody = people.str.fullmatch(r"\S+") & ~people.isin(people[numbered]) & table.blank("trial")
    return (under & few & ~somebody).to_numpy(bool)


def _practice(table: Table) -> np.ndarray:
    names = set(table.columns) - table.repeated
    found = [~table.blank(loop) for loop in loop_counters(table) if "prac" in loop and loop in names]
    found += [table.matches(name, "practi[cs]e.*") for name in names.intersection(PHASES)]
    found += [table.matches(name, YES) for name in names & {"practice", "is_practice"}]
    return np.any([np.zeros(len(table), dtype=bool), *found], axis=0)
