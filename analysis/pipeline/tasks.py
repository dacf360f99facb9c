"""A task as the pipeline fits it: one step at one visit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from analysis.family import Family, Measure
from analysis.fitting import Trials
from analysis.fitting.visit_names import at, in_words, slug
from analysis.inference import Model
from app.errors import WaryError
from app.tasks.own import names


@dataclass(frozen=True)
class Name:
    stem: str  # begins the names of its columns
    suffix: str  # ends them, if the task was run at several visits
    title: str
    step: str

    @classmethod
    def of(cls, family: Family, visit: str, step: str, visits: Sequence[str]) -> "Name":
        """No longer than it must be. `visits` has the visit of each of the task's sittings."""
        stem, title = (
            (step, f"{family.title} ({step})") if visits.count(visit) > 1 else (family.task, family.title)
        )
        if len(set(visits)) == 1:
            return cls(slug(stem), "", title, step)
        return cls(slug(stem), at("", visit), f"{title} at {in_words(visit)}", step)


@dataclass(frozen=True, eq=False)
class Task:
    name: Name
    trials: Trials
    choice: str  # the chosen model's name, the file of a user's own, or empty if the task has only summaries
    design: Mapping[str, Any] = field(default_factory=dict)  # its settings in study.toml

    def __post_init__(self) -> None:
        if self.choice and self.model.name in self.trials.models() and self.file:
            raise WaryError(
                f"{self.file.name} calls its model {self.model.name}, as Wary does its own. Rename it."
            )

    @property
    def key(self) -> str:
        """Begins the names of its files."""
        return self.name.stem + self.name.suffix

    @property
    def title(self) -> str:
        return self.name.title

    @property
    def visit(self) -> str:
        return self.trials.visit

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
        own = (
            {p.name: Measure(names.in_words(p.name), p.meaning) for p in self.model.personal}
            if self.choice
            else {}
        )
        return own | dict(self.family.measures)

    @property
    def outcomes(self) -> list[str]:
        """The task's own, and the parameters that a user's model adds."""
        added = [name for name in self.measures if name not in self.family.measures]
        return [*self.family.outcomes, *(added if self.file else ())]

    def column(self, measure: str) -> str:
        return f"{self.name.stem}_{measure}{self.name.suffix}"
