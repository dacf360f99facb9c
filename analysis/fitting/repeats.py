"""Trials that a table has more than once: sent twice, or played again after a restart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from app.tabular.header import listed
from app.tabular.table import RepeatedRows

CHOICES = ("first", "last", "longest")


@dataclass(frozen=True)
class Repeats:
    """Each array holds places in the table that was refused."""

    identical: np.ndarray  # copies, which can go without asking
    superseded: np.ndarray  # what the choice leaves out
    restarted: list[str]  # people for whom that is a whole attempt
    differing: list[str]  # the columns in which two versions of a trial differ


def find_repeats(error: RepeatedRows, choice: str) -> Repeats:
    table, keys = error.table, error.keys
    concerned = keys.participant.isin(keys.participant.iloc[error.found]).to_numpy()
    # R and pandas number the rows in a column with no name.
    cells = table.frame.loc[concerned, [name for name, header in table.headers.items() if header]]
    rows = pd.DataFrame(
        {
            "person": keys.participant[concerned],
            "trial": keys[concerned].groupby(list(keys), sort=False).ngroup(),
            "content": cells.groupby(list(cells), sort=False).ngroup(),
            "file": table.files[concerned],
        }
    )
    rows["attempt"] = _attempts(rows)
    rows["length"] = rows.groupby("attempt").trial.transform("nunique")
    varied = rows[rows.groupby("trial").content.transform("nunique") > 1]
    differing = cells.loc[varied.index].groupby(varied.trial).nunique().max() > 1

    dropped, restarted = set(), []
    for person, own in rows[rows.person.isin(varied.person)].groupby("person", sort=False):
        if attempts := _abandoned(own, set(varied.trial[varied.person == person]), choice):
            dropped |= attempts
            restarted.append(str(person))
    kept = rows[~rows.attempt.isin(dropped)]
    # A copy goes from the shorter file, so that the longer stays whole.
    favoured = (kept[::-1] if choice == "last" else kept).sort_values(
        "length", ascending=False, kind="stable"
    )
    copies = favoured.duplicated(["trial", "content"])
    kept = kept[~copies.sort_index()]
    kept = kept[~kept.duplicated("trial", keep="last" if choice == "last" else "first")]
    identical = copies.index[copies].sort_values()
    superseded = rows.index.difference(kept.index).difference(identical)
    names = [table.headers[name] for name in differing.index[differing]]
    return Repeats(identical.to_numpy(), superseded.to_numpy(), restarted, names)


def _attempts(rows: pd.DataFrame) -> pd.Series:
    """One begins with each of a person's files, and wherever their first trial comes again."""
    by_file = rows.groupby(["person", "file"], sort=False)
    begins = (rows.trial == by_file.trial.transform("first")) & (rows.trial != by_file.trial.shift())
    number = begins.groupby(by_file.ngroup()).cumsum()
    return number.groupby([by_file.ngroup(), number], sort=False).ngroup()


def _abandoned(own: pd.DataFrame, varied: set[int], choice: str) -> set[int]:
    """Trials of two attempts are never joined: what was learnt in one would seem to come from the other."""
    attempts = [(number, set(rows.trial), rows.file.iloc[0]) for number, rows in own.groupby("attempt")]
    if choice == "longest":
        attempts.sort(key=lambda attempt: -len(attempt[1]))
    seen: set[int] = set()
    files, dropped = set(), set()
    for number, trials, file in reversed(attempts) if choice == "last" else attempts:
        shared = trials & seen
        # Within a file, one shared trial is only the first one arriving late.
        if shared & varied and (len(shared) > 1 or file not in files):
            dropped.add(number)
        else:
            seen |= trials
            files.add(file)
    return dropped


def examples(error: RepeatedRows, places: np.ndarray) -> str:
    """Such as “k1 trial 5, k2 trial 5”."""
    named = [
        " ".join(
            f"{name} {value}".removeprefix("participant ").removesuffix(".0") for name, value in row.items()
        )
        for row in error.keys.iloc[places[:3]].to_dict("records")
    ]
    return listed(named, width=120) + ", …" * (len(places) > 3)
