"""Which regressions a dataset gets."""

import itertools
from collections.abc import Sequence

import pandas as pd

from analysis.pipeline.fits import Fits
from analysis.pipeline.settings import Settings
from analysis.symptoms import published
from analysis.symptoms.design import Regression

AGREEMENT = "agreement"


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
        for name in task.outcomes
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
                    Regression(
                        second.column(name), ((first.column(name),),), (), first.column(name), AGREEMENT
                    )
                )
    return people, regressions
