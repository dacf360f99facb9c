"""A lab's own task as a family, so that everything treats it like one of Wary's."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.family import Curve, Family, Measure, Statistic
from analysis.inference import Data, Fit, Model
from analysis.inference.likelihood import stack
from analysis.own_task import statistics
from analysis.own_task.arrays import answered, codes_of, people_arrays
from analysis.own_task.declarations import Task
from analysis.own_task.definition import Definition, load_definition
from analysis.own_task.mistakes import Mistake, explained
from analysis.own_task.reading import MODELLED, SUMMARISED, read_trials
from analysis.own_task.schedules import resampled, scheduled
from analysis.own_task.selection import example, holds
from analysis.own_task.split_half import split_half
from analysis.own_task.summaries import by_person, exclusions, sides
from analysis.population import Spread, around_typical
from app.errors import WaryError
from app.steps import Player, Step
from app.tabular import Table
from app.tasks.own import OwnTask
from app.tasks.own.names import in_words


class OwnFamily(Family):
    """Without a model file it has no models, and only summaries. `pilot` has real trials to simulate on."""

    designs, step_kinds = ("schedule",), ()

    def __init__(
        self, name: str, definition: Definition, title: str = "", pilot: pd.DataFrame | None = None
    ) -> None:
        self.definition, self._pilot = definition, pilot
        task, declared, summaries = definition.task, definition.declared, definition.summaries
        parameters = task.parameters.values() if task else ()
        measures = {
            one.name: Measure(in_words(one.name), one.meaning) for one in parameters if not one.shared
        }
        measures |= {key: Measure(one.label or in_words(key), one.meaning) for key, one in summaries.items()}
        outcomes = [*(task.outcomes if task else ()), *summaries]
        # Wary's own families have one instance each, so the contract makes these class variables.
        vars(self).update(
            task=name,
            title=(task and task.title) or (declared and declared.title) or title or f"{name} task",
            table=f"task-{name}",
            files=[file for file in (definition.model_file, definition.summary_file) if file],
            default_model=task.default.name if task else "",
            columns=list(definition.columns),
            measures=measures,
            outcomes=outcomes,
            key_measures=outcomes,
            predicted=self._replayable(),
            designs=self.designs if pilot is None else ("real people's trials",),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process runs the model file again."""
        return own_family, (self.task, self.definition.model_file, self.definition.summary_file, self.title)

    def on_trials_of(self, pilot: pd.DataFrame) -> "OwnFamily":
        return OwnFamily(self.task, self.definition, self.title, _modelled(pilot))

    @property
    def can_play(self) -> bool:
        return bool(self._declared.schedule) and not self._declared.undrawn

    @property
    def _declared(self) -> Task:
        if self.definition.task is None:
            raise WaryError(
                f"{self.task} has summaries but no model, which would be {self.task}.py beside them. "
                "`wary analyze` reports the summaries."
            )
        return self.definition.task

    def _replayable(self) -> list[str]:
        """Summaries of what a model plays. Another column, such as `correct`, may depend on the response."""
        task, declared = self.definition.task, self.definition.declared
        if not (task and declared and task.rows == declared.rows):
            return []
        known = {*task.columns, *task.per, *task.rows.columns, "trial"}
        known -= {name for name, kind in (task.responses | task.feedback).items() if not kind.is_reversible}
        return [name for name, summary in declared.summaries.items() if known.issuperset(summary.columns)]

    def read(self, table: Table, **options: Any) -> pd.DataFrame:
        return read_trials(self.definition, table)

    def exclusions(self, trials: pd.DataFrame) -> dict[str, str]:
        found: dict[str, str] = {}
        for name, summary in self.definition.summaries.items():
            found = exclusions(summary, name, trials[trials[SUMMARISED]]) | found
        if task := self.definition.task:
            responded = trials.participant[trials[MODELLED] & answered(task, codes_of(task, trials))]
            found |= dict.fromkeys(
                sorted({*trials.participant.unique()} - {*responded.unique()}), "no response"
            )
        return found

    def models(self, trials: pd.DataFrame) -> Mapping[str, Model]:
        return {name: self.definition.engines[name].model for name in self._declared.rules}

    def people(self, trials: pd.DataFrame, model: Model) -> dict[str, Data]:
        engine = self.definition.engines.get(model.name)
        if engine is None or engine.model is not model:
            raise WaryError(f"Every model of {self.task} must be a Rule among the models in {self.task}.py.")
        people = people_arrays(self._declared, self._declared.rules[model.name], _modelled(trials))
        engine.require_numbers(people)
        return people

    def describe(self, trials: pd.DataFrame) -> pd.DataFrame:
        rows, people = trials[trials[SUMMARISED]], pd.Index(trials.participant.unique(), name="participant")
        return pd.DataFrame(
            {name: by_person(one, rows) for name, one in self.definition.summaries.items()}, people
        )

    def split_half(self, trials: pd.DataFrame) -> dict[str, float | None]:
        rows, summaries = trials[trials[SUMMARISED]], self.definition.summaries
        return {name: split_half(sides(one, rows), bool(one.median)) for name, one in summaries.items()}

    def latents(self, trials: pd.DataFrame, fit: Fit) -> pd.DataFrame:
        task, rows = self._declared, _modelled(trials)
        shown = rows[list(dict.fromkeys(["participant", *task.per, *task.columns]))]
        if "trial_number" not in shown:
            shown.insert(1, "trial_number", rows.groupby("participant").cumcount() + 1)
        # A memory may be named after a column, as when it holds the last response.
        latents = {name + "_held" * (name in shown): values for name, values in fit.latents.items()}
        return super().replayed(shown, latents)

    def curves(self, trials: pd.DataFrame, fit: Fit) -> list[Curve]:
        rows = _modelled(trials)
        return statistics.curves(self._declared, rows, super().replayed(rows[["participant"]], fit.latents))

    def statistics(self, trials: pd.DataFrame) -> list[Statistic]:
        return statistics.statistics(self._declared, _modelled(trials))

    def replayed(self, trials: pd.DataFrame, responses: Mapping[str, np.ndarray]) -> pd.DataFrame:
        """What a person missed, their simulated double misses too."""
        rows = _modelled(trials)
        drawn = super().replayed(rows[["participant"]], responses)
        for name in responses:
            kind = self._declared.columns[name]
            cells = pd.Series(kind.cells(drawn[name].to_numpy())).infer_objects()
            rows[name] = cells.where(np.isfinite(kind.codes(rows[name])))
        return rows

    def responses(self, trials: pd.DataFrame, names: Any) -> dict[str, np.ndarray]:
        rows = _modelled(trials)
        return super().responses(rows.assign(**codes_of(self._declared, rows)), names)

    def population(self, model: str, design: str) -> Mapping[str, Spread]:
        return {one.name: around_typical(one) for one in self._declared.rules[model].parameters}

    def simulate(
        self, model: str, design: str, people: pd.DataFrame, rng: np.random.Generator
    ) -> pd.DataFrame:
        task, names, declared = self._declared, list(people.index), self.definition.declared
        with explained(self.files[0]):
            if (play := self.definition.engines[model].model.simulate) is None:
                raise Mistake(
                    f"To simulate people, Wary must know how {task.undrawn[0]} is drawn. Give it drawn=…."
                )
            rows = scheduled(task, names, rng) if self._pilot is None else resampled(self._pilot, names, rng)
        unplayed = dict.fromkeys(self.columns, np.nan) | (example(declared.rows) if declared else {})
        unplayed["trial"] = rows.groupby("participant").cumcount() + 1
        rows = rows.assign(**{name: value for name, value in unplayed.items() if name not in rows})
        rows = rows.assign(**{MODELLED: True, SUMMARISED: holds(declared.rows, rows) if declared else False})
        values = {name: column.to_numpy(np.float32) for name, column in people.items()}
        return self.replayed(rows, play(values, stack(people_arrays(task, task.rules[model], rows)), rng))

    def player(
        self, step: Step[Any, Any], parameters: Mapping[str, float], rng: np.random.Generator
    ) -> Player:
        person = pd.DataFrame([parameters], ["simulated"])
        rows = self.simulate(self.default_model, self.designs[0], person, rng)
        rows = rows.drop(columns=["participant", "trial", MODELLED, SUMMARISED]).convert_dtypes()
        assert isinstance(step, OwnTask)
        return step.simulated_player(rows.to_dict("records"))


def own_family(name: str, model_file: Path | None, summary_file: Path | None, title: str = "") -> OwnFamily:
    return OwnFamily(name, load_definition(model_file, summary_file), title)


def _modelled(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[trials[MODELLED]].reset_index(drop=True)
