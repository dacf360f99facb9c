"""One CSV file of the dataset, written as its rows arrive."""

import csv
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, TextIO

from app.steps import Column
from app.study.columns import PARTICIPANT, STEP
from app.tabular.safe_csv import cell

NUMBER_TYPES = {int, float, type(None)}
TEXT_TYPES = {str, type(None)}


def _escaped(column: Sequence[Any]) -> Iterable[Any]:
    types = set(map(type, column))
    if types <= NUMBER_TYPES:
        return column
    if types <= TEXT_TYPES:  # mostly a few labels, over and over
        return map({text: cell(text) for text in set(column)}.get, column)
    return map(cell, column)


class Sheet:
    def __init__(self, file: TextIO, columns: Sequence[Column], free_text: bool) -> None:
        self._file = file
        self._writer = csv.writer(file, lineterminator="\n")
        self._kept = [index for index, column in enumerate(columns) if free_text or not column.free_text]
        self.columns = [PARTICIPANT, STEP, *(columns[index] for index in self._kept)]
        self._writer.writerow(column.name for column in self.columns)

    def add(self, participant: str, step: str, rows: Sequence[Sequence[Any]]) -> None:
        columns = list(zip(*rows, strict=True))
        kept = [_escaped(columns[index]) for index in self._kept]
        self._writer.writerows(zip(repeat(participant, len(rows)), repeat(step), *kept))

    def add_samples(
        self, participant: str, step: str, trials: Iterable[tuple[str, int, Iterable[str]]]
    ) -> None:
        for _, trial, lines in trials:
            start = f"{participant},{step},{trial},"
            self._file.write(start + start.join(lines))
