"""Numbers and groups, from an export or the researcher's table, to fit inside a model."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.fitting.export import Export
from analysis.fitting.people import join_people, read_people, to_frame
from analysis.fitting.trials import Trials, without
from app.errors import WaryError
from app.tabular import column_key
from app.tabular.header import listed

MOST_GROUPS = 20


def load_covariates(
    trials: Trials, source: Path, people: Path | None, covariates: Sequence[str], groups: Sequence[str]
) -> tuple[Trials, pd.DataFrame]:
    """The trials of those who have every one of these columns, and the columns."""
    names = list(dict.fromkeys(map(column_key, [*covariates, *groups])))
    export, known = Export.holding(source), []
    table = pd.DataFrame(index=pd.Index(trials.frame.participant.unique(), name="participant"))
    if export:
        table, known = to_frame(export.participants, names), export.participants.columns
    if people:
        own = read_people(people, {})
        table, known = join_people(table, own, names, trials.notes), [*known, *own.columns]
    if absent := [name for name in names if name not in table]:
        others = f"The columns are: {listed(known, 12)}." if known else "Give a table with --people FILE."
        raise WaryError(f"There is no column “{absent[0]}” to describe people by. {others}")
    return complete_cases(trials, as_groups(table[names], list(map(column_key, groups))))


def as_groups(table: pd.DataFrame, groups: Sequence[str]) -> pd.DataFrame:
    """Groups that are coded 1, 2, 3 are no quantity."""
    table = table.copy()
    for name in groups:
        if (count := table[name].nunique()) > MOST_GROUPS:
            raise WaryError(f"{name} has {count:,} different values, and a group has at most {MOST_GROUPS}.")
        if pd.api.types.is_numeric_dtype(table[name]):
            table[name] = table[name].astype("category").cat.rename_categories("{:g}".format)
    return table


def complete_cases(trials: Trials, table: pd.DataFrame) -> tuple[Trials, pd.DataFrame]:
    table = table.reindex(trials.frame.participant.unique())
    lacking = {person: f"no {name}" for name in table for person in table.index[table[name].isna()]}
    return without(trials, lacking), table.drop(index=list(lacking))
