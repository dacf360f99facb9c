"""Tasks where a person either stops and keeps a pot, or goes on and risks it.

There are K kinds of ladder with up to R rungs, and a person plays T trials.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jax.numpy as jnp
import numpy as np

from analysis.inference import Data
from app.tasks.choices.ladder import Ladder

MAX_KINDS = 64
TRUSTED_STEPS = 20  # A stated risk counts for as much as this many steps that were taken.


@dataclass(frozen=True)
class Ladders:
    """The kinds of trial in a data set. Arrays are (R, K), and 0 past a ladder's top."""

    kinds: tuple[Ladder, ...]
    unit: str  # the column of a trial's steps
    failure: str  # the column that says whether it failed

    def _table(self, rungs: Callable[[Ladder], Any]) -> np.ndarray:
        table = np.zeros((max(ladder.top for ladder in self.kinds), len(self.kinds)))
        for kind, ladder in enumerate(self.kinds):
            table[: ladder.top, kind] = rungs(ladder)
        return table

    @cached_property
    def pot(self) -> np.ndarray:
        return self._table(lambda ladder: ladder.pots[:-1])

    @cached_property
    def gain(self) -> np.ndarray:
        return self._table(lambda ladder: np.diff(ladder.pots))

    @cached_property
    def risk(self) -> np.ndarray:
        return self._table(lambda ladder: ladder.risks)

    @cached_property
    def open(self) -> np.ndarray:
        """Where there is a choice to make."""
        return self._table(lambda ladder: 1) > 0

    @property
    def rung(self) -> np.ndarray:
        return np.arange(len(self.pot))[:, None]

    @cached_property
    def top(self) -> np.ndarray:
        """The most steps that each kind takes (K)."""
        return self.open.sum(axis=0)

    @property
    def lifetime(self) -> float:
        """The steps that a ladder takes on average, including the one that fails."""
        return float((self.open * np.cumprod(1 - self.risk, axis=0)).sum(axis=0).mean()) + 1

    @cached_property
    def situations(self) -> dict[str, np.ndarray]:
        """Each kind after a success, and then each kind after a failure (2K)."""
        after_failure, kind = np.indices((2, len(self.kinds))).reshape(2, -1)
        return {"kind": kind, "after_failure": after_failure}

    def risk_found(self, kind: np.ndarray, steps: np.ndarray, failed: np.ndarray) -> np.ndarray:
        """The risks that these trials met (R, K), which in outside data need not be the stated ones."""
        ends = np.zeros((2, len(self.rung) + 1, len(self.kinds)))
        np.add.at(ends, (failed, steps, kind), 1)
        taken = ends.sum(axis=0)[:0:-1].cumsum(axis=0)[::-1]
        return (ends[1, 1:] + TRUSTED_STEPS * self.risk) / (taken + TRUSTED_STEPS)

    def tally(self, data: Data) -> dict[str, np.ndarray]:
        """How often one person went on, and stopped, on each rung in each situation (R, 2K)."""
        situation = data["kind"] + len(self.kinds) * data["after_failure"]
        met = (situation[:, None] == np.arange(2 * len(self.kinds))).astype(np.float32)
        return {
            "times_went": (self.rung < data["steps"]) @ met,
            "times_stopped": ((self.rung == data["steps"]) & data["stopped"]) @ met,
        }


def by_trial(table: np.ndarray, kind: Any) -> Any:
    """A table's column for each trial (R, T), or just one (R, 1) where they are all alike."""
    if (table == table[:, :1]).all():
        return table[:, :1]
    return table[:, kind] if isinstance(kind, np.ndarray) else jnp.asarray(table)[:, kind]
