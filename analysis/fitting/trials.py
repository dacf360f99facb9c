"""Checked trials of the people who can be fitted, with an account of everyone else."""

import runpy
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from analysis import models
from analysis.family import Family
from analysis.fitting.export import Export
from analysis.inference import Data, Model
from app.errors import WaryError
from app.tabular import Table, read_table
from app.tabular.header import listed

SIMULATED = "SIMULATED DATA"
ID_COLUMNS = ("subjID", "subjectID", "subject_id", "participant_id", "subject")


class NobodyLeft(WaryError):
    def __init__(self, excluded: Mapping[str, str], notes: list[str]) -> None:
        super().__init__("\n".join(["Nobody is left to fit.", *notes, *exclusion_lines(excluded)]))
        self.excluded = excluded


@dataclass(frozen=True)
class Trials:
    family: Family
    frame: pd.DataFrame
    excluded: Mapping[str, str] = field(default_factory=dict)  # participant to reason
    notes: list[str] = field(default_factory=list)
    simulated: bool = False  # some or all of the people

    def models(self) -> Mapping[str, Model]:
        return self.family.models(self.frame)

    def model(self, choice: Any = None) -> Model:
        """The default model, one by name, the `MODEL` of a Python file, or such a definition itself."""
        if own := own_model(choice):
            return own
        name, known = choice or self.family.default_model, self.models()
        if name not in known:
            raise WaryError(
                f"There is no model “{name}” for these {self.family.task} data. "
                f"Choose from: {', '.join(known)}; or give a .py file of your own."
            )
        return known[name]

    def people(self, model: Model) -> dict[str, Data]:
        return self.family.people(self.frame, model)


def without(trials: Trials, skipped: Mapping[str, str]) -> Trials:
    frame = trials.frame[~trials.frame.participant.isin(skipped)].reset_index(drop=True)
    excluded = {**trials.excluded, **skipped}
    if frame.empty:
        raise NobodyLeft(excluded, trials.notes)
    return replace(trials, frame=frame, excluded=excluded)


def own_model(choice: Any) -> Model | None:
    """A user's own model, or None if `choice` names one of ours. A file is run, as any Python script is."""
    if choice is None or (isinstance(choice, str) and not choice.endswith(".py")):
        return None
    definition = choice
    if isinstance(choice, str | Path):
        try:
            definition = runpy.run_path(str(choice)).get("MODEL")
        except Exception as error:
            raise WaryError(f"{choice} could not be run. {type(error).__name__}: {error}") from error
    if not isinstance(model := getattr(definition, "model", definition), Model):
        raise WaryError(f"{choice} is not a model. A model's file must set MODEL = Model(…).")
    return model


def exclusion_lines(excluded: Mapping[str, str]) -> list[str]:
    people = defaultdict(list)
    for person, reason in excluded.items():
        people[reason].append(person)
    return [f"Left out {len(who):,}, {reason}: {listed(who, 8)}." for reason, who in people.items()]


def load_trials(
    source: str | Path | pd.DataFrame,
    task: str,
    columns: Mapping[str, str] | None = None,
    step: str | None = None,
    **options: Any,
) -> Trials:
    """Read an export, a table or a folder of tables. `options` are the task's own, such as `max_pumps`."""
    family = models.family(task)
    if foreign := set(options) - {option.name for option in models.task_options(task)}:
        raise WaryError(f"--{min(foreign).replace('_', '-')} does not apply to --task {task}.")
    export, pattern = None, "*"
    if not isinstance(source, pd.DataFrame):
        source = Path(source)
        # One table of an export, given alone, still holds unfinished and excluded runs.
        export = Export.holding(source)
        if export and source.is_dir():
            source = _task_path(export, task)
        elif source.is_dir():
            pattern = family.file_pattern([path.name for path in source.rglob("*")])
    return checked_trials(read_task_table(source, family, columns, pattern), family, export, step, **options)


def read_task_table(
    source: Path | pd.DataFrame, family: Family, columns: Mapping[str, str] | None = None, pattern: str = "*"
) -> Table:
    aliases = {**family.aliases, "participant": (*family.aliases.get("participant", ()), *ID_COLUMNS)}
    return read_table(
        source,
        (),
        columns,
        optional=family.columns,
        aliases=aliases,
        file_is_participant=True,
        pattern=pattern,
    )


def checked_trials(
    table: Table, family: Family, export: Export | None, step: str | None, **options: Any
) -> Trials:
    table = replace(table, notes=list(table.notes))  # Each step of a task has notes of its own.
    excluded = export.skipped() if export else {}
    if export or step:
        table = _one_step(table, step)
    if excluded:
        table = table.subset(~pd.Series(table.text("participant")).isin(excluded))
    frame = family.read(table, **options) if len(table) else pd.DataFrame({"participant": []})
    if len(frame):
        excluded |= family.exclusions(frame)
        frame = frame[~frame.participant.isin(excluded)].reset_index(drop=True)
    if frame.empty:
        raise NobodyLeft(excluded, table.notes)

    people = set(frame.participant.unique())
    simulated = len(people & export.of_kind("simulated")) if export else 0
    if simulated:
        table.notes.append(f"{SIMULATED}: {simulated:,} of the {len(people):,} people are simulated.")
    if export:
        if pilots := len(people & export.of_kind("pilot")):
            table.notes.append(f"{pilots:,} of the {len(people):,} people are from the pilot.")
        absent = set(export.participants.text("participant")) - people - set(excluded)
        excluded |= dict.fromkeys(sorted(absent), "no trials of this task")
    return Trials(family, frame, excluded, table.notes, bool(simulated))


def _task_path(export: Export, task: str) -> Path:
    if len(export.participants) and task not in (tasks := export.tasks()):
        raise WaryError(f"The export has no {task} trials. Its tasks are: {', '.join(tasks) or 'none'}.")
    return export.path(task)


def _one_step(table: Table, step: str | None) -> Table:
    names = table.text("step")
    steps = list(pd.unique(names))
    if step is None and len(steps) > 1:
        raise WaryError(f"This task was run in several steps. Choose one with --step: {listed(steps)}.")
    if step is not None and step not in steps:
        raise WaryError(f"This task has no step “{step}”. Choose from: {listed(steps)}.")
    return table if len(steps) == 1 else table.subset(names == step)
