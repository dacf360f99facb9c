"""For the first page: how far to trust the findings."""

from collections.abc import Iterator

import pandas as pd

from analysis.fitting import Result
from analysis.fitting.run import misfit_warning
from analysis.pipeline.effects import GROUPS
from analysis.pipeline.measures import BARELY_IDENTIFIED, TaskMeasure
from analysis.pipeline.run import Results
from analysis.pipeline.scales import cronbach_alpha
from analysis.pipeline.tasks import Task
from analysis.report.words import LOW_RELIABILITY, label, number
from analysis.sentences import joined, lower_first
from analysis.symptoms.published import MAIN
from app.errors import advice
from app.tabular.formats import counted

SMALL_SAMPLE = 100
LOW_CONSISTENCY = 0.7
MOST_PEOPLE = 0.9
OUTLYING = 6  # SDs from the mean


def unreliable(results: Results, task: Task) -> list[TaskMeasure]:
    return list({m.name: m for m in results.measures_of(task).values() if m.unreliable}.values())


def reliability_warning(measures: list[TaskMeasure]) -> str:
    listed = joined(f"{number(m.reliability)} for {lower_first(m.label)}" for m in measures)
    text = (
        f"reliability is only {listed}. The data say little about how people differ there, and such "
        f"effects are marked {LOW_RELIABILITY}."
    )
    if any(measure.barely_identified for measure in measures):
        text += f" Below {BARELY_IDENTIFIED}, a measure gives no finding at all."
    return text


def misfits(results: Results) -> Iterator[str]:
    for fits in results.fitted:
        if fits.result and fits.result.diagnostics["misfit"]:
            warning = lower_first(misfit_warning(fits.result.model, fits.result.predictive))
            yield f"{fits.task.title}: {warning} No finding from it is called clear."


def cautions(results: Results) -> Iterator[str]:
    dataset = results.dataset
    if results.method == "variational" and results.has_models:
        yield (
            "The fits are variational approximations. Run again "
            f"{advice('without --method variational', 'with “Full”')} before publishing."
        )
    if dataset.kinds.get("pilot"):
        yield f"The data include {counted(dataset.kinds['pilot'], 'pilot run')}."
    if 0 < (n := len(results.people)) < SMALL_SAMPLE:
        yield f"With {counted(n)}, estimates are rough and only large effects can be seen."
    outcomes = [
        results.measures[name] for name in results.coefficients.outcome.unique() if name in results.measures
    ]
    for fits in results.fitted:
        task = fits.task
        weak = unreliable(results, task)
        if named := [m for m in weak if m in outcomes or m.name in task.outcomes]:
            yield f"{task.title}: {reliability_warning(named)}"
        if fits.result:
            yield from (f"{task.title}: {caution}" for caution in fit_cautions(fits.result))
    for name, items in dataset.codebook.items.items():
        if (
            name in {*results.coefficients.term, *results.coefficients.outcome}
            and (alpha := consistency(results, items)) < LOW_CONSISTENCY
        ):
            yield (
                f"The items of {lower_first(label(results, name))} hang together poorly (α = "
                f"{number(alpha)})."
            )
    used = results.people[list(dict.fromkeys(c for one in results.regressions for c in one.columns()))]
    numbers = used.select_dtypes("number")
    furthest = (numbers - numbers.mean()).abs().max() / numbers.std()
    for name, distance in furthest[furthest > OUTLYING].items():
        yield (
            f"One person lies {distance:.0f} SDs from the mean of {lower_first(label(results, str(name)))}, "
            "and may decide its regressions alone. Look at them in tables/people.csv."
        )
    if len(results.effects(MAIN)) or len(results.effects(GROUPS)):
        yield "These are associations across people. They do not show what causes what."


def consistency(results: Results, items: pd.DataFrame) -> float:
    return cronbach_alpha(items.reindex(results.people.index))


def fit_cautions(result: Result) -> Iterator[str]:
    if not result.diagnostics["checked"]:
        yield (
            f"the {result.model} model has no simulator, so nothing shows that it plays as these people did."
        )
    everyone = len(result.parameters)
    for check in result.checks.itertuples():
        claim, few = lower_first(check.claim), check.people < MOST_PEOPLE * everyone
        basis = f"only {check.people:,} of the {counted(everyone)}"
        if not check.low > 0:
            yield f"the data do not show that {claim}" + (f", though {basis} could show it." if few else ".")
        elif few:
            yield f"the check that {claim} rests on {basis}."
