"""The first page: what was found."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.pipeline.effects import GROUPS
from analysis.pipeline.run import Results
from analysis.pipeline.standing import CLEAR, TENTATIVE
from analysis.report.caveats import cautions, misfits
from analysis.report.omissions import omissions
from analysis.report.retest import retest_verdicts
from analysis.report.verdicts import agreement_verdict, comparison_verdict, pls_verdict, replication_verdict
from analysis.report.words import GLUE, LOW_RELIABILITY, interval, label, number
from analysis.sentences import lower_first, upper_first
from analysis.symptoms import published
from analysis.symptoms.formulas import OWN
from analysis.symptoms.pls import Pls
from analysis.symptoms.published import FOLLOW_UP, MAIN
from analysis.symptoms.regression import LEVEL
from app.tabular.formats import counted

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
    misfits: list[str]
    headline: str
    retest: list[str]
    findings: list[Finding]
    also: list[str]
    cautions: list[str]
    left_out: list[str]


def tally(effects: pd.DataFrame) -> tuple[int, int]:
    """How many effects are clear, and how many more only tentative."""
    return int((effects.standing == CLEAR).sum()), int((effects.standing == TENTATIVE).sum())


def headline(results: Results, effects: pd.DataFrame) -> str:
    subject = "a link between symptoms and behaviour"
    if not results.dataset.tasks and len(effects):
        subject = "a difference between groups"
    elif effects.empty and results.series:
        returners = max(one.retest.reliability.people.max() for one in results.series)
        return f"{counted(returners)} were measured more than once."
    elif not results.dataset.tasks and (scores := results.dataset.score_columns(results.people)):
        cause = "No task could be scored" if results.dataset.undescribed else "This study has no task trials"
        return f"{cause}, so the report describes its {counted(len(scores), 'score')}."
    elif effects.empty:
        return "These data can't yet say whether symptoms go with behaviour. The reasons are listed below."
    clear, tentative = tally(effects)
    tested = f"Of {counted(len(effects), 'planned test')} of {subject}"
    text = (
        f"{tested}, {clear or 'none'} {'are' if clear > 1 else 'is'} clear after allowing for the number of "
        "tests."
    )
    if doubted := int(((effects.standing == TENTATIVE) & (effects.doubt != "")).sum()):
        text += (
            f" {counted(doubted, 'other') if clear else doubted} would be, but for doubts about the measure."
        )
    if lucky := tentative - doubted:
        these = f"Another {lucky}" if clear or doubted else f"{lucky} of them"
        text += (
            f" {these} would pass alone, but chance gives about {number(LEVEL * len(effects), 1)} like that, "
            f"so treat {'it' if lucky == 1 else 'them'} as tentative."
        )
    if not clear:
        # Noise in a measure shrinks what is seen of a link.
        measures = [results.measures.get(name) for name in effects.outcome]
        seen = np.sqrt([1 if one is None or one.reliability is None else one.reliability for one in measures])
        reach = (np.maximum(-effects.low, effects.high) / seen).max()
        effects_left = f"effects as large as {number(reach)}" if reach < 1 else "even very large effects"
        text += f" This does not show that there is no link: {effects_left} remain possible."
    return text


def size(row: Any) -> str:
    if "[" in row.term:
        return "The difference in SDs"
    if row.high - row.low > TOO_WIDE_TO_SIZE:
        return "An effect of very uncertain size"
    return f"A {'small' if abs(row.mean) < 0.3 else 'moderate' if abs(row.mean) < 0.5 else 'large'} effect"


def finding(results: Results, row: Any) -> Finding:
    measure, symptom = results.measures.get(row.outcome), label(results, row.term)
    outcome = label(results, row.outcome)
    if measure:
        outcome = f"{measure.label} in the {lower_first(measure.task.title)}"
    claim = (
        f"{upper_first(symptom) if '[' in row.term else 'Higher ' + lower_first(symptom)} went with "
        f"{'higher' if row.mean > 0 else 'lower'} {lower_first(outcome)}."
    )
    held = (
        ", with the other dimensions held equal" if len(published.MAIN_MODELS.get(row.model, ())) > 1 else ""
    )
    beta = interval(row.mean, row.low, row.high)
    evidence = f"{size(row)}{held}: β{GLUE}={GLUE}{beta}, n{GLUE}={GLUE}{row.n:,}."
    if pd.notna(row.hierarchical_mean):
        inside = interval(row.hierarchical_mean, row.hierarchical_low, row.hierarchical_high)
        evidence += f" Inside the model, which allows for measurement error: {inside}."
    if measure and measure.unreliable:
        evidence += f" {LOW_RELIABILITY}{GLUE}Low reliability ({number(measure.reliability)})."
    if row.doubt:
        evidence += f" Not called clear, because {row.doubt}."
    return Finding(row.standing, claim, evidence)


def findings(results: Results, effects: pd.DataFrame) -> list[Finding]:
    """The strongest, giving every outcome a place before any has a second: symptom scales overlap."""
    passing = effects[effects.standing != ""].sort_values("p")
    turns = passing.assign(tentative=passing.standing != CLEAR, turn=passing.groupby("outcome").cumcount())
    chosen = turns.sort_values(["tentative", "turn", "p"]).head(MOST_FINDINGS).sort_values(["tentative", "p"])
    return [finding(results, row) for row in chosen.itertuples()]


def further_findings(results: Results) -> Iterator[str]:
    if (unlisted := sum(tally(results.effects(MAIN))) - MOST_FINDINGS) > 0:
        yield f"Not listed above: {counted(unlisted, 'further link')}, shown with each task."
    for fits in results.fitted:
        if fits.comparisons:
            yield (
                f"{fits.task.title}: the "
                f"{comparison_verdict([*fits.comparisons.values()][-1], fits.task.model.name)}"
            )
    for task, replication in results.replications.items():
        yield f"{task.title}: {lower_first(replication_verdict(results, replication))}"
    for task, pls in results.pls.items():
        if isinstance(pls, Pls):
            yield f"{task.title}: {pls_verdict(pls)}"
    for row in results.agreement().itertuples():
        yield agreement_verdict(results, row)
    differences = {GROUPS: "group difference"} if results.dataset.tasks else {}
    for family, name in (differences | {FOLLOW_UP: "follow-up test", OWN: "test"}).items():
        if len(effects := results.effects(family)):
            clear, tentative = tally(effects)
            source = {OWN: " from this study's own formulas", GROUPS: " in questionnaires"}.get(family, "")
            yield f"Of {counted(len(effects), name)}{source}: {clear} clear, {tentative} tentative."
    # Nobody recruits for data from elsewhere, unless their analysis file has a rule.
    if results.stopping and (results.dataset.kinds or "stopping" in results.settings.model_fields_set):
        yield f"Stopping rule. {results.stopping.verdict()}"


def summarise(results: Results) -> Summary:
    dataset = results.dataset
    main = results.effects(MAIN if dataset.tasks else GROUPS)
    counts = {
        "visit": len(dataset.missed),
        "task": len({task.family for task in dataset.tasks}),
        "regression": len(results.regressions),
    }
    tiles = [
        (f"{len(results.people):,}", f"of {counted(len(results.dataset.people))} kept"),
        *((f"{n:,}", name + "s" * (n > 1)) for name, n in counts.items() if n),
    ]
    if len(main):
        tiles.append((f"{tally(main)[0]} of {len(main)}", "planned tests clear"))
    return Summary(
        tiles,
        list(misfits(results)),
        headline(results, main),
        list(retest_verdicts(results)),
        findings(results, main),
        list(further_findings(results)),
        list(cautions(results)),
        list(omissions(results)),
    )
