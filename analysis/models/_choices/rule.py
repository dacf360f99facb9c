"""How a person chooses on a ladder, and the likelihood, predictions and games that follow from it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np

from analysis.inference import Data, Model, Parameter, Values
from analysis.inference.likelihood import InAnyOrder
from analysis.models._choices.forward_mode import Terms
from analysis.models._choices.history import History
from analysis.models._choices.ladders import Ladders, by_trial
from analysis.models._choices.parameters import with_lapses
from analysis.population import Spread

BY_KIND = ("pot", "gain", "risk", "open", "risk_found", "times_went", "times_stopped")  # Not by trial


@dataclass(frozen=True, eq=False)
class Rule(ABC):
    """`trials` are what a `history` knows before each trial. `fixed` values stand in for parameters."""

    name: str
    description: str
    ladders: Ladders
    spreads: Mapping[Parameter, Spread]  # each parameter, and how it varies among simulated people
    fixed: Values = field(default_factory=dict)
    history: ClassVar[type[History]] = History

    @abstractmethod
    def log_odds(self, values: Values, trials: Data) -> Any:
        """Of going on (R, T), lapses aside."""

    @abstractmethod
    def log_likelihood(self, values: Values, data: Data) -> Any:
        """Of each trial. Write sums over rungs as loops: their gradients are several times quicker."""

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter in self.spreads if parameter.name not in self.fixed)

    @property
    def population(self) -> dict[str, Spread]:
        return {parameter.name: self.spreads[parameter] for parameter in self.parameters}

    @cached_property
    def model(self) -> Model:
        return Model(
            self.name,
            self.parameters,
            InAnyOrder(self.log_likelihood, _longest_first),
            self._predict,
            self.description,
            simulate=self._simulate,
        )

    def going(self, values: Values, trials: Data) -> Any:
        """The chance of going on (R, T)."""
        chance = with_lapses(values, jax.nn.sigmoid(self.log_odds(values, trials)))
        return chance * by_trial(self.ladders.open, trials["kind"])

    @cached_property
    def going_in_games(self) -> Any:
        """The same (game, R) for one trial of many games, each with its own values."""

        def one(values: Values, trial: Data) -> Any:
            return self.going(values, {name: known[..., None] for name, known in trial.items()})[:, 0]

        return jax.jit(jax.vmap(one))

    def _predict(self, values: Values, data: Data) -> dict[str, Any]:
        """The chance of going on, and the mean steps to expect on trials that don't fail."""

        def back(above: Any, here: Any) -> tuple[Any, None]:
            """The chance of keeping a pot from this rung on, and the steps so kept."""
            (kept, steps), (going, risk) = above, here
            climbs = going * (1 - risk)
            return (1 - going + climbs * kept, climbs * (steps + kept)), None

        going, zeros = self.going(values, data), jnp.zeros(data["kind"].shape)
        rungs = going, by_trial(self.ladders.risk, data["kind"])
        kept, steps = jax.lax.scan(back, (zeros + 1, zeros), rungs, reverse=True)[0]
        adjusted = (steps @ data["observed"]) / (kept @ data["observed"] + 1e-30)
        return {"going": going, f"predicted_adjusted_{self.ladders.unit}": adjusted}

    def _simulate(self, values: Values, data: Data, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """Each game meets the very ladders that the person did, which matters where all had one schedule."""
        kinds, safe_steps = np.asarray(data["kind"]), _safe_steps(data, rng)
        values = {p.name: np.broadcast_to(values[p.name], len(kinds)) for p in self.parameters}
        history = self.history(self.ladders, len(kinds))
        steps, failed = np.zeros((2, *kinds.shape), int)
        for trial, kind in enumerate(kinds.T):
            reach = np.cumprod(np.asarray(self.going_in_games(values, history.before(kind))), axis=1)
            aim, safe = (reach > rng.random((len(kind), 1))).sum(axis=1), safe_steps[:, trial]
            steps[:, trial], failed[:, trial] = np.minimum(aim, safe + 1), aim > safe
            history.add(kind, steps[:, trial], failed[:, trial])
        return {self.ladders.unit: steps, self.ladders.failure: failed}


def endings_of(data: Data) -> Terms:
    """What `side_taken` and a `Sweep` need to know of how each trial ended."""
    stop = jnp.where(data["stopped"], data["steps"], -1)
    return {"steps": 1.0 * data["steps"], "stop": 1.0 * stop, "reached": data["steps"]}


def side_taken(here: Terms) -> Any:
    """On this rung: 1 for going on, −1 for stopping, and 0 if it was never reached."""
    return 1.0 * (here["rung"] < here["steps"]) - (here["rung"] == here["stop"])


def _longest_first(data: dict[str, np.ndarray]) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Trials that are evaluated side by side all take as long as the longest, so like goes with like."""
    order = np.argsort(-data["steps"], axis=1)
    by_trial = {
        name: np.take_along_axis(array, np.expand_dims(order, tuple(range(1, array.ndim - 1))), axis=-1)
        for name, array in data.items()
        if name not in BY_KIND and array.shape[-1:] == order.shape[-1:]
    }
    return {**data, **by_trial}, data["steps"].sum(axis=1)


def _safe_steps(data: Data, rng: np.random.Generator) -> np.ndarray:
    """How many steps each trial could take: known if it failed, and otherwise drawn from those left."""
    safe = data["steps"] - data["failed"]
    for kind, survival in enumerate(np.cumprod(1 - data["risk_found"][0], axis=0).T):
        held = (data["kind"] == kind) & (data["failed"] == 0)
        luck = rng.random(held.sum()) * np.append(1, survival)[safe[held]]
        safe[held] = np.maximum(safe[held], np.searchsorted(-survival, -luck))
    return safe
