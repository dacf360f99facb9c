"""Simulated people: one anxiety score each, and the parameters with which they play."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from analysis.family import Family
from analysis.models import families
from app.errors import WaryError
from app.questionnaires.respondent import Respondent
from app.questionnaires.steps import FormStep
from app.steps import Player
from app.study.protocol import AnyStep


class Population:
    """`planted` maps `task.parameter` to its correlation with anxiety."""

    def __init__(self, steps: Sequence[AnyStep], size: int, planted: Mapping[str, float], seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.anxiety = rng.standard_normal(size)
        self.seeds = rng.integers(2**53, size=size).tolist()
        self._families = {kind: family for family in families() for kind in family.step_kinds}
        tasks = {self._task(step) for step in steps if not isinstance(step, FormStep)}

        scores: dict[str, dict[str, np.ndarray]] = {family.task: {} for family, _ in tasks}
        for name, r in planted.items():
            task, _, parameter = name.partition(".")
            if task not in scores:
                raise WaryError(
                    f"--plant {name}: this study's tasks are {', '.join(sorted(scores)) or 'none'}."
                )
            scores[task][parameter] = r * self.anxiety + np.sqrt(1 - r**2) * rng.standard_normal(size)
        # One stream a task, so that a person is the same person in each of its designs.
        self._parameters = {
            (family, design): family.draw_population(
                size, np.random.default_rng([seed, *family.task.encode()]), scores[family.task], design=design
            )
            for family, design in sorted(tasks, key=lambda task: (task[0].task, task[1] or ""))
        }
        self.truth: list[dict[str, float]] = [{"anxiety": score} for score in self.anxiety]

    def _task(self, step: AnyStep) -> tuple[Family, str | None]:
        if step.kind not in self._families:
            raise WaryError(f"No model can play the step {step.kind}.")
        return self._families[step.kind], getattr(step.settings, "design", None)

    def players(self, person: int) -> Callable[[AnyStep], Player]:
        rng = np.random.default_rng(self.seeds[person])
        respondent = Respondent(rng, self.anxiety[person])

        def player_for(step: AnyStep) -> Player:
            if isinstance(step, FormStep):
                return respondent.player(step)
            family, design = self._task(step)
            parameters = self._parameters[family, design].iloc[person].to_dict()
            self.truth[person] |= {f"{family.task}.{name}": value for name, value in parameters.items()}
            return family.player(step, parameters, rng)

        return player_for

    def truth_table(self, pseudonyms: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame(self.truth, pd.Index(pseudonyms, name="participant")).reset_index()
