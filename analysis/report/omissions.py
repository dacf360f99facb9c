"""For the first page: what is missing from the report, and why."""

from collections import defaultdict
from collections.abc import Iterator

from analysis.fitting.visit_names import origin
from analysis.pipeline.run import Results
from analysis.report.own_task import empty_summaries
from analysis.sentences import joined, lower_first
from analysis.symptoms import published
from analysis.symptoms.design import Regression
from analysis.symptoms.formulas import OWN
from analysis.symptoms.published import MAIN
from app.errors import advice
from app.tabular.formats import counted


def _kinds(regressions: list[Regression]) -> str:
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
            f"The questionnaire answers of {counted(dataset.on_stand_ins)} who saw stand-in statements. "
            f"Those measure nothing validated; {advice('`wary wording`', 'the Wording page')} installs the "
            "real items."
        )
    yield from dataset.undescribed
    yield from empty_summaries(results)
    for title in dataset.emptied:
        yield f"{title}: nobody is left after the exclusions."
    if not (dataset.tasks or dataset.emptied or dataset.undescribed or dataset.score_columns(people)):
        yield "All models: the data hold no task trials."
    for fits in results.fitted:
        for run in (run for run in fits.runs if not run["converged"]):
            own = (run["model"], run["method"]) == (fits.task.model.name, results.method)
            lost = "every model-based result" if own else f"one model of the {run['method']} comparison"
            yield f"{fits.task.title}: {lost}. {run['failure']}"
    known = {origin(name, dataset.visits)[0] for name in people.columns[people.notna().any()]}
    absent = [name for name, columns in published.PUBLISHED_MODELS.items() if not known & set(columns)]
    if absent and dataset.tasks:
        yield f"Regressions on {joined(map(lower_first, absent))}: nobody has these scores."
    wanted = [*results.settings.covariates, *(c for task in dataset.tasks for c in task.family.covariates)]
    if len(results.effects(MAIN)) and (absent := [c for c in dict.fromkeys(wanted) if c not in known]):
        yield f"Adjustment for {joined(absent).replace('_', ' ')}: not recorded."
    reasons = defaultdict(list)
    for regression, reason in results.skipped.items():
        reasons[regression.family == OWN and regression.name, reason].append(regression)
    for (name, reason), group in reasons.items():
        which = f"The formula “{name}”" if name else f"{counted(len(group), 'regression')} ({_kinds(group)})"
        yield f"{which}: {reason}."
    yield from results.failed_refits
    for task, pls in results.pls.items():
        if isinstance(pls, str):
            yield f"{task.title}, PLS: {pls}."
