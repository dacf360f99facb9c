"""From an export, a table or a folder to the trials of each visit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.family import Family
from analysis.fitting.export import Export
from analysis.fitting.groups import CONDITION, GROUP, memberships
from analysis.fitting.rows import OF_ANY_TASK, marks_of, trial_rows
from analysis.fitting.settling import Choices, Unsettled, file_problems, read_settled
from analysis.fitting.sittings import Sitting, choose, split
from analysis.fitting.trials import SIMULATED, NobodyLeft, Trials, exclusion_lines
from analysis.own_task.finding import TaskChoice, find_family, options_of
from app.errors import WaryError
from app.tabular import Table, column_key, read_table
from app.tabular.folders import fault_lines
from app.tabular.header import ID_COLUMNS, listed

NO_TRIALS = "no trials of this task"
TRIAL_COLUMNS = ("trial_number", "trial_num", "trial_no", "trial_nr", "trialNumber", "trialNum")
USUAL_NAMES = {"participant": ID_COLUMNS, "trial": TRIAL_COLUMNS}


def load_trials(
    source: str | Path | pd.DataFrame,
    task: TaskChoice,
    columns: Mapping[str, str] | None = None,
    **options: Any,
) -> Trials:
    """As `load_visits`, for the trials of one visit."""
    trials, *others = (visits := load_visits(source, task, columns, **options)).values()
    if others:
        raise WaryError(
            f"These trials are from several visits. Choose one with `visit`: {listed(list(visits))}."
        )
    return trials


def load_visits(
    source: str | Path | pd.DataFrame,
    task: TaskChoice,
    columns: Mapping[str, str] | None = None,
    step: str | Sequence[str] = (),
    visit: str | Sequence[str] = (),
    repeats: str | None = None,
    skip_faulty: bool = False,
    if_present: Mapping[str, str] | None = None,
    **options: Any,
) -> dict[str, Trials]:
    """Read an export, a table or a folder of tables.

    `if_present` are further `columns`, which may be absent. `options` are the task's, such as `max_pumps`.
    """
    family = find_family(task)
    if foreign := set(options) - {option.name for option in options_of(family)}:
        raise WaryError(f"--{min(foreign).replace('_', '-')} does not apply to --task {family.task}.")
    export, pattern = None, "*"
    if not isinstance(source, pd.DataFrame):
        source = Path(source)
        # One table of an export, given alone, still holds unfinished and excluded runs.
        export = Export.holding(source)
        if export and source.is_dir():
            source = export.trials_of(family)
        elif source.is_dir():
            pattern = family.file_pattern([path.name for path in source.rglob("*")])
    table = read_task_table(source, family, columns, pattern, if_present)
    choices = Choices(repeats, skip_faulty)
    problems = file_problems(table, choices)
    if not export:
        table = trial_rows(table, family)
    if not len(table):
        everyone = dict.fromkeys(sorted(person for person, _ in table.bystanders), NO_TRIALS)
        raise Unsettled(problems) if problems else NobodyLeft(everyone, table.notes)
    table.notes.extend(f"Left out for --skip-faulty: {fault}" for fault in fault_lines(table.faults))
    visits, steps = ([names] if isinstance(names, str) else names or () for names in (visit, step))
    chosen = choose(split(table, export.visits if export else (), bool(export or steps)), visits, steps)
    found, emptied = {}, []
    for name, sitting in chosen.items():
        try:
            found[name] = checked_trials(sitting, family, export, choices, **options)
        except Unsettled as error:
            problems += error.problems
        except NobodyLeft as nobody:
            if len(chosen) == 1 and not problems:
                raise
            emptied.append(f"Nobody is left at visit {name}. {' '.join(exclusion_lines(nobody.excluded))}")
    if problems:
        raise Unsettled(problems)
    if not found:
        raise NobodyLeft({}, emptied)
    for trials in found.values():
        trials.notes.extend(emptied)
    return found


def read_task_table(
    source: Path | pd.DataFrame,
    family: Family,
    columns: Mapping[str, str] | None = None,
    pattern: str = "*",
    if_present: Mapping[str, str] | None = None,
) -> Table:
    given = {column_key(ours): [theirs] for ours, theirs in (if_present or {}).items()}
    given = {name: given[name] for name in given if name in (*OF_ANY_TASK, GROUP, *family.columns)}
    aliases: dict[str, list[str]] = defaultdict(list)
    for names in (given, family.aliases, USUAL_NAMES):
        for ours, others in names.items():
            aliases[ours] += others
    return read_table(
        source,
        (),
        columns,
        optional=family.columns,
        aliases=aliases,
        file_is_participant=True,
        pattern=pattern,
        marks=marks_of(family),
        keep_faults=True,
    )


def checked_trials(
    sitting: Sitting, family: Family, export: Export | None, choices: Choices | None = None, **options: Any
) -> Trials:
    table = replace(sitting.rows, notes=[*sitting.rows.notes])  # Each sitting has notes of its own.
    excluded = export.skipped(sitting.visit) if export else {}
    if excluded:
        table = table.subset(~pd.Series(table.text("participant")).isin(excluded))
    if export:
        frame = family.read(table, **options) if len(table) else pd.DataFrame({"participant": []})
    else:
        frame, excluded = read_settled(table, partial(family.read, **options), choices or Choices())
    if len(frame):
        excluded |= family.exclusions(frame)
        frame = frame[~frame.participant.isin(excluded)].reset_index(drop=True)
    people = set(frame.participant.unique())
    runs = export.runs(sitting.visit) if export else table
    everyone = {*runs.text("participant", missing=True)}
    everyone |= {person for person, visit in table.bystanders if visit in ("", sitting.visit)}
    excluded |= dict.fromkeys(sorted(everyone - people - {"", *excluded}), NO_TRIALS)
    if frame.empty:
        raise NobodyLeft(excluded, table.notes)

    simulated = len(people & export.of_kind("simulated")) if export else 0
    if simulated:
        table.notes.append(f"{SIMULATED}: {simulated:,} of the {len(people):,} people are simulated.")
    if export and (pilots := len(people & export.of_kind("pilot"))):
        table.notes.append(f"{pilots:,} of the {len(people):,} people are from the pilot.")
    groups = memberships(runs, [GROUP, CONDITION] if export else [GROUP])
    read = list(pd.unique(sitting.rows.files))
    return Trials(
        family, frame, excluded, table.notes, bool(simulated), sitting.visit, groups, table.unread, read
    )
