"""One sweep of Wary's sampler: which moves it makes, and in what order."""

import numpy as np

from analysis.inference.likelihood import Target
from analysis.inference.mcmc import (
    gibbs,
    group_hmc,
    importance_resampling,
    independence,
    person_hmc,
    restricted_hmc,
)
from analysis.inference.mcmc.focus import Focus
from analysis.inference.mcmc.metropolis import Momentum
from analysis.inference.mcmc.state import State

# Sweeps from one use of each of the rarer moves to the next
PERIODS = {"independence": 8, "gibbs": 4, "resampling": 2, "restricted": 4}
FEW = 2  # Times rarer, if only some people are resampled: the group then gains nothing by it.


class Sampler:
    """Its tuning is `person_steps`, `group_tuning`, `focus` and the frame's sites. A sweep changes none."""

    def __init__(
        self,
        rng: np.random.Generator,
        likelihood: Target,
        state: State,
        person_steps: np.ndarray,
        group_tuning: group_hmc.Tuning,
    ) -> None:
        self.rng, self.likelihood, self.state, self.sweeps = rng, likelihood, state, 0
        self.person_steps, self.group_tuning = person_steps, group_tuning
        self._of_group, self._of_people = (Momentum.drawn(rng, part.shape) for part in self.position)
        self.focus: Focus | None = None

    @property
    def position(self) -> tuple[np.ndarray, np.ndarray]:
        return self.state.frame.group, self.state.values

    def sweep(self) -> tuple[np.ndarray, group_hmc.Info]:
        """Gives what adaptation needs: each person's acceptance, and what the group's step met."""
        self.sweeps += 1
        if self._due("independence"):
            self.state = independence.step(self.rng, self.state, self.likelihood)
        if self._due("gibbs"):
            self.state = gibbs.step(self.rng, self.state)
        if self.focus and self._due(
            "resampling", 1 if len(self.focus.people) == self.likelihood.count else FEW
        ):
            people, likelihood, proposals, usual = self.focus
            part = importance_resampling.step(self.rng, self.state.of(people), likelihood, proposals)
            if usual is not None and self._due("restricted"):
                part = restricted_hmc.step(self.rng, part, likelihood, proposals.of_people, usual)
            self.state = self.state.with_part(people, part)
        acceptance = self.move_people()
        self.state, self._of_group, of_group = group_hmc.step(
            self.rng, self.state, self._of_group, self.likelihood, self.group_tuning
        )
        return acceptance, of_group

    def move_people(self) -> np.ndarray:
        self.state, self._of_people, acceptance = person_hmc.step(
            self.rng, self.state, self._of_people, self.likelihood, self.person_steps
        )
        return acceptance

    def _due(self, move: str, rarity: int = 1) -> bool:
        return move in PERIODS and self.sweeps % (rarity * PERIODS[move]) == 0
