"""A simulated person at a served ladder task."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from analysis.models._choices.planner import SteadyPlanner
from analysis.models._choices.playing import Hand
from analysis.models._choices.rule import Rule
from app.steps import Json
from app.tasks.choices.ladder import LadderStep

Press = tuple[bool, float]  # whether to go on, and after how many milliseconds


class Climber:
    """Settles at the start of each trial how far they will go if their luck holds."""

    def __init__(
        self, step: LadderStep[Any, Any], rule: Rule, values: Mapping[str, float], rng: np.random.Generator
    ) -> None:
        self.step, self.rule, self.hand = step, rule, Hand(rng)
        self.values = {parameter.name: np.array([values[parameter.name]]) for parameter in rule.parameters}
        self.kinds = {ladder: kind for kind, ladder in enumerate(rule.ladders.kinds)}
        self.trial, self.kind = 0, 0
        self.plan: list[Press] = []
        self.history = rule.history(rule.ladders, 1)
        self.habits = rule.habits(values) if isinstance(rule, SteadyPlanner) else None

    def presses(self, view: Json) -> list[Press]:
        if view["trial"] != self.trial:
            ladder = self.step.ladder(view["trial"])
            self.trial, self.plan = view["trial"], []
            for chance in self._going(self.kinds[ladder], view["last"])[: ladder.top]:
                self.plan.append((self.hand.chooses(chance), self.hand.milliseconds(chance)))
                if not self.plan[-1][0]:
                    break
        return self.plan[view["rung"] :]

    def _going(self, kind: int, last: Json | None) -> list[float]:
        if self.habits is not None:
            return self.habits[bool(last and last["failed"])][kind]
        if last:
            self.history.add(*np.array([[self.kind], [last["steps"]], [last["failed"]]]))
        self.kind = kind
        return np.asarray(self.rule.going_in_games(self.values, self.history.before(np.array([kind]))))[
            0
        ].tolist()
