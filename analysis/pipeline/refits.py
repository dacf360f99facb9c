"""A task's model fitted again with predictors in its population: symptoms, or groups."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.pipeline.dataset import Dataset
from analysis.pipeline.fits import Fitter
from analysis.pipeline.measures import TaskMeasure
from analysis.pipeline.settings import Settings
from analysis.symptoms.design import NotEstimable, Regression, build_design
from analysis.symptoms.formulas import OWN, split_call
from analysis.symptoms.published import MAIN
from analysis.symptoms.regression import LEVEL

KEYS = ["family", "model", "outcome", "term"]
NUMBERS = ["mean", "sd", "low", "high", "ess", "rhat"]
HIERARCHICAL = [f"hierarchical_{name}" for name in NUMBERS]
FEWEST_PEOPLE = 30


@dataclass(frozen=True)
class Groups:
    column: str
    people: pd.Series  # how many are in each
    effects: pd.DataFrame
    levels: pd.DataFrame


def add_hierarchical(
    table: pd.DataFrame,
    people: pd.DataFrame,
    regressions: Sequence[Regression],
    measures: Mapping[str, TaskMeasure],
    fitters: Sequence[Fitter],
    which: str,
) -> tuple[pd.DataFrame, list[str]]:
    """Main and own regressions again, inside the model, and an account of refits that were not possible."""
    passing = set(table[table.p_holm < LEVEL].set_index(KEYS[:3]).index)
    found, failures = [], []
    for fitter in fitters if which != "none" else ():
        own = {column: measure for column, measure in measures.items() if measure.task is fitter.task}
        for (family, model), alike in _by_predictors(regressions, own).items():
            if which == "findings" and not any(
                (family, model, one.outcome) in passing and own[one.outcome].bears_findings for one in alike
            ):
                continue
            try:
                effects = _inside(fitter, people, alike, own)
            except NotEstimable as reason:
                failures.append(f"{fitter.task.title}, the refit with “{model}” inside the model: {reason}.")
            else:
                found.append(effects.assign(family=family, model=model))
    if not found:
        return table.assign(**dict.fromkeys(HIERARCHICAL, np.nan)), failures
    inside = pd.concat(found).set_index(KEYS)[NUMBERS].add_prefix("hierarchical_")
    return table.join(inside, on=KEYS), failures


def _by_predictors(
    regressions: Sequence[Regression], own: Mapping[str, TaskMeasure]
) -> dict[tuple[str, str], list[Regression]]:
    alike = defaultdict(list)
    for regression in regressions:
        outcome, *predictors = regression.columns()
        if (
            regression.family in (MAIN, OWN)
            and outcome in own
            and not own[outcome].model_free
            and own[outcome].reliability is not None
            and not any(split_call(name)[1] in own for name in predictors)  # would count the trials twice
        ):
            alike[regression.family, regression.name].append(regression)
    return alike


def _inside(
    fitter: Fitter, people: pd.DataFrame, alike: Sequence[Regression], own: Mapping[str, TaskMeasure]
) -> pd.DataFrame:
    design = build_design(people, alike[0])
    terms = pd.DataFrame(design.matrix, people.index[design.rows], design.names)
    if len(terms) < FEWEST_PEOPLE:
        raise NotEstimable(f"it needs {FEWEST_PEOPLE} people")
    effects = fitter.refit(alike[0].name, terms)[0].rename(columns={"covariate": "term"})
    # The engine gives effects per SD of a term, and the design's contrasts and products have other SDs.
    effects[NUMBERS[:4]] = effects[NUMBERS[:4]].div(effects.term.map(terms.std()), axis=0)
    outcomes = pd.DataFrame(
        [(own[one.outcome].name, one.outcome) for one in alike], columns=["parameter", "outcome"]
    )
    return effects[effects.term.isin(terms.columns[design.is_effect])].merge(outcomes)


def fit_groups(
    fitter: Fitter, people: pd.DataFrame, column: str, dataset: Dataset, settings: Settings
) -> Groups:
    """Each group's medians, with the covariates held equal."""
    task, sources = fitter.task, dataset.sources(fitter.task.visit)
    column, *wanted = (
        sources.get(name, name) for name in (column, *settings.covariates, *task.family.covariates)
    )
    if column not in people:
        raise NotEstimable("nobody has one")
    covariates = tuple((name,) for name in dict.fromkeys(wanted) if name in people and name != column)
    outcome = task.column(task.model.personal[0].name)
    design = build_design(people, Regression(outcome, ((column,),), covariates))
    terms = pd.DataFrame(design.matrix, people.index[design.rows], design.names)
    terms = terms.drop(columns=terms.columns[design.is_effect]).join(people[column])
    effects, levels = fitter.refit(column, terms)
    contrasts = effects[effects.covariate.str.startswith(f"{column}[")]
    return Groups(
        column, terms[column].value_counts(sort=False), contrasts, levels[levels.covariate == column]
    )
