"""One result in a sentence or two, for its own section and for the first page."""

from typing import Any

import pandas as pd

from analysis.pipeline.replication import Replication
from analysis.pipeline.run import Results
from analysis.pipeline.standing import UNMEASURED
from analysis.report.words import GLUE, LOW_RELIABILITY, SMALLEST_P, interval, number, p_value
from analysis.sentences import joined, lower_first
from analysis.symptoms.pls import Pls
from analysis.symptoms.regression import LEVEL
from app.tabular.formats import counted

ALIKE = 0.7  # r between two models' estimates of one measure


def comparison_verdict(table: pd.DataFrame, chosen: str) -> str:
    best, others = table.iloc[0], table.iloc[1:]
    close = others.model[others.waic_difference <= 2 * others.waic_difference_se]
    text = f"{best.model} model predicted behaviour best"
    text += f", but not clearly better than {joined(close)}." if len(close) else "."
    return (
        text if best.model == chosen else f"{text} Estimates come from {chosen}, which was chosen beforehand."
    )


def replication_verdict(results: Results, replication: Replication) -> str:
    effects, result = replication.effects, replication.result
    differing = effects[effects.disagrees]
    text = f"The published analysis, with the {result.model} model, "
    if len(differing):
        outcomes = joined(lower_first(results.measures[name].label) for name in differing.outcome.unique())
        text += f"disagrees on {len(differing)} of {counted(len(effects), 'test')}, about {outcomes}."
    elif len(effects):
        text += f"contradicts none of the {counted(len(effects), 'test')}."
    else:
        text += "is given beside this one."
    if len(unlike := replication.measures[replication.measures.r < ALIKE]):
        names = joined(lower_first(results.measures[name].label) for name in unlike.measure)
        text += f" It ranks people differently on {names} (r{GLUE}at most {number(unlike.r.max())})."
    return text + " That model fails its predictive checks here." * bool(result.diagnostics["misfit"])


def pls_verdict(pls: Pls) -> str:
    verdict = "predicted" if pls.predicts else "were not shown to predict"
    return (
        f"single questionnaire items {verdict} the measures of {pls.n_test:,} held-out people (PLS, "
        f"R²{GLUE}={GLUE}{interval(pls.r_squared, *pls.r_squared_interval)}, permutation p "
        f"{'= ' * (pls.p >= SMALLEST_P)}{p_value(pls.p)})."
    )


def agreement_verdict(results: Results, row: Any) -> str:
    first, second = (results.measures[name] for name in (row.term, row.outcome))
    tasks = f"the {lower_first(first.task.title)} and the {lower_first(second.task.title)}"
    if first.barely_identified or second.barely_identified:
        return f"{first.label} can't be compared between {tasks}: {UNMEASURED}."
    r = f"r{GLUE}={GLUE}{interval(row.mean, row.low, row.high)}"
    r += f" {LOW_RELIABILITY}" * (first.unreliable or second.unreliable)
    if row.low > row.ceiling:
        return (
            f"Estimates of {lower_first(first.label)} are more alike between {tasks} ({r}) than their "
            f"reliabilities allow ({number(row.ceiling)}), so they may share something else."
        )
    agrees = row.p_holm < LEVEL and row.mean > 0 and not (first.misfit or second.misfit)
    return f"{first.label} {'agreed' if agrees else 'did not clearly agree'} between {tasks}: {r}."
