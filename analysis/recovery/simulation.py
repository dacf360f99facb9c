"""Simulated studies of one task and design."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis import models
from analysis.fitting.trials import Trials, own_definition
from analysis.inference import Model


class Simulator:
    """`choices` are models as `wary fit` takes them. With none, `models` are all that suit the design."""

    def __init__(self, task: str, design: str | None, choices: Sequence[Any] = ()) -> None:
        self.family = models.family(task)
        self.design = self.family.design(design)
        chosen = []
        for choice in choices:
            definition = own_definition(choice)
            if definition is not None:
                self.family = self.family.adopt(definition)
            chosen.append(definition or choice)
        # Which models apply can depend on the trials, so look at one person's.
        _, sample = self.study(self.family.default_model, 1, np.random.default_rng(0))
        self.models: list[Model] = [sample.model(choice) for choice in chosen or sample.models()]

    def study(self, model: str, participants: int, rng: np.random.Generator) -> tuple[pd.DataFrame, Trials]:
        """People's true parameters, and their trials."""
        truth = self.family.draw_population(participants, rng, model=model, design=self.design)
        return truth, Trials(
            self.family, self.family.simulate(model, self.design, truth, rng), simulated=True
        )


def simulate(
    task: str, participants: int = 100, model: Any = None, design: str | None = None, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulated trials, and the parameters behind them by participant."""
    simulator = Simulator(task, design, [model])
    truth, trials = simulator.study(simulator.models[0].name, participants, np.random.default_rng(seed))
    return trials.frame, truth
