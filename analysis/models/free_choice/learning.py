"""Pessimistic TD learning, in two steps on both branches: an option, then an arm within it.

The rule uses only arithmetic, so it serves plain numbers (a simulated player), NumPy arrays (many games) and
JAX arrays (a fit) alike.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from analysis.inference import Parameter, Values
from analysis.models._choices.parameters import BETA, LAPSE, LAPSES, W
from analysis.pessimism.beliefs import mixture
from analysis.population import log_normal, log_uniform, normal, uniform
from app.tasks.free_choice.designs import ARMS

ETA = Parameter("eta", "How far each outcome moves a value (learning rate)", 0, 1, typical=0.4, uncertainty=1)
BIAS = Parameter("bias", "A liking for choice itself, whatever it pays (log odds)", uncertainty=1)
LOSS_LEARNING = Parameter(
    "loss_learning",
    "How much more a person learns from a worse outcome than from a better one: 1 is no more",
    0,
    typical=1,
    uncertainty=0.7,
    spread=0.8,
    firmness=10,
)
PERSEVERATION = Parameter(
    "perseveration",
    "A leaning to take the same option again, whatever it pays (log odds)",
    uncertainty=1,
    spread=0.5,
    firmness=5,
)
SPREADS = {
    W: uniform(0, 1),
    ETA: uniform(0.1, 0.7),
    BETA: log_uniform(1, 10),
    BIAS: uniform(-1, 1),
    LOSS_LEARNING: log_normal(1, 0.6),
    PERSEVERATION: normal(0.5, 0.5),
    LAPSE: LAPSES,
}
# What `learn` needs of a trial. Rewards that were not shown are 0.
TRIAL = ("free", *(f"{what}_{arm}" for arm in ARMS for what in ("shown", "reward")))


class Mind(NamedTuple):
    """The values of the two options and the three arms, and the last option, as at the start of a block."""

    free_option: Any = 0.0
    fixed_option: Any = 0.0
    a: Any = 0.0
    b: Any = 0.0
    fixed: Any = 0.0
    last: Any = 0.0  # 1 after the free option, −1 after the fixed


def log_odds(values: Values, mind: Mind) -> tuple[Any, Any]:
    """Of taking the free option, and then of taking arm a, lapses aside."""
    habit = values["bias"] + values["perseveration"] * mind.last
    return values["beta"] * (mind.free_option - mind.fixed_option) + habit, values["beta"] * (mind.a - mind.b)


def learning_terms(values: Values) -> dict[str, Any]:
    """w, and the rates of learning from better and worse outcomes: their odds lie on either side of η's."""
    eta, tilt = values["eta"], values["loss_learning"] ** 0.5
    return {"w": values["w"], "up": eta / (eta + (1 - eta) * tilt), "down": eta / (eta + (1 - eta) / tilt)}


def learn(terms: Values, mind: Mind, trial: Mapping[str, Any]) -> Mind:
    """The option taken learns from its arms as they were; then each arm learns from its outcome, if shown."""

    def toward(value: Any, target: Any, learns: Any) -> Any:
        error = target - value
        return value + learns * (terms["down"] + (error > 0) * (terms["up"] - terms["down"])) * error

    middle, half_gap = (mind.a + mind.b) / 2, abs(mind.a - mind.b) / 2
    a, b, fixed = (toward(getattr(mind, arm), trial[f"reward_{arm}"], trial[f"shown_{arm}"]) for arm in ARMS)
    return Mind(
        toward(mind.free_option, mixture(terms["w"], middle + half_gap, middle - half_gap), trial["free"]),
        toward(mind.fixed_option, mind.fixed, 1 - trial["free"]),
        a,
        b,
        fixed,
        2 * trial["free"] - 1,
    )
