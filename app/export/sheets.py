"""One CSV file of the dataset, written as its rows arrive."""

import csv
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

from app.steps import Column
from app.study.columns import PARTICIPANT, STEP
from app.tabular.safe_csv import CsvFile, cell

NUMBER_TYPES = {int, float, type(None)}


class Sheet:
    def __init__(self, file: CsvFile, columns: Sequence[Column], free_text: bool) -> None:
        self._file = file
        self._writer = csv.writer(file)
        self._kept = [index for index, column in enumerate(columns) if free_text or not column.free_text]
        self.columns = [PARTICIPANT, STEP, *(columns[index] for index in self._kept)]
        self._writer.writerow(column.name for column in self.columns)

    def add(self, participant: str, step: str, rows: Sequence[Sequence[Any]]) -> None:
        columns = list(zip(*rows, strict=True))
        kept = [columns[index] for index in self._kept]
        safe = [values if set(map(type, values)) <= NUMBER_TYPES else map(cell, values) for values in kept]
        self._writer.writerows(zip(repeat(participant, len(rows)), repeat(step), *safe))

    def add_samples(
        self, participant: str, step: str, trials: Iterable[tuple[str, int, Iterable[str]]]
    ) -> None:
        for _, trial, lines in trials:
            start = f"{participant},{step},{trial},"
            self._file.write(start + start.join(lines))
