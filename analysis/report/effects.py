"""Regression results as forest plots and tables."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.fitting.run import POOR_RELIABILITY
from analysis.pipeline.run import Results
from analysis.report import drawings
from analysis.report.document import Picture, Table
from analysis.report.words import GLUE, LOW_RELIABILITY, interval, label, p_value

MARK = f"{LOW_RELIABILITY}{GLUE}Reliability below{GLUE}{POOR_RELIABILITY}."
FOREST = (
    "Standardised effects with 95% HPDIs. Two-step effects regress each person's estimate, and are shrunk by "
    "its noise."
)
INSIDE = (
    " Effects inside the hierarchical model allow for that noise, so they tend to be larger and less certain."
)


def labelled(results: Results, rows: pd.DataFrame, with_task: bool = True) -> pd.DataFrame:
    measures = [results.measures.get(name) for name in rows.outcome]
    return rows.assign(
        outcome_label=[label(results, name, with_task) for name in rows.outcome],
        model_label=[results.dataset.label(name) for name in rows.model],
        term_label=[label(results, name) for name in rows.term],
        reliability=np.array([measure and measure.reliability for measure in measures], dtype=float),
        low_reliability=[bool(measure and measure.unreliable) for measure in measures],
    )


def marks(rows: pd.DataFrame) -> str:
    return f" {MARK}" if rows.low_reliability.any() else ""


def standing(row: Any) -> str:
    return f"{row.standing or 'no finding'}: {row.doubt}" if row.doubt else row.standing


def effects_table(
    name: str, title: str, rows: pd.DataFrame, with_model: bool = True, folded: bool = False
) -> Table:
    """`rows` are labelled. Each regression's remarks on its data are gathered under the table."""
    each = list(rows.itertuples())
    shown = pd.DataFrame(
        {
            "Model": [row.model_label for row in each],
            "Outcome": [row.outcome_label for row in each],
            "Predictor": [row.term_label for row in each],
            "n": [f"{row.n:,}" for row in each],
            "β [95% HPDI]": [interval(row.mean, row.low, row.high) for row in each],
            "Inside the model": [
                interval(r.hierarchical_mean, r.hierarchical_low, r.hierarchical_high) for r in each
            ],
            "Corrected p": [p_value(row.p_holm) for row in each],
            "Standing": [standing(row) for row in each],
        }
    )
    remarks = dict.fromkeys(note for notes in rows.notes for note in notes.splitlines())
    caption = marks(rows) + (f" In some or all of these regressions: {' '.join(remarks)}" if remarks else "")
    return Table(
        name, title, shown if with_model else shown.drop(columns="Model"), rows, caption.strip(), folded
    )


def forest(name: str, title: str, rows: pd.DataFrame) -> Picture:
    caption = FOREST + INSIDE * bool(rows.hierarchical_mean.notna().any()) + marks(rows)
    return Picture(name, title, caption, partial(drawings.forest, rows), rows)
