"""Fitting one model or several, and gathering what a task has to say about each fit."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis import inference
from analysis.family import Check, Curve, Family
from analysis.fitting import predictive
from analysis.fitting.covariates import grouping
from analysis.fitting.loading import load_visits
from analysis.fitting.result import Result
from analysis.fitting.trials import Trials
from analysis.fitting.visits import VisitsResult, with_joint
from analysis.own_task.finding import TaskChoice, find_family, options_of
from analysis.progress import Progress
from analysis.sentences import lower_first

POOR_RELIABILITY = 0.5
UNCHECKED = pd.DataFrame()


def fit_trials(
    trials: Trials,
    model: Any = None,
    method: str = "mcmc",
    seed: int = 0,
    progress: Progress | None = None,
    with_accuracy: bool = False,
    with_predictive_draws: bool = False,
    **engine_options: Any,
) -> Result:
    """Raises NotConvergedError rather than give an unsettled fit. Comparing models needs `with_accuracy`."""
    chosen = trials.model(model)
    found = inference.fit(
        chosen, trials.people(chosen), method=method, seed=seed, progress=progress, **engine_options
    )
    family, frame, checked = trials.family, trials.frame, predictive.check(trials, found)
    people = found.people
    for measures in (family.describe(frame), family.assess(frame, found), checked.people):
        people = (
            people.join(measures.drop(columns=people.columns, errors="ignore")) if measures.size else people
        )
    checks = [asdict(check) for check in family.checks(people) if check.people > 1]
    extra = predictive.arviz_groups(trials, found) if with_predictive_draws else {}
    return Result(
        parameters=people.rename_axis("participant"),
        group=found.group,
        effects=found.effects,
        levels=found.levels,
        latents=family.latents(frame, found),
        curves=_curve_table(family.curves(frame, found)),
        predictive=checked.table,
        checks=pd.DataFrame(checks, columns=[column.name for column in fields(Check)]),
        excluded=pd.DataFrame(list(trials.excluded.items()), columns=["participant", "reason"]),
        diagnostics=diagnostics(trials, found, checked.table) | {"split_half": family.split_half(frame)},
        draws=found.draws.assign(extra),
        accuracy=found.accuracy if with_accuracy else None,
        checkpoint=found.checkpoint,
    )


def diagnostics(trials: Trials, found: inference.Fit, checked: pd.DataFrame = UNCHECKED) -> dict[str, Any]:
    warnings = _warnings(trials.family, found.diagnostics.reliability, len(found.participants))
    if misfit := predictive.misfit(checked):
        warnings.insert(0, misfit_warning(found.model.name, checked))
    return {
        "warnings": warnings,
        "misfit": misfit,
        "checked": not checked.empty,
        "task": trials.family.task,
        "model": found.model.name,
        "description": found.model.description,
        "people": len(found.participants),
        "simulated": trials.simulated,
        **asdict(found.diagnostics),
        "notes": trials.notes,
        "files_not_read": dict(trials.unread),
        **_own_task(trials.family),
    }


def _own_task(family: Family) -> dict[str, Any]:
    measures = {name: asdict(measure) for name, measure in family.measures.items()}
    return {"own_task": {"title": family.title, "measures": measures}} if family.files else {}


def misfit_warning(model: str, table: pd.DataFrame) -> str:
    failed = "; ".join(map(lower_first, table.panel[table.failed].unique()))
    return (
        f"The {model} model does not play as these people did. Its simulated games differ in: {failed}. "
        "Its parameters may not mean what their names say."
    )


def _warnings(family: Family, reliability: Mapping[str, float | None], people: int) -> list[str]:
    if people == 1:
        return [
            "With one person, reliability is unknown and estimates lean on the prior. Read their intervals."
        ]
    return [
        f"{name} is poorly identified (reliability {value:.2f}): "
        "these data say little about how people differ in it."
        for name in family.key_measures
        if (value := reliability.get(name)) is not None and value < POOR_RELIABILITY
    ]


def _curve_table(curves: Iterable[Curve]) -> pd.DataFrame:
    tables = [
        pd.DataFrame(
            {name: np.asarray(value) if np.ndim(value) else value for name, value in vars(curve).items()}
        )
        for curve in curves
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def reading_options(family: Family, options: dict[str, Any]) -> dict[str, Any]:
    """Take the options that concern reading out of `options`, which leaves the engine's."""
    names = {"columns", "step", "visit", "repeats", "skip_faulty", *(one.name for one in options_of(family))}
    return {name: options.pop(name) for name in list(options) if name in names}


def joint_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in ("method", "seed", "target_ess", "max_sweeps") if name in options}


def fit(
    data: str | Path | pd.DataFrame, task: TaskChoice, model: Any = None, joint: bool = True, **options: Any
) -> Result | VisitsResult:
    """`wary fit` for notebooks. `options` are those of `load_visits` and `fit_trials`."""
    family = find_family(task)
    visits = load_visits(data, family, **reading_options(family, options))
    results = {visit: fit_trials(trials, model, **options) for visit, trials in visits.items()}
    if len(results) == 1:
        return results.popitem()[1]
    apart = VisitsResult(results, grouping(visits, options.get("covariates")))
    return with_joint(apart, visits, model, **joint_options(options)) if joint else apart
