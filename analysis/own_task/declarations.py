"""What a model file declares: the task's columns, and one rule for each model."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np

from analysis.inference import Parameter
from analysis.own_task.columns import Column
from analysis.own_task.mistakes import Mistake
from app.settings.mistakes import suggestion
from app.tabular import column_key
from app.tasks.own import names
from app.tasks.own.selection import Selection


@dataclass(frozen=True, eq=False)
class Rule:
    """A model. `step(p, memory, trial)` predicts one trial's responses, and returns the changed memory.

    `memory` is what a person starts with, or a function of `p` that gives it. They have a separate one for
    each combination of the columns in `per`.
    """

    name: str
    description: str
    _: KW_ONLY
    step: Callable[..., Any]
    parameters: Sequence[Parameter]
    memory: Mapping[str, Any] | Callable[[Any], Mapping[str, Any]] = field(default_factory=dict)
    per: Sequence[str] = ()
    fixed: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"(?!all$)[a-z0-9][a-z0-9_-]{0,39}", str(self.name)):
            raise Mistake(f"A model can't be called “{self.name}”. Use lower-case letters, digits and -.")
        if not callable(self.step):
            raise Mistake("step must be a function's name, without quotes or brackets.")
        for parameter in _listed("parameters", self.parameters, Parameter):
            if not names.is_name(parameter.name):
                raise Mistake(f"A parameter can't be called “{parameter.name}”. {names.ADVICE}.")
        per = [self.per] if isinstance(self.per, str) else self.per
        object.__setattr__(self, "per", tuple(map(column_key, per)))

    def fixing(self, name: str, description: str, /, **values: float) -> "Rule":
        """A simpler rival, in which these parameters have the same known value for everyone."""
        known = [parameter.name for parameter in self.parameters]
        for unknown in sorted(set(values) - set(known)):
            raise Mistake(f"{self.name} has no parameter {unknown}. {suggestion(unknown, known)}")
        free = [parameter for parameter in self.parameters if parameter.name not in values]
        return replace(
            self, name=name, description=description, parameters=free, fixed={**self.fixed, **values}
        )


class Task:
    """A task's table and models. The first model is the one that is reported."""

    def __init__(
        self,
        *,
        rows: Mapping[str, Any],
        responses: Mapping[str, Column],
        models: Sequence[Rule],
        given: Mapping[str, Column] = {},
        feedback: Mapping[str, Column] = {},
        schedule: Callable[[np.random.Generator], Any] | None = None,
        outcomes: Sequence[str] | None = None,
        title: str = "",
        source: str = "",
    ) -> None:
        try:
            self.rows = Selection.of(rows)
        except ValueError as error:
            raise Mistake(f'rows: {error}. For example: rows={{"phase": "choice"}}.') from None
        self.given = _columns("given", given)
        self.responses = _columns("responses", responses)
        self.feedback = _columns("feedback", feedback)
        self.columns = self.given | self.responses | self.feedback
        self.rules = {rule.name: rule for rule in _listed("models", models, Rule)}
        self.parameters: dict[str, Parameter] = {}
        for parameter in (one for rule in models for one in rule.parameters):
            self.parameters.setdefault(
                parameter.name, parameter
            )  # as the first model that has it declares it
        varying = [name for name, parameter in self.parameters.items() if not parameter.shared]
        self.outcomes = varying if outcomes is None else _listed("outcomes", outcomes, str)
        self.schedule, self.title, self.source = schedule, title, source

        if not self.responses:
            raise Mistake('responses must name a column, as in responses={"went": YesNo()}.')
        if len(self.columns) < len(given) + len(responses) + len(feedback):
            raise Mistake("A column can be in only one of given, responses and feedback.")
        if len(self.rules) < len(models):
            raise Mistake("Two of the models have the same name.")
        for name, column in (self.given | self.responses).items():
            if column.drawn:
                raise Mistake(f"Only feedback is drawn. Move {name} there, or take out its drawn.")
        for name in set(self.per) & {*self.responses, *self.feedback}:
            raise Mistake(f"per can't name {name}, which is not known when a trial begins.")
        for name in sorted(set(self.outcomes) - set(varying)):
            raise Mistake(
                f"outcomes names {name}, which is no person's parameter. {suggestion(name, varying)}"
            )

    @property
    def default(self) -> Rule:
        return next(iter(self.rules.values()))

    @property
    def per(self) -> list[str]:
        return list(dict.fromkeys(name for rule in self.rules.values() for name in rule.per))

    @property
    def undrawn(self) -> list[str]:
        """Feedback that simulated people could not be given."""
        return [name for name, column in self.feedback.items() if not column.drawn]


def _columns(key: str, given: Any) -> dict[str, Column]:
    if not isinstance(given, Mapping) or not all(isinstance(one, Column) for one in given.values()):
        raise Mistake(
            f'{key} must give each column a kind, with its brackets: {{"cue": Category(["a", "b"]), '
            '"went": YesNo(), "points": Number()}.'
        )
    return {column_key(name): column for name, column in given.items()}


def _listed(key: str, given: Any, kind: type) -> list[Any]:
    if not isinstance(given, list | tuple) or not given or not all(isinstance(one, kind) for one in given):
        each = '"name"' if kind is str else f"{kind.__name__}(…)"
        raise Mistake(f"{key} must be a list in square brackets: {key}=[{each}].")
    return list(given)
