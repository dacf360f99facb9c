"""Everything that an analysis reads, checked before any fitting starts."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.family import Family, Measure
from analysis.fitting import Export, Trials, load_trials
from analysis.fitting.export import PARTICIPANTS
from analysis.fitting.people import to_frame
from analysis.fitting.trials import NobodyLeft, checked_trials, read_task_table, without
from analysis.inference import Model
from analysis.models import families, family
from analysis.pipeline.scales import STAND_IN_PREFIX, read_codebook
from analysis.pipeline.settings import Settings
from analysis.symptoms import published
from app.errors import WaryError
from app.questionnaires.instruments import FACTORS, INSTRUMENTS
from app.questionnaires.scoring import keyed_items
from app.steps import FLAGS
from app.tabular import column_key


@dataclass(frozen=True, eq=False)
class Task:
    """One task, or one step of a task that the study ran more than once."""

    key: str  # begins the names of its columns and files
    title: str
    trials: Trials
    choice: str  # the chosen model's name, or the file of a user's own
    design: Mapping[str, Any] = field(default_factory=dict)  # its settings in study.toml

    @property
    def family(self) -> Family:
        return self.trials.family

    @property
    def file(self) -> Path | None:
        return Path(self.choice) if self.choice.endswith(".py") else None

    @cached_property
    def model(self) -> Model:
        return self.trials.model(self.choice)

    def models(self) -> dict[str, Model]:
        return {self.model.name: self.model, **self.trials.models()}

    def __getstate__(self) -> dict[str, Any]:
        """A model is compiled code, so another process finds it again from `choice`."""
        return {name: value for name, value in vars(self).items() if name != "model"}

    @property
    def measures(self) -> dict[str, Measure]:
        """A user's parameters are named after themselves."""
        own = {p.name: Measure(p.name.replace("_", " ").capitalize(), p.meaning) for p in self.model.personal}
        return own | dict(self.family.measures)

    @property
    def outcomes(self) -> list[str]:
        """The task's own, and the parameters that a user's model adds."""
        added = [name for name in self.measures if name not in self.family.measures]
        return [*self.family.outcomes, *(added if self.file else ())]

    def column(self, measure: str) -> str:
        return f"{self.key}_{measure}"


@dataclass
class Dataset:
    title: str
    people: pd.DataFrame  # everyone, in the order they took part
    columns: list[str]  # all that could be named, read or not
    files: list[Path]
    tasks: list[Task] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # who is left out of everything, and why
    emptied: dict[str, Mapping[str, str]] = field(default_factory=dict)  # tasks that excluded everyone
    items: pd.DataFrame = field(default_factory=pd.DataFrame)  # keyed trait items
    labels: dict[str, str] = field(default_factory=dict)  # columns in words
    scales: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # each score's keyed items
    kinds: Mapping[str, int] = field(default_factory=dict)
    flags: pd.Series = field(default_factory=lambda: pd.Series(dtype=object))
    on_stand_ins: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def retained(self) -> pd.DataFrame:
        return self.people[~self.people.index.isin(self.skipped)]

    def hashes(self) -> dict[str, str]:
        """By file name, or where files share one, by as much of the path as tells them apart."""
        found, alike = {}, defaultdict(list)
        for path in dict.fromkeys(path.absolute() for path in self.files):
            alike[path.name].append(path)
        for paths in alike.values():
            common = os.path.commonpath([path.parent for path in paths])
            for path in paths:
                with path.open("rb") as file:
                    found[path.relative_to(common).as_posix()] = hashlib.file_digest(
                        file, "sha256"
                    ).hexdigest()
        return found


def wanted_columns(settings: Settings) -> set[str]:
    covariates = {name for task in families() for name in task.covariates}
    quality = {f"{factor}_r2" for factor in FACTORS}
    return {*settings.named_columns(), *settings.covariates, *published.COLUMNS, *covariates, *quality}


def make_task(key: str, title: str, trials: Trials, settings: Settings, design: Mapping[str, Any]) -> Task:
    choice = settings.models.get(trials.family.task, trials.family.default_model)
    task = Task(re.sub(r"\W", "_", column_key(key)), title, trials, choice, design)
    if task.model.name in trials.models() and task.file:
        raise WaryError(
            f"{task.file.name} calls its model {task.model.name}, as Wary does its own. Rename it."
        )
    return task


def read_study(path: Path) -> tuple[str, dict[str, Any]]:
    """The study's title, and each step's settings, as of its latest version."""
    try:
        versions = list(json.loads(path.read_bytes())["protocols"].values()) if path.exists() else []
        steps = [step for version in versions for plan in version["conditions"].values() for step in plan]
        return versions[-1]["title"] if versions else "", {step["name"]: step["settings"] for step in steps}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise WaryError(f"{path} is damaged. Export the study again.") from error


def from_export(folder: Path, settings: Settings) -> Dataset:
    export = Export(folder)
    table, study = export.participants, folder / "study.json"
    title, designs = read_study(study)
    parts = {part for instrument in INSTRUMENTS.values() for part in instrument.parts} - {"sticsa_state"}
    items = [
        name for name in table.columns if name.rpartition("_")[0] in parts and name.split("_")[-1].isdigit()
    ]
    stand_ins = table.frame[[name for name in table.columns if name.startswith(STAND_IN_PREFIX)]]
    people = to_frame(table, wanted_columns(settings))
    codebook = read_codebook(export)
    dataset = Dataset(
        title=title or folder.resolve().name,
        people=people,
        columns=table.columns,
        files=[path for path in (study, export.data / PARTICIPANTS) if path.exists()],
        skipped=export.skipped(),
        items=keyed_items(to_frame(table, items)),
        labels=dict(codebook.labels),
        scales=codebook.items,
        kinds=pd.Series(table.text("kind")).value_counts().to_dict(),
        flags=pd.Series(
            table.frame.get("flags", pd.Series("", table.frame.index)).str.split().array, people.index
        ),
        on_stand_ins=int((stand_ins != "").any(axis=1).sum()),
    )
    for person, flags in dataset.flags.items():
        for flag in (flag for flag in settings.exclude_flags if flag in flags):
            dataset.skipped.setdefault(person, f"flagged ({FLAGS[flag].lower()})")

    for task in export.tasks():
        dataset.files.append(export.path(task))
        rows = read_task_table(export.path(task), family(task))
        steps = pd.unique(rows.text("step"))
        for step in steps:
            key, name = (task, family(task).title)
            if len(steps) > 1:
                key, name = step, f"{name} ({step})"
            try:
                trials = without(checked_trials(rows, family(task), export, step), dataset.skipped)
            except NobodyLeft as nobody:
                dataset.emptied[name] = nobody.excluded
            else:
                dataset.tasks.append(make_task(key, name, trials, settings, designs.get(step, {})))
    return dataset


def from_trials(
    source: Path, task: str, settings: Settings, columns: Mapping[str, str], options: Mapping[str, Any]
) -> Dataset:
    """Trials collected elsewhere. Whatever else is known of the people comes from `--people`."""
    trials = load_trials(source, task, columns, **options)
    everyone = pd.Index([*trials.frame.participant.unique(), *trials.excluded], name="participant")
    files = sorted(path for path in source.rglob("*") if path.is_file()) if source.is_dir() else [source]
    tasks = [make_task(task, trials.family.title, trials, settings, options)]
    people = trials.family.describe(trials.frame).filter(trials.family.covariates).reindex(everyone)
    return Dataset(source.resolve().stem, people, list(people), files, tasks)
