"""The table of people: the export's columns, and the researcher's own."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.fitting.trials import ID_COLUMNS
from app.errors import WaryError
from app.tabular import Table, read_table
from app.tabular.header import listed

OWN_PREFIX = "people_"


def typed(table: Table, name: str) -> np.ndarray | pd.Categorical:
    """Numbers or categories. A stray word among numbers is refused: it would make each a category."""
    text = pd.Series(table.text(name, missing=True), dtype=object).mask(table.blank(name))
    numeric = text.dropna().str.fullmatch(r"[-+−]?[\d.,]+([eE][-+]?\d+)?")
    if 2 * numeric.sum() >= len(numeric):
        return table.numbers(name, missing=True, hint="Leave a missing value empty.")
    # "Male" and "male" are one category, under the spelling that comes first.
    return pd.Categorical(text.groupby(text.str.casefold()).transform("first"))


def to_frame(table: Table, wanted: Collection[str]) -> pd.DataFrame:
    """Only the wanted columns are read, so a mess in any other does no harm."""
    people = table.text("participant")
    table.unique({"participant": people}, hint="The table needs one row a person.")
    columns = {name: typed(table, name) for name in table.columns if name in wanted and name != "participant"}
    return pd.DataFrame(columns, index=pd.Index(people, name="participant"))


def read_people(path: Path, columns: Mapping[str, str]) -> Table:
    return read_table(path, ["participant"], columns, aliases={"participant": ID_COLUMNS})


def join_people(
    people: pd.DataFrame, table: Table, wanted: Collection[str], notes: list[str]
) -> pd.DataFrame:
    """The export's columns stand. One of the researcher's with the same name is `people_<name>`."""
    own = to_frame(table, {*wanted, *(name.removeprefix(OWN_PREFIX) for name in wanted)})
    matched = own.index.isin(people.index)
    if not matched.any():
        raise WaryError(
            f"No participant in {table.source} is in the data. It has {listed(list(own.index), 3)}; the "
            f"data have {listed(list(people.index), 3)}. Replace recruiters' IDs by the pseudonyms in the "
            "study's ID key (`wary id-key`)."
        )
    notes += table.notes
    notes.append(f"{table.source} has rows for {matched.sum():,} of the {len(people):,} people in the data.")
    if not matched.all():
        notes.append(f"{table.source}: nobody in the data matches {listed(list(own.index[~matched]), 5)}.")
    taken = [name for name in own if name in people and people[name].notna().any()]
    if taken:
        notes.append(
            f"Both the export and {table.source} have {listed(taken)}. The export's values are used; "
            f"for the others, write {OWN_PREFIX}{taken[0]}."
        )
    own = own.rename(columns={name: OWN_PREFIX + name for name in taken})
    return people.drop(columns=own.columns, errors="ignore").join(own)
