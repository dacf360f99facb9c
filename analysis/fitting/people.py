"""The table of people: the export's columns, and the researcher's own."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.fitting.values import typed
from analysis.fitting.visit_names import at, origin
from app.errors import WaryError
from app.tabular import Table, read_table
from app.tabular.header import PERSON_COLUMNS, listed
from app.tabular.totals import peoples_rows

OWN_PREFIX = "people_"


def to_frame(table: Table, wanted: Collection[str], visits: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each person. Only the wanted columns are read, so a mess in any other does no harm.

    What differs between anyone's rows becomes a column for each visit: `<name>_at_<visit>`.
    """
    people = pd.Index(table.text("participant"), name="participant")
    repeated = people.has_duplicates and "visit" in table
    keys = {"participant": people} | ({"visit": table.text("visit")} if repeated else {})
    table.unique(keys, hint="The table needs one row a person, or a visit column and one row a visit.")
    names = {*wanted, *(origin(name, visits)[0] for name in wanted)} - set(keys)
    rows = pd.DataFrame({name: typed(table, name) for name in table.columns if name in names}, index=people)
    if not repeated:
        return rows
    if not np.isin(keys["visit"], visits).any():
        raise WaryError(
            f"{table.source} has the visits {listed(list(pd.unique(keys['visit'])), 5)}, but the data have "
            f"{listed(visits)}. Name them alike."
        )
    by_person, columns = rows.groupby(level=0, sort=False), {}
    for name, values in rows.items():
        if by_person[name].nunique().max() <= 1 and np.isin(keys["visit"], visits).all():
            columns[name] = by_person[name].first()
            continue
        for visit in visits:
            if (here := values[keys["visit"] == visit]).notna().any():
                columns[at(str(name), visit) if len(visits) > 1 else name] = here
    return pd.DataFrame(columns, index=people.unique())


def split_columns(columns: Mapping[str, str], people: Path | None) -> tuple[dict[str, str], dict[str, str]]:
    """Those of --columns that the trials must have, and those that the table of people has."""
    own = read_table(people, optional=list(columns.values())) if people and columns else ()
    found = {ours: theirs for ours, theirs in columns.items() if theirs in own}
    return {ours: theirs for ours, theirs in columns.items() if ours not in found}, found


def read_people(path: Path, columns: Mapping[str, str]) -> Table:
    return peoples_rows(read_table(path, ["participant"], columns, aliases={"participant": PERSON_COLUMNS}))


def join_people(
    people: pd.DataFrame, table: Table, wanted: Collection[str], notes: list[str], visits: Sequence[str]
) -> pd.DataFrame:
    """The export's columns stand. One of the researcher's with the same name is `people_<name>`."""
    own = to_frame(table, {*wanted, *(name.removeprefix(OWN_PREFIX) for name in wanted)}, visits)
    matched = own.index.isin(people.index)
    if not matched.any():
        raise WaryError(
            f"No participant in {table.source} is in the data. It has {listed(list(own.index), 3)}; the "
            f"data have {listed(list(people.index), 3)}. Replace recruiters' IDs by the pseudonyms in the "
            "study's ID key (`wary id-key`)."
        )
    notes += table.notes
    notes.append(f"{table.source} has rows for {matched.sum():,} of the {len(people):,} people in the data.")
    if "visit" in table and len(own) < len(table) and (others := set(table.text("visit")) - set(visits)):
        notes.append(
            f"{table.source}: the data have no visit {listed(sorted(others), 5)}, so its rows are unused."
        )
    if not matched.all():
        notes.append(f"{table.source}: nobody in the data matches {listed(list(own.index[~matched]), 5)}.")
    known = {origin(name, visits)[0] for name in people.columns[people.notna().any()]}
    taken = [name for name in own if origin(name, visits)[0] in known]
    if taken:
        notes.append(
            f"Both the data and {table.source} have {listed(taken)}. The data's values are used; "
            f"for the others, write {OWN_PREFIX}{taken[0]}."
        )
    own = own.rename(columns={name: OWN_PREFIX + name for name in taken})
    return people.drop(columns=own.columns, errors="ignore").join(own)
