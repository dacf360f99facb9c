"""The first page: what was found."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.pipeline.run import Results
from analysis.report.caveats import cautions, omissions
from analysis.report.words import (
    GLUE,
    LEVEL,
    LOW_RELIABILITY,
    count,
    interval,
    joined,
    label,
    lower_first,
    number,
    persons,
    standing,
    upper_first,
)
from analysis.symptoms import published
from analysis.symptoms.formulas import OWN
from analysis.symptoms.published import FOLLOW_UP, MAIN

MOST_FINDINGS = 8
TOO_WIDE_TO_SIZE = 0.6  # In a small sample, whatever passes looks large.


@dataclass(frozen=True)
class Finding:
    standing: str
    claim: str
    evidence: str


@dataclass(frozen=True)
class Summary:
    tiles: list[tuple[str, str]]
    headline: str
    findings: list[Finding]
    also: list[str]
    cautions: list[str]
    left_out: list[str]


def tally(effects: pd.DataFrame) -> tuple[int, int]:
    """How many effects are clear, and how many more only tentative."""
    clear = int((effects.p_holm < LEVEL).sum())
    return clear, int((effects.p < LEVEL).sum()) - clear


def headline(effects: pd.DataFrame) -> str:
    if effects.empty:
        return "These data can't yet say whether symptoms go with behaviour. The reasons are listed below."
    clear, tentative = tally(effects)
    tested = f"Of {count(len(effects), 'planned test')} of a link between symptoms and behaviour"
    text = (
        f"{tested}, {clear or 'none'} {'are' if clear > 1 else 'is'} clear after allowing for the number of "
        "tests."
    )
    if tentative:
        these = f"Another {tentative}" if clear else f"{tentative} of them"
        text += (
            f" {these} would pass alone, but chance gives about {number(LEVEL * len(effects), 1)} like that, "
            f"so treat {'it' if tentative == 1 else 'them'} as tentative."
        )
    if not clear:
        reach = max(-effects.low.min(), effects.high.max())
        effects_left = f"effects as large as {number(reach)}" if reach < 1 else "even very large effects"
        text += f" This does not show that there is no link: {effects_left} remain possible."
    return text


def size(row: Any) -> str:
    if row.high - row.low > TOO_WIDE_TO_SIZE:
        return "An effect of very uncertain size"
    return f"A {'small' if abs(row.mean) < 0.3 else 'moderate' if abs(row.mean) < 0.5 else 'large'} effect"


def finding(results: Results, row: Any) -> Finding:
    measure = results.measures[row.outcome]
    symptom = label(results, row.term)
    claim = (
        f"{upper_first(symptom) if '[' in row.term else 'Higher ' + lower_first(symptom)} went with "
        f"{'higher' if row.mean > 0 else 'lower'} {lower_first(measure.label)} "
        f"in the {lower_first(measure.task.title)}."
    )
    held = (
        ", with the other dimensions held equal" if len(published.MAIN_MODELS.get(row.model, ())) > 1 else ""
    )
    beta = interval(row.mean, row.low, row.high)
    evidence = f"{size(row)}{held}: β{GLUE}={GLUE}{beta}, n{GLUE}={GLUE}{row.n:,}."
    if pd.notna(row.hierarchical_mean):
        inside = interval(row.hierarchical_mean, row.hierarchical_low, row.hierarchical_high)
        evidence += f" Allowing for measurement error: {inside}."
    if measure.unreliable:
        evidence += (
            f" {LOW_RELIABILITY}{GLUE}Low reliability ({number(measure.reliability)}): the link may belong "
            "to another of the model's parameters."
        )
    return Finding(standing(row.p, row.p_holm), claim, evidence)


def findings(results: Results, effects: pd.DataFrame) -> list[Finding]:
    """The strongest, giving every outcome a place before any has a second: symptom scales overlap."""
    passing = effects[effects.p < LEVEL].sort_values("p")
    turns = passing.assign(tentative=passing.p_holm >= LEVEL, turn=passing.groupby("outcome").cumcount())
    chosen = turns.sort_values(["tentative", "turn", "p"]).head(MOST_FINDINGS).sort_values("p")
    return [finding(results, row) for row in chosen.itertuples()]


def comparison_verdict(table: pd.DataFrame, chosen: str) -> str:
    best, others = table.iloc[0], table.iloc[1:]
    close = others.model[others.waic_difference <= 2 * others.waic_difference_se]
    text = f"{best.model} model predicted behaviour best"
    text += f", but not clearly better than {joined(close)}." if len(close) else "."
    return (
        text if best.model == chosen else f"{text} Estimates come from {chosen}, which was chosen beforehand."
    )


def further_findings(results: Results) -> Iterator[str]:
    if (unlisted := sum(tally(results.effects(MAIN))) - MOST_FINDINGS) > 0:
        yield f"Not listed above: {count(unlisted, 'further link')}, shown with each task."
    for fits in results.fitted:
        if fits.comparisons:
            yield (
                f"{fits.task.title}: the "
                f"{comparison_verdict([*fits.comparisons.values()][-1], fits.task.model)}"
            )
    for task, pls in results.pls.items():
        if not isinstance(pls, str):
            verdict = (
                "did not predict"
                if pls.p >= LEVEL
                else "predicted"
                if pls.r_squared > 0
                else "barely predicted"
            )
            yield (
                f"{task.title}: single questionnaire items {verdict} the measures of held-out people "
                f"(PLS, R²{GLUE}={GLUE}{number(pls.r_squared, 3)}, permutation p = {number(pls.p, 3)})."
            )
    for row in results.agreement().itertuples():
        first, second = (results.measures[name] for name in (row.term, row.outcome))
        agrees = "agreed" if row.p_holm < LEVEL and row.mean > 0 else "did not clearly agree"
        mark = f" {LOW_RELIABILITY}" * (first.unreliable or second.unreliable)
        yield (
            f"{first.label} {agrees} between the {lower_first(first.task.title)} and the "
            f"{lower_first(second.task.title)}: r{GLUE}={GLUE}{interval(row.mean, row.low, row.high)}{mark}."
        )
    for family, name in ((FOLLOW_UP, "follow-up test"), (OWN, "test")):
        if len(effects := results.effects(family)):
            clear, tentative = tally(effects)
            source = " from this study's own formulas" if family == OWN else ""
            yield f"Of {count(len(effects), name)}{source}: {clear} clear, {tentative} tentative."
    if results.stopping:
        yield f"Stopping rule. {results.stopping.advice()}"


def summarise(results: Results) -> Summary:
    main = results.effects(MAIN)
    tiles = [
        (f"{len(results.people):,}", f"of {persons(len(results.dataset.people))} kept"),
        (str(len(results.fitted)), "task" if len(results.fitted) == 1 else "tasks"),
        (f"{len(results.regressions):,}", "regression" if len(results.regressions) == 1 else "regressions"),
    ]
    if len(main):
        tiles.append((f"{tally(main)[0]} of {len(main)}", "planned tests clear"))
    return Summary(
        tiles,
        headline(main),
        findings(results, main),
        list(further_findings(results)),
        list(cautions(results)),
        list(omissions(results)),
    )
