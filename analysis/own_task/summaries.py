"""Each person's value of a declared summary."""

import numpy as np
import pandas as pd

from analysis.own_task.cells import numbers
from analysis.own_task.selection import holds
from app.tasks.own.selection import Selection
from app.tasks.own.summaries import Summary

BEYOND = {"below": np.less, "above": np.greater}


def sides(summary: Summary, rows: pd.DataFrame) -> list[pd.Series]:
    """The values that are averaged, indexed by participant: one set, or the two of a contrast."""
    if summary.rate is None:
        values = numbers(rows[summary.averaged])
    else:  # Simulated people leave empty whatever their model does not play.
        recorded = rows[summary.rate.columns].notna().any().all()
        values = np.where(recorded, holds(summary.rate, rows), np.nan)
    each, chosen = pd.Series(values, rows.participant), holds(summary.where, rows)
    return [each[chosen & holds(side, rows)].dropna() for side in summary.contrast or [Selection()]]


def by_person(summary: Summary, rows: pd.DataFrame) -> pd.Series:
    average = "median" if summary.median else "mean"
    first, *second = (side.groupby(level=0, sort=False).agg(average) for side in sides(summary, rows))
    return first - second[0] if second else first


def exclusions(summary: Summary, name: str, rows: pd.DataFrame) -> dict[str, str]:
    found: dict[str, str] = {}
    for word, limit in summary.limits.items():
        values = by_person(summary, rows)
        found |= dict.fromkeys(values.index[BEYOND[word](values, limit)], f"{name} {word} {limit:g}")
    return found
