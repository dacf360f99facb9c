"""CSV that a spreadsheet can open safely."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return int(value) if isinstance(value, bool) else value


def write_rows(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(map(cell, row) for row in rows)


def write_frame(path: Path, frame: "pd.DataFrame") -> None:
    safe = frame.copy(deep=False)
    for name in frame.select_dtypes(exclude="number"):
        safe[name] = frame[name].map(cell)
    safe.rename(columns=cell).to_csv(path, index=False, lineterminator="\n")
