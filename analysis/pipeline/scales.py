"""What an export's codebook says of its columns: their names in words, and the items behind each score."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.fitting.export import PARTICIPANTS, Export
from analysis.fitting.people import to_frame
from app.questionnaires.scoring import built_in_keys, keyed_items
from app.tabular import Table, read_table

STAND_IN_PREFIX = "standin_"
CODEBOOK = "codebook.csv"
ITEMS = re.compile(r"\. (?:Sum|Mean) of ([^;]+);")
REVERSED = " (reversed)"
LONGEST_LABEL = 60
FEWEST_PEOPLE = 10


@dataclass(frozen=True)
class Codebook:
    labels: Mapping[str, str]
    items: Mapping[str, pd.DataFrame]  # each score's keyed items, by participant


def read_codebook(export: Export) -> Codebook:
    path = export.folder / CODEBOOK
    if not path.exists():
        return Codebook({}, {})
    table = read_table(path, ["file", "column", "meaning", "coding"])
    labels, items = {}, {}
    for file, name, meaning, coding in zip(
        *(table.text(column, missing=True) for column in ("file", "column", "meaning", "coding")), strict=True
    ):
        if file.endswith(PARTICIPANTS):
            label = meaning.removesuffix(": total").partition(": mean of the items")[0]
            labels[name] = label if len(label) <= LONGEST_LABEL else name
            if (listed := ITEMS.search(coding)) and STAND_IN_PREFIX not in name:
                items[name] = _keyed(export.participants, name, listed[1].split(", "))
    return Codebook(labels, items)


def _keyed(people: Table, score: str, listed: list[str]) -> pd.DataFrame:
    names = [item.removesuffix(REVERSED) for item in listed]
    stem = names[0].partition("_")[0]
    # A questionnaire given a second time has a prefix on every column.
    prefix = score[: max(0, score.find(stem))]
    halves = {column for key in built_in_keys() if key.name in names for column in key.columns}
    raw = to_frame(people, {prefix + name for name in (*names, *halves)})
    raw = raw.select_dtypes("number").rename(columns=lambda name: name.removeprefix(prefix))
    # A reversed item differs from its key only by a constant, which changes no covariance.
    signed = raw.reindex(columns=names) * [-1 if item.endswith(REVERSED) else 1 for item in listed]
    built_in = keyed_items(raw).filter(names)
    return signed.assign(**{name: built_in[name] for name in built_in})


def cronbach_alpha(items: pd.DataFrame) -> float:
    """Among those who answered every item."""
    complete, count = items.dropna(), items.shape[1]
    if count < 2 or len(complete) < FEWEST_PEOPLE or not (total := complete.sum(axis=1).var()):
        return np.nan
    return float(count / (count - 1) * (1 - complete.var().sum() / total))
