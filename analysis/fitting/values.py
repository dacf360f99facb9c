"""A column that describes people, as numbers or as categories."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd

from app.tabular import Table
from app.tabular.header import listed

UNIT = r"\s?[£$€¥%]\s?"
NUMBER = rf"[-+−]?({UNIT})?[-+−]?[.,]?\d[\d.,]*(\s\d{{3}}[\d.,]*)*([eE][-+]?\d+)?({UNIT})?"
MISSING_CODE = r"[-−]9+|[-−]?(99+8?|88+|77+)"
ANSWERS = "none|null"  # missing among numbers, but an answer among words


def typed(table: Table, name: str) -> np.ndarray | pd.Categorical:
    """Numbers or categories. A stray word among numbers is refused: it would make each a category."""
    text, blank = _text(table, name), table.blank(name)
    if (labels := table.labels.get(name)) and text[~blank].isin(labels).all():
        table.notes.append(
            f"{table.source}: {name} is nominal, so it is read as categories, by their labels."
        )
        return pd.Categorical(text.map(labels))
    numeric = text[~blank].str.fullmatch(NUMBER)
    # An export's options may be "None", "1" and "2". If R has saved it again, its empty cells say NA.
    if table.verbatim and (numeric | (text[~blank] == "NA")).all() and not text.str.contains(UNIT).any():
        return table.numbers(name, missing=True)
    return _own_numbers(table, name) if _holds_numbers(table, name) else pd.Categorical(words(table, name))


def words(table: Table, name: str) -> pd.Series:
    """The column as text, with NaN where there is no answer."""
    answers = _nones(table, name) & (not _holds_numbers(table, name))
    written = _text(table, name).mask(table.blank(name) & ~answers)
    found = one_spelling(written)
    spellings = found.groupby(written, sort=False).first()
    if pairs := [f"“{one}” as “{other}”" for one, other in spellings.items() if one != other]:
        table.notes.append(f"{table.source}: in {name}, Wary reads {listed(pairs, 5, 90)}.")
    return found


def one_spelling(text: pd.Series) -> pd.Series:
    """“Male”, “male” and “Male.” are one category, under the spelling that comes first."""
    first: dict[str, str] = {}
    return text.map(
        {
            one: first.setdefault(unicodedata.normalize("NFKC", one).casefold().rstrip("."), one)
            for one in text.dropna().unique()
        }
    )


def _text(table: Table, name: str) -> pd.Series:
    return pd.Series(table.text(name, missing=True), dtype=object)


def _nones(table: Table, name: str) -> np.ndarray:
    return table.matches(name, ANSWERS)


def _holds_numbers(table: Table, name: str) -> bool:
    """Whether most cells of a researcher's own column are numbers."""
    numeric = table.matches(name, NUMBER)[~table.blank(name)]
    return not table.verbatim and (numeric.mean() >= 0.5 if len(numeric) else not _nones(table, name).any())


def _own_numbers(table: Table, name: str) -> np.ndarray:
    text, hint = _text(table, name), "Leave a missing value empty."
    if len({unit.strip() for unit in re.findall(UNIT, " ".join(text))}) == 1:
        table = replace(table, frame=table.frame.assign(**{name: text.str.replace(UNIT, "", regex=True)}))
    numbers = table.numbers(name, missing=True, hint=hint)
    coded = text.str.fullmatch(MISSING_CODE).to_numpy(bool)
    if len(others := numbers[~coded & np.isfinite(numbers)]):
        beyond = np.maximum(others.min() - numbers, numbers - others.max()) > np.ptp(others)
        why = f"which looks like a code for no answer. {hint} If it is a real value, add “.0” to it."
        table.refuse(coded & (beyond | (numbers < 0) & (others.min() >= 0)), name, why)
    if nones := int(_nones(table, name).sum()):
        table.notes.append(
            f"{table.source}: “None” among the numbers of {name} is read as missing ({nones:,})."
        )
    return numbers
