"""The kinds of column that a model reads. Each turns cells into numbers for the rule, and back."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.own_task.cells import Cell, cell, numbers
from analysis.own_task.mistakes import Mistake
from app.tasks.own.selection import LONE_SPACE, shown


@dataclass(frozen=True)
class Column(ABC):
    _: KW_ONLY
    blank: Any = None  # what an empty cell stands for, if not for a missing value
    drawn: Callable[[Any, Any], Any] | None = None  # for feedback: how the task arrives at it

    def __post_init__(self) -> None:
        if any(map(pd.isna, self.named)):
            raise Mistake(
                f'{LONE_SPACE}. For whether it was pressed, declare "rt": YesNo(filled=True). To make an '
                'empty cell an option, write Category(["f", "none"], blank="none").'
            )
        if self.blank is not None and np.isnan(self.codes(pd.Series([np.nan]))).any():
            raise Mistake(f"blank is {self.blank!r}, but it must be {self.expected}.")

    @property
    @abstractmethod
    def expected(self) -> str: ...

    @property
    def named(self) -> list[Cell]:
        return []

    @property
    def is_reversible(self) -> bool:
        """Whether `cells` gives back all that the table said."""
        return self.blank is None

    def codes(self, values: pd.Series) -> np.ndarray:
        """NaN where the cell is empty, or is not what is `expected`."""
        filled = (
            values if self.blank is None else values.astype(object).where(values.notna(), cell(self.blank))
        )
        return self._codes(filled)

    @abstractmethod
    def _codes(self, values: pd.Series) -> np.ndarray: ...

    def cells(self, codes: np.ndarray) -> np.ndarray:
        return codes

    def label(self, code: float) -> str:
        return f"{code:g}"


@dataclass(frozen=True)
class Number(Column):
    """A quantity. A rating at `low` or `high` is read as one that could go no further."""

    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        if not (all(isinstance(end, int | float) for end in (self.low, self.high)) and self.low < self.high):
            raise Mistake("Number takes the lowest and the highest possible value, as in Number(0, 100).")
        super().__post_init__()

    @property
    def expected(self) -> str:
        bounded = math.isfinite(self.low) or math.isfinite(self.high)
        return "a number" + f" from {self.low:g} to {self.high:g}" * bounded

    def _codes(self, values: pd.Series) -> np.ndarray:
        found = numbers(values)
        return np.where((self.low <= found) & (found <= self.high), found, np.nan)


@dataclass(frozen=True)
class YesNo(Column):
    """0 or 1. Given a value for `yes`, every other cell is a no. If `filled`, only an empty one is."""

    yes: Any = None
    filled: bool = False

    @property
    def expected(self) -> str:
        return "0 or 1 (or FALSE or TRUE)"

    @property
    def named(self) -> list[Cell]:
        return [] if self.yes is None else [cell(self.yes)]

    @property
    def is_reversible(self) -> bool:
        return super().is_reversible and not (self.filled or self.named)

    def _codes(self, values: pd.Series) -> np.ndarray:
        if self.filled or self.named:
            return (values.notna() if self.filled else values.isin(self.named)).to_numpy(float)
        return np.where(values.isin([0.0, 1.0]), numbers(values), np.nan)

    def cells(self, codes: np.ndarray) -> np.ndarray:
        yes = [1.0] if self.filled else self.named
        return np.array([np.nan, *yes], object)[codes.astype(int)] if yes else codes


@dataclass(frozen=True)
class Category(Column):
    """One of several options, which the rule counts from 0 in this order."""

    options: Sequence[Any]

    def __post_init__(self) -> None:
        if not isinstance(self.options, list | tuple | range) or not 1 < len({*self.named}) == len(
            self.options
        ):
            raise Mistake('Category takes a list of two or more different values: Category(["f", "j"]).')
        super().__post_init__()

    @property
    def expected(self) -> str:
        return f"one of {', '.join(map(shown, self.options))}"

    @property
    def named(self) -> list[Cell]:
        return [cell(option) for option in self.options]

    def _codes(self, values: pd.Series) -> np.ndarray:
        places = pd.Index(self.named, dtype=object).get_indexer(values.astype(object))
        return np.where(places < 0, np.nan, places)

    def cells(self, codes: np.ndarray) -> np.ndarray:
        return np.array(self.named, object)[codes.astype(int)]

    def label(self, code: float) -> str:
        return shown(self.options[int(code)])
