"""Finding the rows that a selection chooses."""

import numpy as np
import pandas as pd

from analysis.own_task.cells import Cell, cell, numbers
from app.tasks.own.selection import AT_LEAST, AT_MOST, IS, NOT, Condition, Selection

COMPARISONS = {AT_LEAST: np.greater_equal, AT_MOST: np.less_equal}


def cells_in(condition: Condition) -> list[Cell]:
    return [cell(value) for value in condition.values]


def holds(selection: Selection, rows: pd.DataFrame) -> np.ndarray:
    return np.all([np.ones(len(rows), bool), *(_meets(one, rows) for one in selection.conditions)], axis=0)


def _meets(condition: Condition, rows: pd.DataFrame) -> np.ndarray:
    if condition.test in COMPARISONS:
        return COMPARISONS[condition.test](numbers(rows[condition.column]), condition.values[0])
    return rows[condition.column].isin(cells_in(condition)).to_numpy() == (condition.test == IS)


def example(selection: Selection) -> dict[str, Cell]:
    """Values that a chosen row could have."""
    return {one.column: "simulated" if one.test == NOT else cells_in(one)[0] for one in selection.conditions}
