"""All that a lab has said about its task: a model file, a file of summaries, or both."""

import runpy
from dataclasses import dataclass, field
from pathlib import Path

from analysis.own_task.cells import Cell
from analysis.own_task.declarations import Task
from analysis.own_task.engine import Engine
from analysis.own_task.mistakes import Mistake, explained
from analysis.own_task.selection import cells_in
from app.errors import WaryError
from app.tasks.own import names
from app.tasks.own.selection import Condition
from app.tasks.own.summaries import Summaries, Summary, read_summaries


@dataclass(frozen=True, eq=False)
class Definition:
    model_file: Path | None
    summary_file: Path | None
    task: Task | None = None
    engines: dict[str, Engine] = field(default_factory=dict)
    declared: Summaries | None = None

    @property
    def summaries(self) -> dict[str, Summary]:
        return self.declared.summaries if self.declared else {}

    @property
    def conditions(self) -> list[Condition]:
        of_rows = [one for part in (self.task, self.declared) if part for one in part.rows.conditions]
        return of_rows + [one for summary in self.summaries.values() for one in summary.conditions]

    @property
    def columns(self) -> dict[str, str]:
        """Each column that is needed, and the file that names it."""
        found: dict[str, str] = {}
        if self.declared and self.summary_file:
            used = [name for summary in self.summaries.values() for name in summary.columns]
            found |= dict.fromkeys([*self.declared.rows.columns, *used], self.summary_file.name)
        if (task := self.task) and self.model_file:
            found |= dict.fromkeys([*task.rows.columns, *task.per, *task.columns], self.model_file.name)
        return found

    def named(self, column: str) -> list[Cell]:
        """The values of a column that either file mentions."""
        kind = self.task.columns.get(column) if self.task else None
        in_conditions = [value for one in self.conditions if one.column == column for value in cells_in(one)]
        return [*(kind.named if kind else ()), *in_conditions]


def load_definition(model_file: Path | None, summary_file: Path | None) -> Definition:
    """The model file is run, as any Python script is."""
    declared = read_summaries(summary_file) if summary_file else None
    if model_file is None:
        return Definition(None, summary_file, declared=declared)
    with explained(model_file):
        task = runpy.run_path(str(model_file)).get("TASK")
        if not isinstance(task, Task):
            raise Mistake("It must set TASK = Task(…), with Task from analysis.own_task.")
        engines = {name: Engine(task, rule) for name, rule in task.rules.items()}
    definition = Definition(model_file, summary_file, task, engines, declared)
    taken = {name + ending: name for name in task.parameters for ending in names.ENDINGS}
    for name in (*task.parameters, *definition.summaries):
        if name in taken or (name in task.parameters and name in definition.summaries):
            raise WaryError(
                f"{model_file.name} has the parameter {taken.get(name, name)}, whose results need the name "
                f"{name}. Rename the other measure that has it."
            )
    return definition
