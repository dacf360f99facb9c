"""Rows that a spreadsheet or a program adds among people's rows: totals, and the column names again."""

import re

import numpy as np

from app.errors import WaryError
from app.tabular.table import Table

WORDS = (
    "totals?|sums?|means?|averages?|avg|median|summary|gesamt|summe|mittelwert|moyenne|somme|promedio|totaal"
    "|gemiddelde"
)
TOTAL = rf"(grand |sub|overall )?({WORDS})([ _]\D*|:.*)?|.* (total|mean|average)"
UNDER_A_TOTAL = (
    r"sd|s\.d\.|std|stdev|standard deviation|se|sem|n|count|min|max"  # elsewhere, someone's initials
)


def without_totals(table: Table) -> Table:
    labels = [column for column in ("participant", "trial") if column in table]
    if not labels:
        return table
    if heading := table.headers[labels[-1]]:
        table = table.without(
            table.matches(labels[-1], re.escape(heading)), "rows that repeat the column names"
        )

    total = np.any([table.matches(name, TOTAL) for name in labels], axis=0)
    if (nameless := table.matches(labels[0], "")).any():
        rows = table.subset(nameless)
        written = [name for name in rows.columns if name not in rows.repeated]
        total[nameless] |= np.any([rows.matches(name, TOTAL) for name in written], axis=0)
    if total.any():
        for place in np.flatnonzero(table.matches(labels[0], UNDER_A_TOTAL)):
            total[place] |= place > 0 and total[place - 1] and table.files[place] == table.files[place - 1]
    return table.without(total, "rows of totals")


def peoples_rows(table: Table) -> Table:
    """Of a table that should have a row for each person, without totals and rows that were saved twice."""
    table = without_totals(table).without_empty(["visit"])
    if "participant" in table and table.frame.participant.duplicated().any():
        named = table.frame[
            [name for name, header in table.headers.items() if header or name == "participant"]
        ]
        table = table.without(named.duplicated(), "rows that are identical copies of others")
    if not len(table):
        raise WaryError(" ".join([f"{table.source} has no rows of people.", *table.notes]))
    return table
