"""A table of text that remembers where each row came from, so that every refusal can say."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from app.errors import WaryError, advice
from app.tabular.header import column_key, listed
from app.tabular.numbers import MISSING, THOUSANDS_OR_DECIMAL, parse
from app.tabular.safe_csv import FORMULA_STARTS

TRUTH = {"true": 1.0, "t": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "f": 0.0, "no": 0.0, "n": 0.0}
TRUTH |= dict.fromkeys(("wahr", "vrai", "verdadero", "waar"), 1.0)  # Excel saves them in its own language
TRUTH |= dict.fromkeys(("falsch", "faux", "falso", "onwaar"), 0.0)
SAMPLED_ROWS = 200
OFTEN_READ = ("participant", "trial")


class BadRows(WaryError):
    """A refusal that leaving out some rows would settle."""

    def __init__(self, message: str, table: "Table", found: NDArray[np.intp], column: str = "") -> None:
        super().__init__(message)
        self.table, self.found, self.column = table, found, column


class RepeatedRows(BadRows):
    keys: pd.DataFrame  # of every row in `table`


@dataclass(frozen=True, eq=False)
class Table:
    """Methods take our column names, and give one array element for each row of `frame`."""

    source: str
    frame: pd.DataFrame  # cells as written, "" where empty; columns under our names; index 0, 1, …
    rows: NDArray[np.int64]  # row numbers as a spreadsheet shows them
    files: NDArray[np.object_]
    headers: Mapping[str, str]  # our names to the file's
    repeated: frozenset[str] = frozenset()  # names that head several columns
    decimal_comma: bool = False  # semicolons between cells settle what 1,234 means
    verbatim: bool = False  # written by Wary, so only an empty cell is missing
    notes: list[str] = field(default_factory=list)  # what was skipped or assumed: show these to the user
    labels: Mapping[str, Mapping[str, str]] = field(
        default_factory=dict
    )  # SPSS's names for categories' codes
    unread: Mapping[str, str] = field(default_factory=dict)  # a folder's other files, and why each was left
    faults: Mapping[str, str] = field(default_factory=dict)  # those of them that should have been readable
    bystanders: frozenset[tuple[str, str]] = frozenset()  # (participant, visit or "") in what was left out
    memo: dict[str, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    def __contains__(self, column: str) -> bool:
        return column_key(column) in self.frame.columns

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def where(self, index: int) -> str:
        return f"{self.files[index]}, row {self.rows[index]}"

    def subset(self, keep: ArrayLike) -> "Table":
        """The rows where `keep` is true. It shares this table's notes: add one saying what was left out."""
        mask = np.asarray(keep, dtype=bool)
        frame = self.frame[mask].reset_index(drop=True)
        return replace(self, frame=frame, rows=self.rows[mask], files=self.files[mask])

    def without(self, unwanted: ArrayLike, what: str) -> "Table":
        """The other rows, with a note of how many were left out and where."""
        mask = np.asarray(unwanted, dtype=bool)
        if not len(found := np.flatnonzero(mask)):
            return self
        places = "; ".join(map(self.where, found[:2])) + "; …" * (len(found) > 2)
        self.notes.append(f"Left out {what}: {len(found):,} ({places}).")
        return self.subset(~mask)

    def without_empty(self, columns: Sequence[str]) -> "Table":
        """As if those of these columns that nobody filled in were absent."""
        empty = [name for name in columns if name in self and len(self) and self.matches(name, "").all()]
        if not empty:
            return self
        self.notes.append(f"Left out empty columns: {listed([self.headers[name] for name in empty])}.")
        headers = {name: header for name, header in self.headers.items() if name not in empty}
        return replace(self, frame=self.frame.drop(columns=empty), headers=headers)

    def people(self) -> frozenset[tuple[str, str]]:
        """Each participant that a row names, with its visit or ""."""
        names = [self.frame[name].str.strip() if name in self else "" for name in ("participant", "visit")]
        pairs = pd.DataFrame(dict(enumerate(names)), self.frame.index).drop_duplicates().to_numpy()
        return frozenset((_identifier(person), _identifier(visit)) for person, visit in pairs if person)

    def require(self, *columns: str) -> None:
        if absent := [column for column in columns if column not in self]:
            option = advice(f", or give the command --columns {absent[0]}=NAME", "")
            raise WaryError(
                f"{self.source} has no column {' or '.join(f'“{name}”' for name in absent)}. "
                f"Its columns are: {listed([name for name in self.headers.values() if name])}. "
                f"If it goes by another name, rename it{option}."
            )
        if twice := [column for column in columns if column_key(column) in self.repeated]:
            raise WaryError(f"{self.source} has more than one column called “{twice[0]}”. Keep one of them.")

    def refuse(self, bad: ArrayLike, column: str, why: str) -> None:
        """Raise WaryError for the first row where `bad` is true. `why` follows the row, column and value."""
        found = np.flatnonzero(np.asarray(bad))
        if len(found):
            key = column_key(column)
            value = self.frame[key].iat[found[0]].strip()
            shown = f"“{value[:60]}”" if value else "empty"
            header = self.headers[key] or key
            raise BadRows(self._message(found, f"{header} is {shown}, {why}"), self, found, header)

    def text(self, column: str, missing: bool = False) -> NDArray[np.object_]:
        """Trimmed text, as for IDs: 007 stays 007. An empty cell is refused unless `missing`."""
        codes, values = self._distinct(column)
        text = np.array([_identifier(value) for value in values], dtype=object)[codes]
        if not missing:
            self.refuse(text == "", column, "but every row needs one.")
        return text

    def blank(self, column: str) -> NDArray[np.bool_]:
        """Where the cell is empty, NA or the like."""
        codes, values = self._distinct(column)
        missing = {""} if self.verbatim else MISSING
        return np.array([value.lower() in missing for value in values], dtype=bool)[codes]

    def matches(self, column: str, pattern: str) -> NDArray[np.bool_]:
        """Where the whole of the trimmed cell matches, in any letter case."""
        codes, values = self._distinct(column)
        matcher = re.compile(pattern, re.IGNORECASE).fullmatch
        return np.array([bool(matcher(value)) for value in values], dtype=bool)[codes]

    def numbers(
        self,
        column: str,
        low: float = -np.inf,
        high: float = np.inf,
        whole: bool = False,
        missing: bool = False,
        hint: str = "",
    ) -> NDArray[np.float64]:
        """Finite numbers from `low` to `high`, with NaN for blanks if `missing`. `hint` ends a refusal."""
        numbers = self._parse(column, {}, missing, f"which is not a number. {hint}")
        limits = f"from {low:g} to {high:g}" if high < np.inf else f"at least {low:g}"
        self.refuse((numbers < low) | (numbers > high), column, f"but it must be {limits}. {hint}")
        if whole:
            self.refuse(numbers % 1 > 0, column, f"but it must be a whole number. {hint}")
        return numbers

    def flags(self, column: str, missing: bool = False) -> NDArray[np.float64]:
        """0 or 1, from those digits, TRUE and FALSE, or yes and no; NaN for blanks if `missing`."""
        why = "but it must be 0 or 1 (or FALSE or TRUE)."
        flags = self._parse(column, TRUTH, missing, why)
        self.refuse((flags != 0) & (flags != 1) & ~np.isnan(flags), column, why)
        return flags

    def unique(self, keys: Mapping[str, ArrayLike], hint: str = "") -> None:
        """Refuse two rows that agree on all of `keys`, such as {"participant": ids, "trial": trials}."""
        frame = pd.DataFrame(dict(keys))
        again = np.flatnonzero(frame.duplicated())
        if len(again):
            values = frame.iloc[again[0]]
            first = int((frame == values).all(axis=1).to_numpy().argmax())
            same_file = self.files[first] == self.files[again[0]]
            what = ", ".join(f"{name} {str(value).removesuffix('.0')}" for name, value in values.items())
            place = f"row {self.rows[first]}" if same_file else self.where(first)
            error = RepeatedRows(
                self._message(again, f"{what:.200} is already in {place}. {hint}"), self, again
            )
            error.keys = frame
            raise error

    def _message(self, found: NDArray[np.intp], message: str) -> str:
        others = f" The same goes for {len(found) - 1:,} more of its rows." if len(found) > 1 else ""
        if len(files := pd.unique(self.files[found])) > 1:
            others = f" The same goes for {len(found) - 1:,} more rows, in {listed(list(files), 5, 200)}."
        return f"{self.where(found[0])}: {message.strip()}{others}"

    def _distinct(self, column: str) -> tuple[NDArray[np.intp], list[str]]:
        """Most columns hold few different values, so each is converted once."""
        self.require(column)
        key = column_key(column)
        if key in self.memo and self.memo[key][0] is self.frame:
            return self.memo[key][1]
        codes, values = pd.factorize(self.frame[key].to_numpy())
        found = codes, list(map(str.strip, values.tolist()))
        if key in OFTEN_READ:
            self.memo[key] = self.frame, found
        return found

    def _decimal_mark(self) -> str:
        """Some programs put semicolons between cells, and still write 0.5."""
        if "decimal mark" not in self.memo:
            cells = set(self.frame.head(SAMPLED_ROWS).to_numpy().flat) if self.decimal_comma else set()
            clear = [one for one in cells if not THOUSANDS_OR_DECIMAL.fullmatch(one)]
            marks = {found[1] for one in clear if (found := re.fullmatch(r"-?\d+([.,])\d+", one))}
            self.memo["decimal mark"] = "," if self.decimal_comma and marks != {"."} else "."
        return self.memo["decimal mark"]

    def _parse(self, column: str, words: Mapping[str, float], missing: bool, why: str) -> NDArray[np.float64]:
        codes, values = self._distinct(column)
        parsed, unclear = parse(values, words, self._decimal_mark())
        if unclear.any():
            fix = "Write thousands without a mark, or give decimals a fourth digit."
            self.refuse(unclear[codes], column, f"which could be a decimal or thousands. {fix}")
        numbers = parsed[codes]
        self.refuse(np.isinf(numbers), column, why)
        if not missing:
            self.refuse(np.isnan(numbers), column, "but every row needs a value.")
        return numbers


def _identifier(text: str) -> str:
    """A Mac's file names hold é as two characters, and a typed ID as one."""
    return unicodedata.normalize("NFC", unguarded(text))


def unguarded(text: str) -> str:
    """Without the apostrophe by which our own files keep a spreadsheet from running text."""
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text
