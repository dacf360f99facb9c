"""Models of tasks where a person either stops and keeps a pot, or goes on and risks it.

There are K kinds of ladder with up to R rungs, and a person plays T trials.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np

from analysis.inference import Data, Model, Parameter, Values
from analysis.population import Spread
from app.tasks.choices.ladder import Ladder

MAX_KINDS = 64


@dataclass(frozen=True)
class Ladders:
    """The kinds of trial in a data set. Arrays are (R, K), and 0 past a ladder's top."""

    kinds: tuple[Ladder, ...]
    unit: str  # what a step is called, in the plural

    @property
    def has_size(self) -> bool:
        """Whether `believed_risk` depends on a parameter `size`."""
        return False

    @property
    def shows_size(self) -> bool:
        """Whether choices can tell a population's `size` from its loss aversion."""
        return False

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

    def believed_risk(self, values: Values, rung: Any, risk: Any) -> Any:
        return risk

    def tally(self, kind: np.ndarray, last_rung: np.ndarray, stopped: np.ndarray) -> dict[str, np.ndarray]:
        """One person's trials of each kind (K), and how often they went on or stopped at each rung (R, K)."""
        ends = np.zeros((2, *self.pot.shape), np.float32)
        np.add.at(ends, (stopped.astype(int), last_rung, kind), 1)
        faced = ends.sum(axis=0)[::-1].cumsum(axis=0)[::-1]
        return {"kind_count": faced[0], "times_went": faced - ends[1], "times_stopped": ends[1]}


@dataclass(frozen=True, eq=False)
class Rule(ABC):
    """How a person chooses.

    A history is `earlier_steps` and `earlier_failures`: each trial's totals so far on its kind of ladder.
    """

    name: str
    description: str
    ladders: Ladders
    parameters: tuple[Parameter, ...]
    population: Mapping[str, Spread]
    learns: ClassVar[bool]

    @abstractmethod
    def log_odds(self, values: Values, history: Data) -> Any:
        """Of going on: (R, T) for a rule that `learns` from the history, and otherwise (R, K)."""

    @abstractmethod
    def log_likelihood(self, values: Values, data: Data) -> Any:
        """Of each trial. Write sums over rungs as loops: their gradients are several times quicker."""

    @cached_property
    def model(self) -> Model:
        return Model(self.name, self.parameters, self.log_likelihood, self._predict, self.description)

    @cached_property
    def compiled(self) -> Callable[[Values, Data], Any]:
        return jax.jit(self.log_odds)

    def _predict(self, values: Values, data: Data) -> dict[str, Any]:
        """The chance of going on, and the mean steps to expect on trials that don't fail."""
        ladders = self.ladders
        kinds, trials = (data["kind"], data["observed"]) if self.learns else (slice(None), data["kind_count"])
        going = jax.nn.sigmoid(self.log_odds(values, data)) * jnp.asarray(ladders.open)[:, kinds]
        reach = jnp.cumprod(going * (1 - jnp.asarray(ladders.risk)[:, kinds]), axis=0)
        reach, leave = jnp.pad(reach, ((1, 0), (0, 0)), constant_values=1), jnp.pad(going, ((0, 1), (0, 0)))
        banked = (trials * reach * (1 - leave)).sum(axis=1) + 1e-30
        return {
            "going": going,
            f"predicted_adjusted_{ladders.unit}": banked @ np.arange(len(banked)) / banked.sum(),
        }
