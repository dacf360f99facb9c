"""One sweep of Wary's sampler: which moves it makes, and in what order."""

from typing import NamedTuple

import numpy as np

from analysis.inference.likelihood import Target
from analysis.inference.mcmc import (
    bouncy,
    gibbs,
    group_hmc,
    independence,
    mode_jumping,
    multiple_try,
    person_hmc,
)
from analysis.inference.mcmc.metropolis import Momentum
from analysis.inference.mcmc.state import State

# Sweeps from one use of each of the rarer moves to the next
PERIODS = {"independence": 8, "gibbs": 4, "mode_jumping": 2, "multiple_try": 1, "bouncy": 2}
MANY = 0.2  # As a share of everyone


class Focus(NamedTuple):
    """The people who mix slowly, and so get further moves."""

    people: np.ndarray
    likelihood: Target
    proposals: multiple_try.Proposals


class Sampler:
    """Its tuning is `person_steps`, `group_tuning`, `focus` and the frame's sites. A sweep changes none."""

    def __init__(
        self,
        rng: np.random.Generator,
        likelihood: Target,
        state: State,
        person_steps: np.ndarray,
        group_tuning: group_hmc.Tuning,
        modes: mode_jumping.Modes,
    ) -> None:
        self.rng, self.likelihood, self.state, self.sweeps = rng, likelihood, state, 0
        self.person_steps, self.group_tuning = person_steps, group_tuning
        self._of_group, self._of_people = (Momentum.drawn(rng, part.shape) for part in self.position)
        self._jumpers = np.flatnonzero(modes.distinct)
        self._jumps = (
            (likelihood.of(self._jumpers), modes.of(self._jumpers)) if modes.distinct.any() else None
        )
        self.focus_on(None)

    def focus_on(self, focus: Focus | None) -> None:
        self.focus = focus
        self._of_focus = Momentum.drawn(self.rng, self.state.values[..., focus.people if focus else []].shape)

    @property
    def position(self) -> tuple[np.ndarray, np.ndarray]:
        return self.state.frame.group, self.state.values

    @property
    def many_are_slow(self) -> bool:
        return self.focus is not None and len(self.focus.people) >= MANY * self.likelihood.count

    def sweep(self) -> tuple[np.ndarray, group_hmc.Info]:
        """Gives what adaptation needs: each person's acceptance, and what the group's step met."""
        self.sweeps += 1
        if self._due("independence"):
            self.state = independence.step(self.rng, self.state, self.likelihood)
        if self._due("mode_jumping") and self._jumps:
            part = mode_jumping.step(self.rng, self.state.of(self._jumpers), *self._jumps)
            self.state = self.state.with_part(self._jumpers, part)
        if self._due("gibbs"):
            self.state = gibbs.step(self.rng, self.state)
        acceptance = self.move_people()
        if self.many_are_slow:
            # Their moves make a sweep costly, and one group step would waste what they have stirred up.
            self._move_group()
        if self.focus:
            self._move_focus(self.focus)
        return acceptance, self._move_group()

    def _move_group(self) -> group_hmc.Info:
        self.state, self._of_group, info = group_hmc.step(
            self.rng, self.state, self._of_group, self.likelihood, self.group_tuning
        )
        return info

    def move_people(self) -> np.ndarray:
        self.state, self._of_people, acceptance = person_hmc.step(
            self.rng, self.state, self._of_people, self.likelihood, self.person_steps
        )
        return acceptance

    def _move_focus(self, focus: Focus) -> None:
        part = self.state.of(focus.people)
        if self._due("multiple_try"):
            part = multiple_try.step(self.rng, part, focus.likelihood, focus.proposals)
        if self._due("bouncy"):
            part, self._of_focus = bouncy.step(self.rng, part, self._of_focus, focus.likelihood)
        self.state = self.state.with_part(focus.people, part)

    def _due(self, move: str) -> bool:
        return move in PERIODS and self.sweeps % PERIODS[move] == 0
