"""One section for each task, built from what its family declares."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from analysis.fitting import Result
from analysis.fitting.plots import behaviour_figure, comparison_figure, predictive_figure
from analysis.fitting.run import misfit_warning
from analysis.pipeline.fits import LEADING_SE, MOST_LEADERS, Fits
from analysis.pipeline.run import Results
from analysis.pipeline.tasks import Task
from analysis.report import drawings
from analysis.report.caveats import reliability_warning, unreliable
from analysis.report.document import Block, Heading, Picture, Table, Text
from analysis.report.effects import MARK, effects_table, forest, labelled
from analysis.report.own_task import summary_blocks
from analysis.report.sample import describe, rainclouds
from analysis.report.verdicts import comparison_verdict, pls_verdict
from analysis.report.words import GLUE, METHOD_NAMES, interval, label, number
from analysis.sentences import joined, lower_first, upper_first
from analysis.symptoms import published
from analysis.symptoms.pls import Pls


def measure_blocks(results: Results, task: Task, result: Result | None) -> Iterator[Block]:
    order = dict.fromkeys([*task.outcomes, *task.family.measures, *task.measures])
    values = results.people.filter([task.column(name) for name in order]).dropna(axis=1, how="all")
    if values.empty:
        return
    yield Heading("What was measured")
    table = describe(values)
    measures = [results.measures[column] for column in values]
    table["reliability"] = pd.Series([measure.reliability for measure in measures], dtype=float)
    meanings = {name: measure.meaning for name, measure in task.measures.items()}
    shown = {
        "Measure": [label(results, column, with_task=False) for column in values],
        "Column": [measure.name for measure in measures],
        "Meaning": [meanings.get(measure.name, "") for measure in measures],
        "Median": [number(value, 3) for value in table["median"]],
        "SD": [number(value, 3) for value in table.sd],
        "Reliability": table.reliability.map(number),
    }
    caption = "Reliability is the share of the differences between people that their estimates capture."
    caption += f" {MARK}" * any(measure.unreliable for measure in measures)
    for column in values.filter(published.MEDIANS):
        name = lower_first(results.measures[column].label)
        caption += f" The published median of {name} is {published.MEDIANS[column]}."
    yield Table(
        f"{task.key}_measures",
        f"Measures, with the {task.model.name} model" if task.choice else "Measures",
        pd.DataFrame(shown),
        table,
        caption,
    )
    yield from summary_blocks(results, task)
    if result:
        group = result.group
        shown = {
            "Parameter": group.parameter,
            "Quantity": group.quantity.replace({"sd": "SD, on the unbounded scale", "value": "shared value"}),
            "Mean [95% interval]": [
                f"held at {number(row.mean)}" if row.held else interval(row.mean, row.low, row.high)
                for row in group.itertuples()
            ],
            "ESS": [number(value, 0) for value in group.ess],
            "R-hat": [number(value, 3) for value in group.rhat],
        }
        yield Table(f"{task.key}_group", "The group's parameters", pd.DataFrame(shown), group, folded=True)
    plotted = [m.reliability is not None or m.name in task.outcomes for m in measures]
    clouds = {label(results, column, with_task=False): values[column] for column in values.columns[plotted]}
    if clouds:
        yield rainclouds(f"{task.key}_rainclouds", "How people differ", clouds, values)


def predictive_picture(key: str, result: Result) -> Picture:
    failed, total = len(result.diagnostics["misfit"]), result.predictive.check.nunique()
    caption = (
        f"The {result.model} model played everyone's whole game again, many times. It "
        f"{f'fails {failed} of the' if failed else 'passes all'} {total} checks. A check fails where a dot "
        "lies outside the band by enough to matter."
    )
    draw = partial(predictive_figure, "", result.predictive)
    return Picture(
        f"{key}_predictive", f"Games simulated from {result.model}", caption, draw, result.predictive
    )


def behaviour_blocks(task: Task, result: Result) -> Iterator[Block]:
    yield Heading("Does the model describe what people did?")
    if len(result.predictive):
        yield predictive_picture(task.key, result)
    if len(checks := result.checks):
        shown = pd.DataFrame(
            [
                (
                    row.claim,
                    row.quantity,
                    interval(row.mean, row.low, row.high),
                    f"{row.people:,}{GLUE}of{GLUE}{len(result.parameters):,}",
                    "yes" if row.low > 0 else "no evidence",
                )
                for row in checks.itertuples()
            ],
            columns=["Expected", "Quantity", "Mean [95% interval]", "People", "Holds"],
        )
        yield Table(f"{task.key}_checks", "Checks", shown, checks)
    if len(result.curves):
        draw = partial(behaviour_figure, "", result.curves, result.parameters, task.measures)
        caption = (
            f"What people did, beside what the {task.model.name} model predicts with their fitted parameters."
        )
        yield Picture(f"{task.key}_behaviour", "Model against behaviour", caption, draw, result.curves)


def comparison_blocks(results: Results, fits: Fits) -> Iterator[Block]:
    if not fits.comparisons:
        return
    key = fits.task.key
    yield Heading("Which model predicts best?")
    screened = ""
    if results.method != "variational" and "variational" in fits.comparisons:
        refitted = joined(run["model"] for run in fits.runs if run["method"] == results.method)
        screened = (
            "All models were screened variationally. Then the chosen model and at most "
            f"{MOST_LEADERS} leaders, within {LEADING_SE} standard errors of the best, were refitted "
            f"by {METHOD_NAMES[results.method]}: {refitted}. "
        )
    yield Text(
        f"{screened}The {comparison_verdict([*fits.comparisons.values()][-1], fits.task.model.name)} The "
        "criteria judge predictions of further trials from these same people, not of new people."
    )
    table = pd.concat(fits.comparisons, names=["method", None]).reset_index("method")
    descriptions = {name: model.description for name, model in fits.task.models().items()}
    for method, rows in fits.comparisons.items():
        draw = partial(comparison_figure, "", rows, descriptions)
        caption = "Best first. A model whose line crosses zero is not clearly worse than the best."
        yield Picture(
            f"{key}_comparison_{method}",
            f"Models compared, by {METHOD_NAMES[method]} fits",
            caption,
            draw,
            rows,
        )
    numbers = {
        "WAIC": "waic",
        "Difference": "waic_difference",
        "SE": "waic_difference_se",
        "LOO": "elpd_loo",
        "People best fitted": "people_best",
    }
    shown = {"Method": list(table.method.map(METHOD_NAMES)), "Model": list(table.model)}
    shown |= {title: [number(value, 0) for value in table[name]] for title, name in numbers.items()}
    yield Table(f"{key}_comparison", "WAIC and PSIS-LOO", pd.DataFrame(shown), table, folded=True)


def pls_blocks(results: Results, task: Task, pls: Pls) -> Iterator[Block]:
    yield Heading("Do single questionnaire items predict the measures?")
    yield Text(
        f"Partial least squares was trained on {pls.n_train:,} people and tested on {pls.n_test:,} others. "
        f"Cross-validation chose {pls.components} of {len(pls.cross_validated_mse)} components. The "
        f"held-out MSE was {number(pls.mse, 3)}, against {number(pls.baseline_mse, 3)} for guessing the "
        f"mean. So {pls_verdict(pls)}"
    )
    errors = pd.concat(
        {
            "cross_validated": pd.Series(pls.cross_validated_mse, range(1, len(pls.cross_validated_mse) + 1)),
            "held_out": pd.Series({pls.components: pls.mse}),
            "shuffled": pd.Series(pls.shuffled_mse, range(1, len(pls.shuffled_mse) + 1)),
        },
        names=["kind", "number"],
    ).reset_index(name="mse")
    caption = (
        f"The actual error beside those of {len(pls.shuffled_mse):,} fits to shuffled training outcomes."
    )
    yield Picture(
        f"{task.key}_pls_test",
        "PLS and its permutation test",
        caption,
        partial(drawings.pls_test, pls),
        errors,
    )
    outcomes = pls.outcome_loadings.component_1.rename(
        lambda name: label(results, task.column(name), with_task=False)
    )
    caption = "Items are keyed, so higher means more symptoms. Loadings are from the training set."
    if not pls.predicts:
        caption += " The test was not passed, so the task measures' loadings may be noise."
    loadings = pd.concat({"item": pls.item_loadings, "measure": pls.outcome_loadings}, names=["kind", "name"])
    draw = partial(drawings.pls_loadings, pls.item_loadings.component_1, outcomes)
    yield Picture(
        f"{task.key}_pls_loadings", "Loadings on the first component", caption, draw, loadings.reset_index()
    )


def task_blocks(results: Results, fits: Fits) -> Iterator[Block]:
    task = fits.task
    if fits.result and fits.result.diagnostics["misfit"]:
        yield Text(misfit_warning(fits.result.model, fits.result.predictive), "caution")
    if weak := [measure for measure in unreliable(results, task) if measure.name in task.family.key_measures]:
        yield Text(upper_first(reliability_warning(weak)), "caution")
    elif fits.result and len(fits.result.parameters) == 1:
        yield Text(fits.result.warnings[-1], "caution")
    main, own = results.effects(published.MAIN), list(results.measures_of(task))
    if len(rows := labelled(results, main[main.outcome.isin(own)], with_task=False)):
        yield forest(f"{task.key}_effects", "Symptoms against behaviour", rows)
        yield effects_table(
            f"{task.key}_effects", "The same effects in numbers", rows, with_model=False, folded=True
        )
    yield from measure_blocks(results, task, fits.result)
    if fits.result:
        yield from behaviour_blocks(task, fits.result)
    yield from comparison_blocks(results, fits)
    if isinstance(pls := results.pls.get(task), Pls):
        yield from pls_blocks(results, task, pls)
