"""Which regressions a dataset gets, and their effects inside each task's hierarchical model."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from analysis.pipeline.fits import Fits
from analysis.pipeline.measures import TaskMeasure, person_draws
from analysis.pipeline.settings import Settings
from analysis.progress import Announce
from analysis.symptoms import published
from analysis.symptoms.design import Regression, build_design
from analysis.symptoms.formulas import OWN, split_call
from analysis.symptoms.hierarchical import hierarchical_effects

AGREEMENT = "agreement"
KEYS = ["family", "model", "outcome", "term"]
HIERARCHICAL = [f"hierarchical_{name}" for name in ("mean", "sd", "low", "high", "ess", "rhat")]
LEAST_ESS, LARGEST_RHAT, FEWEST_PEOPLE = 100, 1.05, 30


def planned_regressions(
    people: pd.DataFrame, fitted: Sequence[Fits], settings: Settings
) -> tuple[pd.DataFrame, list[Regression]]:
    known = set(people.columns[people.notna().any()])
    tasks = [fits.task for fits in fitted]
    outcomes = {
        task.column(name): [
            c for c in dict.fromkeys((*settings.covariates, *task.family.covariates)) if c in known
        ]
        for task in tasks
        for name in task.family.outcomes
        if task.column(name) in known
    }
    main = published.MAIN_MODELS | {
        name: (name,) for name in settings.symptoms if name not in published.MAIN_SYMPTOMS
    }
    further = [name for name in published.FURTHER_COVARIATES if name in known - set(settings.covariates)]
    people, regressions = published.published_regressions(people, outcomes, further, main)
    for first, second in itertools.combinations(tasks, 2):
        for name in first.family.key_measures:
            if name in second.family.key_measures and {first.column(name), second.column(name)} <= known:
                regressions.append(
                    Regression(second.column(name), ((first.column(name),),), (), name, AGREEMENT)
                )
    return people, regressions


def add_hierarchical(
    table: pd.DataFrame,
    people: pd.DataFrame,
    regressions: Sequence[Regression],
    measures: Mapping[str, TaskMeasure],
    fitted: Sequence[Fits],
    seed: int,
    announce: Announce,
) -> pd.DataFrame:
    """Main and own regressions again, inside the model. Those that share predictors share one sampler."""
    found = []
    for fits in fitted:
        own = {column: measure for column, measure in measures.items() if measure.task is fits.task}
        alike = defaultdict(list)
        for regression in regressions:
            outcome, *predictors = regression.columns()
            if (
                regression.family in (published.MAIN, OWN)
                and outcome in own
                and own[outcome].reliability is not None
                and not any(split_call(name)[1] in own for name in predictors)  # would count the trials twice
            ):
                alike[regression.family, regression.name].append(regression)
        if not alike or (draws := person_draws(fits)) is None:
            continue
        progress = announce(f"{fits.task.title}: symptom effects inside the hierarchical model")
        for done, ((family, model), group) in enumerate(alike.items()):
            progress("Sampling", done / len(alike))
            design = build_design(people, group[0])
            if len(design.outcome) < FEWEST_PEOPLE:
                continue
            columns = {own[regression.outcome].name: regression.outcome for regression in group}
            effects = hierarchical_effects(draws, people.index[design.rows], design, list(columns), seed)
            settled = effects[(effects.ess >= LEAST_ESS) & (effects.rhat <= LARGEST_RHAT)]
            found.append(settled.assign(family=family, model=model, outcome=settled.outcome.map(columns)))
    if not found:
        return table.assign(**dict.fromkeys(HIERARCHICAL, np.nan))
    return table.join(pd.concat(found).set_index(KEYS).add_prefix("hierarchical_"), on=KEYS)
