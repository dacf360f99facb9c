"""A dataset from an export, or from trials collected elsewhere."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.family import Family
from analysis.fitting import Export, Trials, load_visits
from analysis.fitting.export import PARTICIPANTS, STUDY
from analysis.fitting.groups import CONDITION, GROUP, as_categories, memberships
from analysis.fitting.loading import NO_TRIALS, checked_trials, read_task_table
from analysis.fitting.people import to_frame
from analysis.fitting.sittings import split, visits_of
from analysis.fitting.trials import NobodyLeft, groups_of, without
from analysis.fitting.visit_names import at
from analysis.models import families, family
from analysis.own_task.finding import TaskChoice
from analysis.own_task.reading import NoSuchRows
from analysis.pipeline.dataset import Dataset, Emptied
from analysis.pipeline.own_tasks import own_families
from analysis.pipeline.scales import STAND_IN_PREFIX, read_codebook
from analysis.pipeline.settings import Settings, require_known
from analysis.pipeline.tasks import Name, Task
from analysis.symptoms import published
from app.questionnaires.instruments import FACTORS, INSTRUMENTS
from app.questionnaires.scoring import keyed_items
from app.steps import FLAGS
from app.tabular import Table

ABSENT, SCREENED = "did not come", "came only to a visit without a task"


def wanted_columns(settings: Settings) -> set[str]:
    covariates = {name for task in families() for name in task.covariates}
    quality = {f"{factor}_r2" for factor in FACTORS}
    return {*settings.named_columns(), *settings.covariates, *published.COLUMNS, *covariates, *quality}


def _task(name: Name, trials: Trials, settings: Settings, design: Mapping[str, Any]) -> Task:
    found = trials.family
    choice = settings.models.get(found.task, found.default_model)
    if found.files:  # A lab's file is the whole task, and its step's settings say nothing of the design.
        return Task(name, trials, found.default_model if choice.endswith(".py") else choice)
    return Task(name, trials, choice, design)


def from_export(folder: Path, settings: Settings, models: Path | None = None) -> Dataset:
    export = Export(folder)
    table, visits = export.participants, export.visits
    runs = _runs(export, settings)
    everyone, kept = pd.Index(runs.participant.unique(), name="participant"), table.subset(runs.reason == "")

    codebook = read_codebook(export)
    wanted = {*wanted_columns(settings), *codebook.visits, *codebook.repeats, *codebook.answers}
    by_visit = {visit: kept.subset(visits_of(kept) == visit) for visit in visits}
    arms = as_categories([memberships(rows, [GROUP, CONDITION]) for rows in by_visit.values()])
    groups = arms.filter([GROUP])
    people = to_frame(kept, wanted - {*groups}, visits).reindex(everyone).join(groups)
    stand_ins = table.frame.filter(regex=f"^{STAND_IN_PREFIX}")
    dataset = Dataset(
        title=export.study.title or folder.resolve().name,
        people=people,
        columns=table.columns,
        files=[path for path in (folder / STUDY, export.data / PARTICIPANTS) if path.exists()],
        visits=visits,
        conditions=arms.filter([CONDITION]),
        skipped=_reasons(runs[~runs.participant.isin(kept.text("participant"))]),
        items={visit: _trait_items(rows) for visit, rows in by_visit.items()},
        labels=dict(codebook.labels),
        codebook=codebook,
        kinds=pd.Series(table.text("kind"))[~runs.participant.duplicated()].value_counts().to_dict(),
        flags=runs[runs.reason == ""].groupby("participant")["flags"].agg(lambda each: sorted({*each.sum()})),
        on_stand_ins=runs.participant[(stand_ins != "").any(axis=1)].nunique(),
    )
    left_out = {visit: _reasons(runs[runs.visit == visit]) for visit in visits}
    labs, dataset.undescribed = own_families(export, settings, models)
    task_visits = _add_tasks(dataset, export, [*map(family, export.tasks()), *labs], left_out, settings)
    if len(visits) > 1:
        came = runs.groupby("participant").visit.agg(set).to_dict()
        for person, own in came.items():
            if task_visits and len(own) == 1 and not own & task_visits:
                dataset.skipped.setdefault(person, SCREENED)
        for visit in visits:
            absent = {person: ABSENT for person, own in came.items() if visit not in own}
            dataset.missed[visit] = absent | left_out[visit]
    dataset.groups = settings.chosen("groups", tuple(groups))
    dataset.symptoms = settings.chosen("symptoms", (*codebook.own_scores, *groups))
    return dataset


def _runs(export: Export, settings: Settings) -> pd.DataFrame:
    """Each run's participant, visit and flags, and the `reason` for leaving it out, if there is one."""
    require_known("exclude_flags", settings.exclude_flags, [*FLAGS, *export.study.rules])
    table = export.participants
    runs = pd.DataFrame({"participant": table.text("participant"), "visit": visits_of(table)})
    table.unique({name: runs[name] for name in runs if name in table}, "Export the study again.")
    runs["flags"] = table.frame.get("flags", pd.Series("", runs.index)).str.split()
    raised_ever = runs.groupby("participant")["flags"].sum().to_dict()
    skipped = {visit: export.skipped(visit) for visit in export.visits}

    def reason(person: str, visit: str, flags: list[str]) -> str:
        raised = {*flags, *(set(raised_ever[person]) - set(FLAGS))}  # A rule's flag describes the person.
        flagged = (
            f"flagged ({FLAGS.get(flag, flag).lower()})" for flag in settings.exclude_flags if flag in raised
        )
        return skipped[visit].get(person) or next(flagged, "")

    return runs.assign(reason=[reason(*run) for run in runs.itertuples(index=False)])


def _reasons(runs: pd.DataFrame) -> dict[str, str]:
    lost = runs[runs.reason != ""].drop_duplicates("participant")
    return dict(zip(lost.participant, lost.reason, strict=True))


def _trait_items(runs: Table) -> pd.DataFrame:
    parts = {part for instrument in INSTRUMENTS.values() for part in instrument.parts} - {"sticsa_state"}
    items = [
        name for name in runs.columns if name.rpartition("_")[0] in parts and name.split("_")[-1].isdigit()
    ]
    return keyed_items(to_frame(runs, items)).dropna(axis=1, how="all")


def _add_tasks(
    dataset: Dataset,
    export: Export,
    tasks: Sequence[Family],
    left_out: Mapping[str, Mapping[str, str]],
    settings: Settings,
) -> set[str]:
    """Returns the visits that have any."""
    visits = set()
    for task in tasks:
        dataset.files.append(export.path(task.table))
        sittings = split(read_task_table(export.path(task.table), task), export.visits, by_step=True)
        rowless = 0
        for sitting in sittings:
            name = Name.of(task, sitting.visit, sitting.step, [one.visit for one in sittings])
            visits.add(sitting.visit)
            try:
                trials = without(checked_trials(sitting, task, export), left_out.get(sitting.visit, {}))
            except NobodyLeft as nobody:
                dataset.emptied[name.title] = Emptied(sitting.visit, nobody.excluded)
            except NoSuchRows:  # A lab's task may also serve as a step of practice.
                if (rowless := rowless + 1) == len(sittings):
                    raise
                people = sitting.rows.text("participant")
                dataset.emptied[name.title] = Emptied(sitting.visit, dict.fromkeys(people, NO_TRIALS))
            else:
                design = export.study.designs.get((sitting.visit, sitting.step), {})
                dataset.tasks.append(_task(name, trials, settings, design))
    return visits


def from_trials(
    source: Path,
    task: TaskChoice,
    settings: Settings,
    columns: Mapping[str, str],
    if_present: Mapping[str, str],
    options: Mapping[str, Any],
) -> Dataset:
    """Trials collected elsewhere. Whatever else is known of the people comes from `--people`."""
    require_known("exclude_flags", settings.exclude_flags, list(FLAGS))
    visits = load_visits(source, task, columns, if_present=if_present, **options)
    came = {visit: [*trials.frame.participant.unique(), *trials.excluded] for visit, trials in visits.items()}
    everyone = pd.Index([person for own in came.values() for person in own], name="participant").unique()
    read = sorted({name for trials in visits.values() for name in trials.read})
    files = [source / name for name in read] if source.is_dir() else [source]
    dataset = Dataset(source.resolve().stem, pd.DataFrame(index=everyone), [], files, list(visits))
    for visit, trials in visits.items():
        dataset.tasks.append(
            _task(Name.of(trials.family, visit, "", list(visits)), trials, settings, options)
        )
        known = trials.family.describe(trials.frame).filter(trials.family.covariates)
        if len(visits) > 1:
            known = known.add_suffix(at("", visit))
            dataset.missed[visit] = dict.fromkeys(everyone.difference(came[visit]), ABSENT)
        dataset.people = dataset.people.join(known)
    groups = groups_of(visits)
    dataset.people = dataset.people.join(groups)
    dataset.columns = list(dataset.people)
    dataset.groups, dataset.symptoms = (settings.chosen(key, tuple(groups)) for key in ("groups", "symptoms"))
    return dataset
