"""What a model tells the engine: its parameters, and how likely one person's observations are."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from scipy import special

from app.errors import WaryError

Values = Mapping[str, Any]
"""One person's parameter values, by name."""
Data = Mapping[str, Any]
"""One person's arrays, by name. The booleans in `observed` say which observations count."""

HELD = 1e5  # A firmness, or a mean's precision over one person's, that no study outweighs


@dataclass(frozen=True)
class Parameter:
    """A quantity to estimate, with its bounds and its prior.

    People's values are normal on an unbounded scale: logit between two bounds, log beside one. On that scale
    the population's mean has the prior Normal(`typical`, `uncertainty`), and its SD HalfNormal(`spread`).
    A `firmness` of k holds that SD near `spread`, as k earlier people would: spread × χ(k) / √k.
    A `shared` parameter has one value for everybody, with the prior of a mean.
    """

    name: str
    meaning: str
    lower: float = -math.inf
    upper: float = math.inf
    typical: float | None = None
    uncertainty: float = 1.5
    spread: float = 1.0
    shared: bool = False
    firmness: float = 1.0

    def __post_init__(self) -> None:
        if not self.lower < self.upper:
            raise WaryError(f"Parameter {self.name}: the lower bound must be below the upper bound.")
        if self.typical is not None and not self.lower < self.typical < self.upper:
            raise WaryError(f"Parameter {self.name}: the typical value must lie strictly between the bounds.")
        if min(self.uncertainty, self.spread, self.firmness) <= 0:
            raise WaryError(f"Parameter {self.name}: uncertainty, spread and firmness must be positive.")

    def held(self) -> "Parameter":
        """The same, in a population known to have the mean `typical` and the SD `spread`."""
        return replace(self, uncertainty=self.spread / math.sqrt(HELD), firmness=HELD)

    @property
    def is_held(self) -> bool:
        return self == self.held()

    @property
    def centre(self) -> float:
        """The prior mean on the unbounded scale."""
        return 0.0 if self.typical is None else float(self.unconstrain(self.typical))

    def constrain(self, free: Any) -> Any:
        """From the unbounded scale to the parameter's own."""
        exp, logistic = (jnp.exp, jax.nn.sigmoid) if isinstance(free, jax.Array) else (np.exp, special.expit)
        if math.isfinite(self.lower) and math.isfinite(self.upper):
            return self.lower + (self.upper - self.lower) * logistic(free)
        if math.isfinite(self.lower):
            return self.lower + exp(free)
        return self.upper - exp(-free) if math.isfinite(self.upper) else free

    def unconstrain(self, value: Any) -> Any:
        """From the parameter's own scale to the unbounded one."""
        if not (math.isfinite(self.lower) or math.isfinite(self.upper)):
            return value
        above = np.log(value - self.lower) if math.isfinite(self.lower) else 0
        below = np.log(self.upper - value) if math.isfinite(self.upper) else 0
        return above - below


@dataclass(frozen=True)
class Model:
    """A model of one person, written in `jax.numpy`. The engine extends it to a population.

    `log_likelihood` gives one number for each entry of `data["observed"]`. `derived` gives further
    quantities by name: scalars are reported like parameters, and arrays as posterior means. `total` is
    optional: a quicker way to terms that add up to the observed log-likelihoods' sum, such as from counts.

    `simulate` plays whole games again, in NumPy. It is given the values and data of many games at once, with
    games along the first axis, and returns the task's responses by name, each as (game, trial).
    """

    name: str
    parameters: tuple[Parameter, ...]
    log_likelihood: Callable[[Values, Data], Any]
    derived: Callable[[Values, Data], Mapping[str, Any]] | None = None
    description: str = ""
    total: Callable[[Values, Data], Any] | None = None
    simulate: Callable[[Values, Data, np.random.Generator], Mapping[str, Any]] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "parameters", tuple(self.parameters))
        if len({parameter.name for parameter in self.parameters}) < len(self.parameters):
            raise WaryError(f"Model {self.name}: two parameters have the same name.")
        if not self.personal:
            raise WaryError(f"Model {self.name}: at least one parameter must vary between people.")

    @property
    def personal(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter in self.parameters if not parameter.shared)

    @property
    def shared(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter in self.parameters if parameter.shared)
