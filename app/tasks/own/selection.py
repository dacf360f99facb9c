"""Rows that are chosen by their values: `{ cue = ["go_win", "go_avoid"], rt = { at_least = 150 } }`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from app.tabular import column_key

IS, NOT, AT_LEAST, AT_MOST = "is", "not", "at_least", "at_most"
LIMITS = (AT_LEAST, AT_MOST)
FORMS = "Give a column a value, a list of values, or at_least, at_most or not in curly brackets"
LONE_SPACE = "The space bar is saved as a lone space, which reads as an empty cell"


@dataclass(frozen=True)
class Condition:
    column: str
    test: str
    values: tuple[Any, ...]  # as written

    @property
    def verb(self) -> str:
        return IS if self.test == IS else f"is {self.test.replace('_', ' ')}"

    def __str__(self) -> str:
        values = " or ".join("empty" if value == "" else shown(value) for value in self.values)
        return f"{self.column} {self.verb} {values}"


@dataclass(frozen=True)
class Selection:
    """The rows that meet every one of its conditions."""

    conditions: tuple[Condition, ...] = ()

    @classmethod
    def of(cls, written: Any) -> "Selection":
        """Raises ValueError, in words for the researcher."""
        if not isinstance(written, Mapping):
            raise ValueError("Name columns and their values, in curly brackets")
        return cls(
            tuple(
                _condition(column_key(column), test, values)
                for column, wanted in written.items()
                for test, values in (wanted if isinstance(wanted, Mapping) else {IS: wanted}).items()
            )
        )

    @property
    def columns(self) -> list[str]:
        return [condition.column for condition in self.conditions]

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions))


def shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def _condition(column: str, test: str, given: Any) -> Condition:
    if test in LIMITS and not isinstance(given, int | float):
        raise ValueError(f"{test} takes one number, without quotes")
    values = tuple(given) if isinstance(given, list | tuple) else (given,)
    plain = all(isinstance(value, str | int | float) for value in values)
    if test not in (IS, NOT, *LIMITS) or not (values and plain):
        raise ValueError(FORMS)
    if " " in values:
        raise ValueError(f'{LONE_SPACE}. To choose the trials with a press, write rt = {{ not = "" }}')
    return Condition(column, test, values)
