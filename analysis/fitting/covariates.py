"""Numbers and groups, from an export or the researcher's table, to fit inside a model."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from analysis.fitting.export import Export
from analysis.fitting.groups import as_groups
from analysis.fitting.people import join_people, read_people, to_frame
from analysis.fitting.trials import Trials, groups_of, without
from analysis.fitting.visit_names import sources
from app.errors import WaryError
from app.tabular import column_key
from app.tabular.header import listed


def load_covariates(
    visits: Mapping[str, Trials],
    source: Path,
    people: Path | None,
    covariates: Sequence[str],
    groups: Sequence[str],
    columns: Mapping[str, str],
) -> dict[str, tuple[Trials, pd.DataFrame]]:
    """For each visit, the trials of those who have all these covariates and groups, and their values."""
    names = list(dict.fromkeys(map(column_key, [*covariates, *groups])))
    export, known, notes = Export.holding(source), [], list[str]()
    order = export.visits if export else list(dict.fromkeys(trials.visit for trials in visits.values()))
    everyone = pd.concat([trials.frame.participant for trials in visits.values()]).unique()
    table = groups_of(visits).reindex(pd.Index(everyone, name="participant"))
    if export:
        known = export.participants.columns
        table = to_frame(export.participants, {*names} - {*table}, order).join(table)
    if people:
        own = read_people(people, columns)
        table, known = join_people(table, own, names, notes, order), [*known, *own.columns]
    found = {}
    for visit, trials in visits.items():
        here = table.rename(columns={at: name for name, at in sources(table, trials.visit, order).items()})
        if absent := [name for name in names if name not in here]:
            others = f"The columns are: {listed(known, 12)}." if known else "Give a table with --people FILE."
            raise WaryError(f"There is no column “{absent[0]}” to describe people by. {others}")
        trials.notes.extend(notes)
        found[visit] = complete_cases(trials, as_groups(here[names], list(map(column_key, groups))))
    return found


def grouping(visits: Mapping[str, Trials], covariates: pd.DataFrame | None) -> pd.DataFrame:
    """The categories among the covariates, or else the groups that came with the trials."""
    chosen = pd.DataFrame() if covariates is None else covariates.select_dtypes(exclude="number")
    return chosen.astype("category") if chosen.size else groups_of(visits)


def complete_cases(trials: Trials, table: pd.DataFrame) -> tuple[Trials, pd.DataFrame]:
    table = table.reindex(trials.frame.participant.unique())
    lacking = {person: f"no {name}" for name in table for person in table.index[table[name].isna()]}
    return without(trials, lacking), table.drop(index=list(lacking))
