"""From a filled-in translation sheet to its strings, or to everything that is wrong with it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from app.errors import WaryError, advice
from app.languages import catalogue, faults
from app.languages.catalogue import OTHER, Forms, Original
from app.languages.language import Language
from app.tabular import blanks

MAX_ROWS = 10_000
MOST_PROBLEMS = 12
STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Cell(NamedTuple):
    row: int
    english: str
    category: str  # empty unless the string has a count
    text: str


def read_sheet(
    language: Language, data: bytes, filename: str, columns: Mapping[str, str] | None
) -> tuple[dict[str, Forms], list[str]]:
    """Each string's forms, which are none where its cells are empty, and notes on what was skipped."""
    cells, notes = _cells(language, data, filename, columns)
    by_string: dict[Original, list[Cell]] = defaultdict(list)
    problems = []
    for cell in cells:
        english, has_count = _flat(cell.english), bool(cell.category)
        if string := _by_english().get((english, has_count)):
            by_string[string].append(cell)
        elif cell.text:
            problems.append((cell.row, faults.unknown(english, (english, not has_count) in _by_english())))
    for string, its_cells in by_string.items():
        problems += _problems(language, string, its_cells)
    if problems:
        lines = [f"row {row}: {problem}" for row, problem in sorted(problems)[:MOST_PROBLEMS]]
        more = [f"and {len(problems) - MOST_PROBLEMS} more"] * (len(problems) > MOST_PROBLEMS)
        raise WaryError("\n- ".join([f"Nothing was installed. In {filename}:", *lines, *more]))
    strings = {
        string.key: {cell.category or OTHER: cell.text for cell in its_cells if cell.text}
        for string, its_cells in by_string.items()
    }
    return strings, notes


def _cells(
    language: Language, data: bytes, filename: str, columns: Mapping[str, str] | None
) -> tuple[list[Cell], list[str]]:
    from app.tabular import column_key, read_table

    blanks.check_size(data, filename)
    column = column_key(language.code)
    aliases = {"original": ["english"], column: ["translation", "text", language.name]}
    others = ("count", "where", "note")
    table = read_table(data, ["original"], columns, optional=others, aliases=aliases, name=filename)
    if len(table) > MAX_ROWS:
        raise WaryError(f"{filename} is over the limit of {MAX_ROWS:,} rows. Is it the right file?")
    if column not in table:
        where = advice("in study.toml", "under Title and consent")
        raise WaryError(
            f"The study's language is “{language.code}”, but {filename} has no column “{language.code}”. If "
            f"the sheet is in another language, first change that {where}. Otherwise rename its column."
        )
    originals, texts = (map(_tidy, table.text(name, missing=True)) for name in ("original", column))
    counts = table.text("count", missing=True) if "count" in table else [""] * len(table)
    return list(map(Cell, table.rows, originals, map(str.casefold, counts), texts)), table.notes


def _problems(language: Language, string: Original, cells: Sequence[Cell]) -> Iterator[tuple[int, str]]:
    categories = language.plural_categories
    firsts: dict[str, Cell] = {}
    for cell in cells:
        if cell.category and cell.category not in categories:
            yield cell.row, f"count is “{cell.category:.20}”, but it must be one of {', '.join(categories)}."
        elif (first := firsts.setdefault(cell.category, cell)).text != cell.text:
            yield cell.row, f"row {first.row} has another text for the same original. Keep one of them."
        elif cell.text and first is cell:
            for_one_count = len(categories.get(cell.category, ())) == 1
            yield from ((cell.row, fault) for fault in faults.faults(string, cell.text, for_one_count))
    filled = {category for category, cell in firsts.items() if cell.text}
    if string.plural and filled and (lacking := [name for name in categories if name not in filled]):
        yield cells[0].row, f"this string also needs a text for the count {' and '.join(lacking)}."


@cache
def _by_english() -> dict[tuple[str, bool], Original]:
    """By each English text that a sheet may have for it, an earlier release's too, and whether it counts."""
    return {
        (_flat(english), bool(string.plural)): string
        for string in catalogue.editable()
        for english in (*catalogue.former_keys().get(string.key, ()), *string.forms.values())
    }


def _tidy(text: str) -> str:
    """Excel writes a carriage return in a cell as _x000D_."""
    return unicodedata.normalize("NFC", re.sub(r"(\r|_x000D_)\n?", "\n", text))


def _flat(text: str) -> str:
    """Without what a spreadsheet or a word processor may have changed: spacing and the curl of quotes."""
    return " ".join(text.translate(STRAIGHT_QUOTES).split())
