"""A form: what is asked, what counts as an answer, and how it is exported."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Literal

from app.questionnaires.keys import Key, Scale
from app.rules import Condition
from app.steps import Column, Fact, Json, Rejected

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
    instructed: bool = False  # an attention item that says what to choose
    when: Condition | None = None  # shown only if this holds
    public: bool = False  # its wording may go in the codebook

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

    def fact(self) -> Fact | None:
        """What `exported` can give. Free text is no matter for conditions."""
        if self.passing:
            return Fact(low=0, high=1, whole=True, labels=("failed", "passed"))
        if self.type == "choice":
            return Fact(tuple(str(code) for code in self.codes if code is not None))
        return None if self.type == "text" else Fact(None, self.low, self.high, self.whole, self.options)

    def column(self, key: Key | None, instructions: str) -> Column:
        notes = (
            self._coding(),
            key.describe() if key else "",
            f"asked only if {self.when}" * bool(self.when),
        )
        labels = " | ".join(self.options or self.ends)
        answers = self.codes or (self.type, self.low, self.high)
        return Column(
            self.name,
            f"{self.meaning}. {self.text}" if self.public else self.meaning,
            self.units,
            "; ".join(filter(None, notes)),
            free_text=self.type == "text",
            wording=f"{self.text} [{labels}]" if labels else self.text,
            identity=fingerprint([instructions, self.text, labels, self.units, self.passing or answers]),
        )

    def _coding(self) -> str:
        if self.passing:
            return "1 passed; 0 failed or left blank"
        if self.type == "choice":
            return " | ".join(str(code) for code in self.codes if code is not None)
        if self.type == "likert" and self.public:
            return " | ".join(
                f"{code} = {label}" for code, label in zip(self.codes, self.options, strict=True)
            )
        if self.type == "likert":
            return f"{self.codes[0]} (first option) to {self.codes[-1]} (last), as answered"
        if self.ends and self.public:
            return f"{self.low:g} ({self.ends[0]}) to {self.high:g} ({self.ends[1]})"
        return f"{self.low:g} to {self.high:g}" if self.high < LARGEST_NUMBER > -self.low else ""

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
    language: str = ""  # where it is not simply the study's
    standard: bool = False  # a published instrument, whose scores mean the same in any wording

    @cached_property
    def items(self) -> list[Item]:
        return [item for section in self.sections for item in section.items]

    @cached_property
    def keys(self) -> list[Key]:
        return list({key.name: key for scale in self.scales for key in scale.keys}.values())

    @cached_property
    def columns(self) -> list[Column]:
        keys = {column: key for key in self.keys for column in key.columns}
        items = {
            item.name: item.column(keys.get(item.name), section.instructions)
            for section in self.sections
            for item in section.items
        }
        scores = []
        for scale in self.scales:
            asked = [] if self.standard else [items[key.name].identity for key in scale.keys]
            identity = fingerprint([*map(astuple, scale.keys), *asked])
            scores.append(replace(scale.column(), identity=identity))
        return [*items.values(), *scores]

    def fact_name(self, column: str) -> str:
        """What a condition calls a column: `phq9_9` is `item_9`, and `phq9` is `total`."""
        if column == self.name:
            return "total"
        own = column.removeprefix(f"{self.name}_")
        return f"item_{own}" if own.isdigit() else own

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
