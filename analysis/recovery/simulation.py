"""Simulated studies of one task and design."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.fitting.loading import load_visits
from analysis.fitting.predictive import play
from analysis.fitting.trials import Trials
from analysis.inference import Model
from analysis.inference.likelihood import stack
from analysis.own_task.family import OwnFamily
from analysis.own_task.finding import TaskChoice, find_family
from analysis.population import Spread, around_typical


class Simulator:
    """`choices` are models as `wary fit` takes them. With none, `models` are all that suit the design."""

    def __init__(self, task: TaskChoice, design: str | None, choices: Sequence[Any] = ()) -> None:
        self.family = find_family(task)
        if isinstance(self.family, OwnFamily) and design and Path(design).exists():
            pilot, *_ = load_visits(design, self.family).values()
            self.family, design = self.family.on_trials_of(pilot.frame), None
        self.design = self.family.design(design)
        # Which models apply can depend on the trials, so look at one person's.
        sample = self._by_name(self.family.default_model, 1, np.random.default_rng(0))[1]
        self._known = sample.models()
        self.models: list[Model] = [sample.model(choice) for choice in choices or self._known]

    def study(self, model: Model, participants: int, rng: np.random.Generator) -> tuple[pd.DataFrame, Trials]:
        """People's true parameters, and their trials."""
        if model is self._known.get(model.name):
            return self._by_name(model.name, participants, rng)
        # A user's model plays again the games that the task's usual people were given.
        truth, trials = self._by_name(self.family.default_model, participants, rng)
        usual = {
            (parameter.name, parameter.lower, parameter.upper): spread
            for known in reversed(list(self._known.values()))
            for parameter, spread in zip(known.parameters, self._spreads(known), strict=True)
        }
        values = {
            one.name: usual.get((one.name, one.lower, one.upper), around_typical(one))(
                rng.standard_normal(participants)
            )
            for one in model.parameters
        }
        responses = play(model, values, stack(trials.people(model)), rng)
        frame = self.family.replayed(trials.frame, responses)
        return pd.DataFrame(values, truth.index), replace(trials, frame=frame)

    def _spreads(self, model: Model) -> list[Spread]:
        population = self.family.population(model.name, self.design)
        return [population[parameter.name] for parameter in model.parameters]

    def _by_name(
        self, model: str, participants: int, rng: np.random.Generator
    ) -> tuple[pd.DataFrame, Trials]:
        truth = self.family.draw_population(participants, rng, model=model, design=self.design)
        frame = self.family.simulate(model, self.design, truth, rng)
        return truth, Trials(self.family, frame, simulated=True)


def simulate(
    task: TaskChoice, participants: int = 100, model: Any = None, design: str | None = None, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulated trials, and the parameters behind them by participant."""
    simulator = Simulator(task, design, [model])
    truth, trials = simulator.study(simulator.models[0], participants, np.random.default_rng(seed))
    return trials.frame, truth
