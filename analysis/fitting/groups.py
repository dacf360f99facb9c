"""The groups and conditions that people are in."""

from collections.abc import Sequence

import pandas as pd

from analysis.fitting.values import one_spelling, words
from app.errors import WaryError
from app.tabular import Table

GROUP, CONDITION = "group", "condition"
MOST_GROUPS = 20
BASELINES = ("control", "controls", "healthy", "low", "placebo")  # Other groups are compared with such a one.


def memberships(table: Table, columns: Sequence[str]) -> pd.DataFrame:
    """Each person's name in those of these columns that describe people, as text even if a number."""
    found = {}
    for column in (column for column in columns if column in table and column not in table.repeated):
        names = words(table, column).set_axis(table.text("participant", missing=True))
        by_person = names[~table.blank(column)].groupby(level=0)
        if (by_person.nunique() == 1).all():
            # A program writes None until it knows the group, so that is a name only where there is no other.
            found[column] = by_person.first().combine_first(names.dropna().groupby(level=0).first())
    return pd.DataFrame(found)


def as_categories(visits: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Each person's last membership, in the columns that part anybody from anybody."""
    last = pd.concat(visits).groupby(level=0).last().filter([GROUP, CONDITION])
    found = {column: baseline_first(one_spelling(names)) for column, names in last.items()}
    return pd.DataFrame(
        {column: names for column, names in found.items() if 1 < names.nunique() <= MOST_GROUPS}
    )


def as_groups(table: pd.DataFrame, groups: Sequence[str]) -> pd.DataFrame:
    """With these columns as categories: groups that are coded 1, 2, 3 are no quantity."""
    for name in groups:
        if (count := table[name].nunique()) > MOST_GROUPS:
            raise WaryError(f"{name} has {count:,} different values, and a group has at most {MOST_GROUPS}.")
    return table.assign(**{name: baseline_first(table[name]) for name in groups})


def baseline_first(names: pd.Series) -> pd.Series:
    """Ordered categories, so that regressions, fits and changes all compare with the same group."""
    if pd.api.types.is_numeric_dtype(names):
        return names.astype("category").cat.rename_categories("{:.15g}".format).cat.as_ordered()
    levels = sorted(set(names.dropna()), key=lambda name: (name.lower() not in BASELINES, name))
    return names.astype(object).astype(pd.CategoricalDtype(levels, ordered=True))
