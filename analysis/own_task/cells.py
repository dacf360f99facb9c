"""A table's cells and the values that a researcher writes, in one form, so that TRUE, 1 and 1.0 are equal."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from app.tabular import Table
from app.tabular.table import TRUTH

Cell = float | str  # a number, NaN if empty, or text in lower case
NUMBER = r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?"
WORDS = {word: number for word, number in TRUTH.items() if len(word) > 1}  # A letter may be a key.


def cell(value: object) -> Cell:
    text = str(value).strip().casefold()
    if re.fullmatch(NUMBER, text):
        return float(text.replace(",", ".").replace("−", "-"))
    return WORDS.get(text, text or np.nan)


def cells(table: Table, column: str, named: Collection[Cell]) -> pd.Series:
    """A word such as “none” is an empty cell unless the researcher has `named` it."""
    text = pd.Series(table.text(column, missing=True), dtype=object)
    table = replace(table, frame=table.frame.assign(**{column: text}))
    numeric = table.matches(column, NUMBER)
    found = pd.Series(np.nan, text.index, object)
    found[numeric] = table.subset(numeric).numbers(column)
    found[~numeric] = text[~numeric].map({word: cell(word) for word in text[~numeric].unique()})
    return found.mask(table.blank(column) & ~found.isin(named)).infer_objects()


def numbers(values: pd.Series) -> np.ndarray:
    """NaN where there is text."""
    return pd.to_numeric(values, errors="coerce").to_numpy(float)
