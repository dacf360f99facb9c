"""Pessimistic TD learning, in two steps on both branches: an option, then an arm within it.

The rule uses only arithmetic, so it serves plain numbers (a simulated player) and JAX arrays (a fit) alike.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from analysis.inference import Data, Model, Parameter, Values
from analysis.models._choices.parameters import BETA, W
from analysis.pessimism.beliefs import mixture
from analysis.population import log_uniform, uniform
from app.tasks.free_choice.designs import ARMS

ETA = Parameter("eta", "How far each outcome moves a value (learning rate)", 0, 1, typical=0.4, uncertainty=1)
BIAS = Parameter("bias", "A liking for choice itself, whatever it pays (log odds)", uncertainty=1)
POPULATION = {
    "w": uniform(0, 1),
    "eta": uniform(0.1, 0.7),
    "beta": log_uniform(1, 10),
    "bias": uniform(-1, 1),
}
# What `learn` needs of a trial. Rewards that were not shown are 0.
TRIAL = ("free", *(f"{what}_{arm}" for arm in ARMS for what in ("shown", "reward")))


class Q(NamedTuple):
    """The values of the two options and the three arms, as they are at the start of a block."""

    free_option: Any = 0.0
    fixed_option: Any = 0.0
    a: Any = 0.0
    b: Any = 0.0
    fixed: Any = 0.0


def log_odds(values: Values, q: Q) -> tuple[Any, Any]:
    """Of taking the free option, and then of taking arm a."""
    return values["beta"] * (q.free_option - q.fixed_option) + values["bias"], values["beta"] * (q.a - q.b)


def learn(values: Values, q: Q, trial: Mapping[str, Any]) -> Q:
    """The option taken learns from its arms as they were; then each arm learns from its outcome, if shown."""

    def toward(value: Any, target: Any, learns: Any) -> Any:
        return value + learns * values["eta"] * (target - value)

    middle, half_gap = (q.a + q.b) / 2, abs(q.a - q.b) / 2
    return Q(
        toward(q.free_option, mixture(values["w"], middle + half_gap, middle - half_gap), trial["free"]),
        toward(q.fixed_option, q.fixed, 1 - trial["free"]),
        *(toward(getattr(q, arm), trial[f"reward_{arm}"], trial[f"shown_{arm}"]) for arm in ARMS),
    )


@dataclass(frozen=True, eq=False)
class Rule:
    """The model with some parameters `fixed`. `observed` is (2, trial): each trial's two choices."""

    name: str
    description: str
    fixed: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def model(self) -> Model:
        free = tuple(parameter for parameter in (W, ETA, BETA, BIAS) if parameter.name not in self.fixed)
        return Model(self.name, free, self._log_likelihood, self._latents, self.description)

    def _replay(self, values: Values, data: Data, keep: Any) -> Any:
        """`keep(values, q)` before each trial."""
        values = {**values, **self.fixed}

        def step(q: Q, trial: Data) -> tuple[Q, Any]:
            q = Q(*(trial["same_block"] * value for value in q))
            return learn(values, q, trial), keep(values, q)

        return jax.lax.scan(step, Q(), {name: data[name] for name in ("same_block", *TRIAL)})[1]

    def _log_likelihood(self, values: Values, data: Data) -> Any:
        taken = jnp.stack([data["free"], data["took_a"]])
        return jax.nn.log_sigmoid((2 * taken - 1) * jnp.stack(self._replay(values, data, log_odds)))

    def _latents(self, values: Values, data: Data) -> dict[str, Any]:
        (free, a), q = self._replay(values, data, lambda values, q: (log_odds(values, q), q))
        chances = {"p_free": jax.nn.sigmoid(free), "p_a": jax.nn.sigmoid(a)}
        return chances | {f"q_{name}": value for name, value in q._asdict().items()}


RULES = {
    rule.name: rule
    for rule in (
        Rule("pessimism", "Pessimistic TD learning, with a bias toward choosing"),
        Rule("bias-only", "Ordinary TD learning (w = 1), with a bias toward choosing", {"w": 1.0}),
        Rule("w-only", "Pessimistic TD learning, with no bias", {"bias": 0.0}),
    )
}
