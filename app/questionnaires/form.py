"""A form: what is asked, what counts as an answer, and how it is exported."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from app.questionnaires.keys import Key, Scale
from app.steps import Column, Json, Rejected

ItemType = Literal["likert", "choice", "slider", "number", "text"]
Value = int | float | str | None

MAX_TEXT = 2000
LARGEST_NUMBER = 1e9
STAND_IN = "stand-in"


@dataclass(frozen=True)
class Item:
    """One question. With options, the stored answer is the position of the one chosen, from 1."""

    name: str
    meaning: str
    text: str
    type: ItemType = "likert"
    options: tuple[str, ...] = ()
    codes: tuple[Value, ...] = ()  # what the export shows for each option
    low: float = -LARGEST_NUMBER
    high: float = LARGEST_NUMBER
    whole: bool = True
    ends: tuple[str, ...] = ()  # a slider's two labels
    units: str = ""
    required: bool = False
    passing: tuple[int, ...] = ()  # makes it an attention item

    def accept(self, value: Value) -> Value:
        """The answer as it is stored, or Rejected."""
        if value is None:
            if self.required:
                raise Rejected("A required question has no answer.")
            return None
        if isinstance(value, str) != (self.type == "text"):
            raise Rejected("An answer is of the wrong type.")
        if isinstance(value, str):
            return value.replace("\0", "").strip() or None
        low, high = (1, len(self.options)) if self.options else (self.low, self.high)
        if not low <= value <= high or (self.whole and value % 1):
            raise Rejected("An answer is not among those offered.")
        return int(value) if self.whole else value

    def exported(self, value: Value) -> Value:
        if self.passing:
            return int(value in self.passing)
        return self.codes[int(value) - 1] if self.options and value is not None else value

    def column(self, key: Key | None) -> Column:
        if self.passing:
            coding = "1 passed; 0 failed or left blank"
        elif self.type == "likert":
            coding = f"{self.codes[0]} (first option) to {self.codes[-1]} (last), as answered"
        elif self.type == "choice":
            coding = " | ".join(str(code) for code in self.codes if code is not None)
        else:
            coding = f"{self.low:g} to {self.high:g}" if self.high < LARGEST_NUMBER > -self.low else ""
        coding = "; ".join(filter(None, (coding, key.describe() if key else "")))
        labels = " | ".join(self.options or self.ends)
        wording = f"{self.text} [{labels}]" if labels else self.text
        return Column(self.name, self.meaning, self.units, coding, self.type == "text", wording)

    def shown(self) -> Json:
        """What the browser gets: nothing that gives away a key or an attention item."""
        fields = ("type", "text", "options", "low", "high", "whole", "ends", "units", "required")
        return {name: getattr(self, name) for name in fields}


@dataclass(frozen=True)
class Section:
    """Items under one set of instructions."""

    instructions: str
    items: tuple[Item, ...]

    def pages(self, most: int) -> Iterator["Section"]:
        """As few pages as will do, of nearly equal length."""
        size = len(self.items)
        count = math.ceil(size / most)
        for page in range(count):
            yield Section(self.instructions, self.items[size * page // count : size * (page + 1) // count])


@dataclass(frozen=True)
class Form:
    name: str
    title: str
    sections: tuple[Section, ...]
    scales: tuple[Scale, ...] = ()
    wording: str = ""  # identifies the exact text
    language: str = "en"

    @property
    def items(self) -> list[Item]:
        return [item for section in self.sections for item in section.items]

    @property
    def keys(self) -> list[Key]:
        return list({key.name: key for scale in self.scales for key in scale.keys}.values())

    def columns(self) -> list[Column]:
        keys = {column: key for key in self.keys for column in key.columns}
        return [
            *(item.column(keys.get(item.name)) for item in self.items),
            *(scale.column() for scale in self.scales),
        ]

    def row(self, stored: dict[str, Value]) -> Json:
        """Raw answers and scores, from the stored answers to the pages that a person reached."""
        row: Json = {
            item.name: item.exported(stored[item.name]) for item in self.items if item.name in stored
        }
        answered = {name: value for name, value in row.items() if value is not None}
        keyed = {key.name: key.score(answered) for key in self.keys}
        for scale in self.scales:
            score = float(scale.score(keyed))
            row[scale.name] = None if math.isnan(score) else int(score) if score.is_integer() else score
        return row


def fingerprint(content: object) -> str:
    """A short name for some wording. It starts with a letter, so spreadsheets leave it alone."""
    return "w" + hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:10]
