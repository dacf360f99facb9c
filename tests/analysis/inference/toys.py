"""Models small enough that their posterior can be found on a grid."""

import jax
import jax.numpy as jnp
import numpy as np

from analysis.inference import Model, Parameter


def _normal(values, data):
    return -(((data["y"] - values["level"]) / values["noise"]) ** 2) / 2 - jnp.log(values["noise"])


def _derived(values, data):
    return {"doubled": 2 * values["level"], "error": data["y"] - values["level"]}


def _coin(values, data):
    return jnp.log(jnp.where(data["y"] > 0, values["level"], 1 - values["level"]))


def _two_peaks(values, data):
    return -jax.nn.softplus(8 * (jnp.abs(values["level"]) - data["y"]) ** 2)


def _ridge(values, data):
    return -(((values["b"] - values["a"] ** 2 + data["y"]) / 0.2) ** 2) / 2


NORMAL = Model(
    "normal",
    (Parameter("level", "A person's mean"), Parameter("noise", "Trial SD", lower=0, shared=True)),
    _normal,
    _derived,
)
COIN = Model("coin", (Parameter("level", "Chance of heads", 0, 1),), _coin)
TWO_PEAKS = Model(
    "two-peaks", (Parameter("level", "Known but for its sign", uncertainty=0.5, firmness=4),), _two_peaks
)
RIDGE = Model("ridge", tuple(Parameter(name, "").held() for name in "ab"), _ridge)


def people_of(rows):
    return {
        f"p{index}": {"y": np.asarray(row, float), "observed": np.ones(len(row), bool)}
        for index, row in enumerate(rows)
    }


def noisy(levels, trials=8, seed=0):
    return people_of(
        np.random.default_rng(seed).normal(np.asarray(levels)[:, None], 1, (len(levels), trials))
    )
