"""Pessimism's predictions about anxiety, and whether the tasks agree on what they share."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.fitting.run import POOR_RELIABILITY
from analysis.fitting.visit_names import origin
from analysis.pipeline.run import Results
from analysis.report import drawings
from analysis.report.document import Block, Heading, Picture, Table, Text
from analysis.report.effects import MARK, effects_table, labelled, standing
from analysis.report.words import interval, label, number
from analysis.sentences import lower_first
from analysis.symptoms.published import MAIN

ANXIETY = ("sticsa_trait", "sticsa_state", "gad7", "anxious_depression")  # the first that a study has


def verdict(row: Any) -> str:
    if not row.standing:
        return standing(row) or "no evidence"
    return f"{'as predicted' if row.predicted_sign * row.mean > 0 else 'the opposite'} ({standing(row)})"


def prediction_blocks(results: Results) -> Iterator[Block]:
    main = results.effects(MAIN)
    scales = pd.Series([origin(term, results.dataset.visits)[0] for term in main.term], main.index, object)
    symptom = next((name for name in ANXIETY if name in set(scales)), None)
    rows = labelled(results, main[scales == symptom])
    rows = rows.assign(predicted_sign=[results.measures[name].anxiety_sign for name in rows.outcome])
    if symptom and len(rows := rows[rows.predicted_sign != 0]):
        yield Text(
            "Zorowitz, Momennejad and Daw (2020) propose that anxious people plan as if their own later "
            "choices will go badly. They should then have a lower weight w on the best outcome, stop "
            "taking risks sooner, and value a free choice less. The table sets each prediction against "
            f"{lower_first(label(results, symptom))}."
        )
        table = effects_table("predictions", "Predictions about anxiety", rows, with_model=False)
        shown = table.shown.drop(columns=["Predictor", "Corrected p", "Standing"])
        shown.insert(1, "Predicted", np.where(rows.predicted_sign > 0, "higher", "lower"))
        shown["Found"] = list(map(verdict, rows.itertuples()))
        yield replace(table, shown=shown)
    yield from agreement_blocks(results)


def agreement_blocks(results: Results) -> Iterator[Block]:
    pairs = labelled(results, results.agreement())
    if len(pairs):
        other = np.array([results.measures[name].reliability for name in pairs.term], dtype=float)
        yield Heading("Do the tasks measure the same thing?")
        shown = pd.DataFrame(
            [
                (
                    row.term_label,
                    row.outcome_label,
                    f"{row.n:,}",
                    interval(row.mean, row.low, row.high),
                    number(row.ceiling),
                )
                for row in pairs.itertuples()
            ],
            columns=["One measure", "The other", "n", "r [95% interval]", "Ceiling"],
        )
        caption = (
            "The ceiling is the correlation to expect, given both reliabilities, if they were one trait. "
            "Estimates that agree more than that share something else."
        )
        yield Table(
            "agreement",
            "Agreement between tasks",
            shown,
            pairs,
            caption + f" {MARK}" * bool(pairs.low_reliability.any() or (other < POOR_RELIABILITY).any()),
        )
        points = {
            f"r = {number(row.mean)}": results.people[[row.term, row.outcome]].set_axis(
                [row.term_label, row.outcome_label], axis=1
            )
            for row in pairs.itertuples()
        }
        data = results.people[list(dict.fromkeys([*pairs.term, *pairs.outcome]))].reset_index()
        yield Picture(
            "agreement",
            "Each person in two tasks",
            "A dot is a person.",
            partial(drawings.scatters, points),
            data,
        )
