"""Sheets for a researcher to fill in and hand back."""

import csv
import io
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Literal

from app.errors import WaryError
from app.tabular.safe_csv import cell

Kind = Literal["xlsx", "csv"]
MAX_BYTES = 5_000_000
INK, MUTED, TO_FILL = "1B2233", "565E70", "FDF1DF"


def sheet(rows: Sequence[Sequence[str]], kind: Kind, title: str, widths: Sequence[int]) -> bytes:
    """The first row is the header. The last two columns are the one to fill in and a note."""
    if kind == "xlsx":
        return _workbook(rows, title, widths)
    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # the mark makes Excel keep every alphabet intact


def _workbook(rows: Sequence[Sequence[str]], title: str, widths: Sequence[int]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

    book = Workbook()
    page = book.active
    page.title, page.freeze_panes = title, "A2"
    for number, row in enumerate(rows, 1):
        starts_group = number > 1 and row[0] != rows[number - 2][0]
        for column, value in enumerate(row, 1):
            # A workbook can't hold control characters, such as the line break that is pasted from Word.
            box = page.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", value) or None)
            box.data_type, box.number_format = "s", "@"  # or "2-4" becomes a date, and "=…" a formula
            box.alignment = Alignment(wrap_text=True, vertical="top")
            box.font = Font(name="Calibri", bold=number == 1, color=MUTED if column == len(row) else INK)
            if starts_group:
                box.border = Border(top=Side(style="medium"))
            if column == len(row) - 1 and not value:
                box.fill = PatternFill("solid", fgColor=TO_FILL)
    for box, width in zip(page[1], widths, strict=True):
        page.column_dimensions[box.column_letter].width = width
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def unused_path(folder: Path, stem: str, kind: Kind) -> Path:
    """An earlier sheet may hold an afternoon's typing."""
    paths = (folder / f"{stem}{f'-{n}' * (n > 1)}.{kind}" for n in count(1))
    return next(path for path in paths if not path.exists())


def read_bytes(path: Path) -> bytes:
    """No more than `check_size` needs to refuse it."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def check_size(data: bytes, filename: str) -> None:
    if len(data) > MAX_BYTES:
        raise WaryError(
            f"{filename} is over the {MAX_BYTES // 10**6} MB limit for a sheet. Is it the right file?"
        )
