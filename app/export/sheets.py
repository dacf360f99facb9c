"""One CSV file of the dataset, written as its rows arrive."""

import csv
import io
from collections.abc import Sequence
from itertools import chain
from typing import Any, TextIO

from app.steps import Column
from app.study.columns import PARTICIPANT, STEP
from app.writing import cell

NUMBER_TYPES = {int, float, type(None)}


class Sheet:
    def __init__(self, file: TextIO, columns: Sequence[Column], free_text: bool) -> None:
        self._file = file
        self._writer = csv.writer(file, lineterminator="\n")
        self._kept = [index for index, column in enumerate(columns) if free_text or not column.free_text]
        self._whole = len(self._kept) == len(columns)
        self.columns = [PARTICIPANT, STEP, *(columns[index] for index in self._kept)]
        self._writer.writerow(column.name for column in self.columns)

    def add(self, participant: str, step: str, rows: Sequence[Sequence[Any]]) -> None:
        if not self._whole:
            rows = [[row[index] for index in self._kept] for row in rows]
        if set(map(type, chain.from_iterable(rows))) <= NUMBER_TYPES:
            # Traces run to millions of rows, and numbers need no escaping.
            body = io.StringIO()
            csv.writer(body, lineterminator="\n").writerows(rows)
            prefix = f"{participant},{step},"
            self._file.write(prefix + prefix.join(body.getvalue().splitlines(keepends=True)))
        else:
            self._writer.writerows((participant, step, *map(cell, row)) for row in rows)
