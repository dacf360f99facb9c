"""For the first page: how far to trust the findings, and what is missing."""

from collections import defaultdict
from collections.abc import Iterator

from analysis.pipeline.dataset import Task
from analysis.pipeline.measures import TaskMeasure
from analysis.pipeline.run import Results
from analysis.report.words import (
    LOW_RELIABILITY,
    count,
    joined,
    label,
    lower_first,
    number,
    persons,
)
from analysis.symptoms import published
from analysis.symptoms.design import Regression
from analysis.symptoms.formulas import OWN
from analysis.symptoms.published import MAIN

SMALL_SAMPLE = 100
OUTLYING = 6  # SDs from the mean


def unreliable(results: Results, task: Task) -> list[TaskMeasure]:
    return list({m.name: m for m in results.measures_of(task).values() if m.unreliable}.values())


def reliability_warning(measures: list[TaskMeasure]) -> str:
    listed = joined(f"{number(m.reliability)} for {lower_first(m.label)}" for m in measures)
    return (
        f"reliability is only {listed}. The data say little about how people differ there, and such "
        f"effects are marked {LOW_RELIABILITY}."
    )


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
        weak = unreliable(results, task)
        if named := [m for m in weak if m in outcomes or m.name in task.family.outcomes]:
            yield f"{task.title}: {reliability_warning(named)}"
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


def kinds(regressions: list[Regression]) -> str:
    """A few of the models' names, to show what sort they are."""
    names = list(dict.fromkeys(lower_first(one.name) for one in regressions))
    return "; ".join(names[:2]) + "; and others" * (len(names) > 2)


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
        yield f"Adjustment for {joined(absent).replace('_', ' ')}: not recorded."
    reasons = defaultdict(list)
    for regression, reason in results.skipped.items():
        reasons[regression.family == OWN and regression.name, reason].append(regression)
    for (name, reason), group in reasons.items():
        which = f"The formula “{name}”" if name else f"{count(len(group), 'regression')} ({kinds(group)})"
        yield f"{which}: {reason}."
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
