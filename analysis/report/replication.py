"""A paper's own analysis, beside the chosen model's."""

from collections.abc import Iterator

import pandas as pd

from analysis.pipeline.run import Results
from analysis.report.document import Block, Table, Text
from analysis.report.tasks import predictive_picture
from analysis.report.verdicts import replication_verdict
from analysis.report.words import interval, label, number


def replication_blocks(results: Results) -> Iterator[Block]:
    for task, replication in results.replications.items():
        ours, theirs, key = task.model.name, replication.result.model, f"{task.key}_published"
        yield Text(
            f"{task.title}. {replication_verdict(results, replication)} The two disagree where one finds "
            "a link that survives the correction, and their estimates lie further apart than the "
            f"interval reaches. Findings come from {ours} alone."
        )
        if len(effects := replication.effects):
            rows = list(effects.itertuples())
            shown = {
                "Outcome": [results.measures[row.outcome].label for row in rows],
                "Predictor": [label(results, row.term) for row in rows],
                f"β, {ours}": [interval(row.mean, row.low, row.high) for row in rows],
                f"β, {theirs}": [interval(r.published_mean, r.published_low, r.published_high) for r in rows],
                "The two": ["disagree" * row.disagrees for row in rows],
            }
            folded = not effects.disagrees.any()
            yield Table(
                f"{key}_effects", "Effects under both models", pd.DataFrame(shown), effects, folded=folded
            )
        measures = replication.measures
        shown = {
            "Measure": [results.measures[name].label for name in measures.measure],
            f"Median, {ours}": [number(value, 3) for value in measures["median"]],
            f"Median, {theirs}": [number(value, 3) for value in measures.published_median],
            "r between them": list(map(number, measures.r)),
        }
        caption = "Where r is low, the two models give the same name to different things."
        yield Table(f"{key}_measures", "Measures under both models", pd.DataFrame(shown), measures, caption)
        if len(replication.result.predictive):
            yield predictive_picture(key, replication.result)
