"""The first page: what was found, how far to trust it, and what is missing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analysis.pipeline.effects import AGREEMENT
from analysis.pipeline.run import Results
from analysis.report.words import (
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
SMALL_SAMPLE = 100
OUTLYING = 6  # SDs from the mean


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
        text += (
            f" {'Another ' if clear else ''}{tentative} would pass alone, but chance gives about "
            f"{number(LEVEL * len(effects), 1)} like that, so treat {'it' if tentative == 1 else 'them'} as "
            "tentative."
        )
    if not clear:
        reach = max(-effects.low.min(), effects.high.max())
        text += (
            f" This does not show that there is no link: effects as large as {number(reach)} remain possible."
        )
    return text


def finding(results: Results, row: Any) -> Finding:
    measure = results.measures[row.outcome]
    size = "small" if abs(row.mean) < 0.3 else "moderate" if abs(row.mean) < 0.5 else "large"
    symptom = label(results, row.term)
    claim = (
        f"{upper_first(symptom) if '[' in row.term else 'Higher ' + lower_first(symptom)} went with "
        f"{'higher' if row.mean > 0 else 'lower'} {lower_first(measure.label)} "
        f"in the {lower_first(measure.task.title)}."
    )
    held = (
        ", with the other dimensions held equal" if len(published.MAIN_MODELS.get(row.model, ())) > 1 else ""
    )
    evidence = f"A {size} effect{held}: β = {interval(row.mean, row.low, row.high)}, n = {row.n:,}."
    if pd.notna(row.hierarchical_mean):
        inside = interval(row.hierarchical_mean, row.hierarchical_low, row.hierarchical_high)
        evidence += f" Allowing for measurement error: {inside}."
    if measure.unreliable:
        evidence += (
            f" {LOW_RELIABILITY} Low reliability ({number(measure.reliability)}): the link may belong to "
            "another of the model's parameters."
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
                f"(PLS, R² = {number(pls.r_squared, 3)}, permutation p = {number(pls.p, 3)})."
            )
    for row in results.effects(AGREEMENT).itertuples():
        first, second = (results.measures[name] for name in (row.term, row.outcome))
        agrees = "agreed" if row.p_holm < LEVEL and row.mean > 0 else "did not clearly agree"
        mark = f" {LOW_RELIABILITY}" * (first.unreliable or second.unreliable)
        yield (
            f"{first.label} {agrees} between the {lower_first(first.task.title)} and the "
            f"{lower_first(second.task.title)}: r = {interval(row.mean, row.low, row.high)}{mark}."
        )
    for family, name in ((FOLLOW_UP, "follow-up test"), (OWN, "test")):
        if len(effects := results.effects(family)):
            clear, tentative = tally(effects)
            source = " from this study's own formulas" if family == OWN else ""
            yield f"Of {count(len(effects), name)}{source}: {clear} clear, {tentative} tentative."
    if results.stopping:
        yield f"Stopping rule. {results.stopping.advice()}"


def cautions(results: Results) -> Iterator[str]:
    dataset = results.dataset
    if results.method == "variational" and results.fitted:
        yield (
            "The fits are variational approximations. Run again without --method variational before "
            "publishing."
        )
    if dataset.kinds.get("pilot"):
        yield f"The data include {count(dataset.kinds['pilot'], 'pilot run')}."
    if 0 < (n := len(results.people)) < SMALL_SAMPLE:
        yield f"With {persons(n)}, estimates are rough and only large effects can be seen."
    outcomes = [
        results.measures[name] for name in results.coefficients.outcome.unique() if name in results.measures
    ]
    for fits in results.fitted:
        task = fits.task
        weak = {m.label: m for m in results.measures.values() if m.task is task and m.unreliable}
        named = [m for m in weak.values() if m in outcomes or m.name in task.family.outcomes]
        if named:
            listed = joined(f"{number(m.reliability)} for {lower_first(m.label)}" for m in named)
            yield (
                f"{task.title}: reliability is only {listed}. The data say little "
                f"about how people differ there, and such effects are marked {LOW_RELIABILITY}."
            )
        for check in fits.result.checks.itertuples() if fits.result else ():
            if not check.low > 0:
                yield f"{task.title}: the data do not show that {lower_first(check.claim)}."
    used = results.people[list(dict.fromkeys(c for one in results.regressions for c in one.columns()))]
    numbers = used.select_dtypes("number")
    furthest = (numbers - numbers.mean()).abs().max() / numbers.std()
    for name, distance in furthest[furthest > OUTLYING].items():
        yield (
            f"One person lies {distance:.0f} SDs from the mean of {lower_first(label(results, str(name)))}, "
            "and may decide its regressions alone. Look at them in tables/people.csv."
        )
    if len(results.effects(MAIN)):
        yield "These are associations across people. They do not show what causes what."


def omissions(results: Results) -> Iterator[str]:
    dataset, people = results.dataset, results.people
    if people.empty:
        yield "Everything but the participant flow: nobody has finished the study and been kept."
        return
    if dataset.on_stand_ins:
        yield (
            f"The questionnaire answers of {persons(dataset.on_stand_ins)} who saw stand-in statements. "
            "Those measure nothing validated; `wary wording` installs the real items."
        )
    for title in dataset.emptied:
        yield f"{title}: nobody is left after the exclusions."
    if not dataset.tasks and not dataset.emptied:
        yield "All models: the data hold no task trials."
    for fits in results.fitted:
        for run in (run for run in fits.runs if not run["converged"]):
            own = (run["model"], run["method"]) == (fits.task.model, results.method)
            lost = "every model-based result" if own else f"one model of the {run['method']} comparison"
            yield f"{fits.task.title}: {lost}. {run['failure']}"
    known = set(people.columns[people.notna().any()])
    expected = {name: columns for name, columns in published.MAIN_MODELS.items() if columns != ("ius27",)}
    if absent := [name for name, columns in expected.items() if not known & set(columns)]:
        yield f"Regressions on {joined(map(lower_first, absent))}: nobody has these scores."
    wanted = [*results.settings.covariates, *(c for task in dataset.tasks for c in task.family.covariates)]
    if len(results.effects(MAIN)) and (absent := [c for c in dict.fromkeys(wanted) if c not in known]):
        yield f"Adjustment for {joined(absent)}: not recorded."
    reasons = defaultdict(list)
    for regression, reason in results.skipped.items():
        reasons[regression.family == OWN and regression.name, reason].append(regression)
    for (name, reason), group in reasons.items():
        yield (
            f"{f'The formula “{name}”' if name else upper_first(count(len(group), 'planned regression'))}: "
            f"{reason}."
        )
    main = results.effects(MAIN)
    modelled = main[[results.measures[name].reliability is not None for name in main.outcome]]
    if len(modelled) and (lacking := int(modelled.hierarchical_mean.isna().sum())):
        yield (
            f"Estimates inside the hierarchical model for {count(lacking, 'main effect')}: there are too few "
            "people, or too little is known of each, for them to settle."
        )
    for task, pls in results.pls.items():
        if isinstance(pls, str):
            yield f"{task.title}, PLS: {pls}."


def summarise(results: Results) -> Summary:
    main = results.effects(MAIN)
    tiles = [
        (f"{len(results.people):,}", f"of {persons(len(results.dataset.people))} kept"),
        (str(len(results.fitted)), "task" if len(results.fitted) == 1 else "tasks"),
        (f"{len(results.regressions):,}", "regressions"),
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
