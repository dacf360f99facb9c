"""Gathering an analysis's inputs, and refusing a mistake in them now rather than after the fits."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from analysis.fitting import Export
from analysis.fitting.groups import as_groups
from analysis.fitting.people import join_people, read_people, split_columns
from analysis.fitting.visit_names import origin
from analysis.models import task_names
from analysis.own_task.finding import TaskChoice, find_family
from analysis.pipeline.dataset import Dataset
from analysis.pipeline.measures import add_measures, spellings
from analysis.pipeline.reading import from_export, from_trials, wanted_columns
from analysis.pipeline.settings import Settings, require_known
from analysis.sentences import upper_first
from analysis.symptoms.formulas import columns_of, own_regressions
from app.errors import WaryError, advice
from app.tabular.header import listed


def load_dataset(
    source: Path,
    settings: Settings,
    people: Path | None,
    columns: Mapping[str, str],
    task: TaskChoice | None,
    task_options: Mapping[str, Any],
    models: Path | None = None,
) -> Dataset:
    """`source` is an export, or with `task` a table. Each of `columns` applies to the files that have it."""
    export = Export.holding(source)
    if export and (task or task_options):
        raise WaryError(
            "--task and the tasks' options are for tables from elsewhere. An export needs neither. "
            "For the model of a task of your own, give the study's folder as --models."
        )
    if models and not export:
        raise WaryError(
            "--models is for an export. With a table from elsewhere, give the task's file as --task."
        )
    family = find_family(task) if task else None
    labs = export.study.own_tasks if export else [family.task] if family else []
    require_known("models", settings.models, [*task_names(), *labs])
    if export:
        dataset = from_export(export.folder, settings, models)
    elif family:
        required, columns = split_columns(columns, people)
        dataset = from_trials(source, family, settings, required, columns, task_options)
    else:
        raise WaryError(
            f"{source} is not an export. Make one with `wary export STUDY --out DIR`, or give --task for a "
            "table of trials from elsewhere."
        )
    hint = advice("Add your own columns with --people FILE.", "")
    if people:
        table = read_people(people, columns)
        hint = f"{table.source} has: {listed(table.columns, 12)}."
        dataset.people = join_people(
            dataset.people, table, wanted_columns(settings), dataset.notes, dataset.visits
        )
        dataset.columns = [*dataset.columns, *table.columns]
        headings = {name: upper_first(heading.replace("_", " ")) for name, heading in table.headers.items()}
        dataset.labels = headings | dataset.labels
        dataset.files.append(people)
    dataset.files += [task.file for task in dataset.tasks if task.file]
    dataset.files += [file for task in dataset.tasks for file in task.family.files]
    grouping = [name for name in dataset.people if origin(name, dataset.visits)[0] in dataset.groups]
    dataset.people = as_groups(dataset.people, grouping)
    check_names(dataset, settings, hint)
    return dataset


def check_names(dataset: Dataset, settings: Settings, otherwise: str) -> None:
    """`otherwise` is what to say of an unknown name that is like no other."""
    names, shared = spellings(dataset.tasks, dataset.people.columns)
    by_visit: dict[str, list[str]] = {}
    for column in dataset.people:
        if (found := origin(column, dataset.visits))[1]:
            by_visit.setdefault(found[0], []).append(column)
    for name in sorted(
        {name for one in settings.regressions.values() for name in columns_of(one)} & {*by_visit}
    ):
        raise WaryError(
            f"A formula names {name}, which differs by visit. Write {' or '.join(by_visit[name])}."
        )
    known = {*dataset.columns, *dataset.people, *by_visit, *names} - {"participant", "visit"}
    for name in sorted(settings.named_columns() - known):
        close = shared.get(name) or difflib.get_close_matches(name, known)
        hint = f"Did you mean {' or '.join(close)}?" if close else " ".join(dataset.undescribed) or otherwise
        raise WaryError(
            f"The analysis file names {name}, which is no column or measure of these data. {hint}"
        )
    own_regressions(settings.regressions, add_measures(dataset.retained, names, [])[0], ())
