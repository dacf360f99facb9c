"""CSV that a spreadsheet can open safely."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
BUFFER_BYTES = 2**18


class CsvFile(io.TextIOWrapper):
    """For a writer that ends rows with CR LF, and so quotes either in a cell. Here they end with LF."""

    def __init__(self, path: Path) -> None:
        super().__init__(path.open("wb", BUFFER_BYTES), encoding="utf-8", newline="")

    def write(self, text: str) -> int:
        return super().write(text[:-2] + "\n" if text.endswith("\r\n") else text)


def as_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return int(value) if isinstance(value, bool) else value


def write_rows(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    with CsvFile(path) as file:
        csv.writer(file).writerows(map(cell, row) for row in rows)


def write_frame(path: Path, frame: "pd.DataFrame") -> None:
    safe = frame.copy(deep=False)
    for name in frame.select_dtypes(exclude="number"):
        safe[name] = frame[name].map(cell)
    with CsvFile(path) as file:
        safe.rename(columns=cell).to_csv(file, index=False, lineterminator="\r\n")
