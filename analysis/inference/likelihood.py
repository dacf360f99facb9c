"""A model joined to its data: the only place where the engine calls a model's functions.

Parameters arrive here on the unbounded scale, the personal ones first and then the shared.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np

from analysis.inference.model import Data, Model, Parameter, Values
from analysis.inference.runtime import CORES, compile_kernel, in_parallel
from app.errors import WaryError

CHAINS = 4
DITHER = 1e-4
LANES = 64  # People evaluated side by side: enough to fill vector registers, few enough to stay in cache.
BLOCKS = 8  # Room in one call. It is fixed, so that one compilation serves any number of people.


def stack(people: Mapping[str, Data]) -> dict[str, np.ndarray]:
    """Everyone's arrays, padded to one shape and stacked along a new first axis."""
    if not people:
        raise WaryError("There is nobody to fit: the data hold no participants.")
    names = {"observed"}.union(*people.values())
    for person, data in people.items():
        if missing := names - set(data):
            raise WaryError(f"Participant {person} has no {', '.join(sorted(missing))}.")
        for name, values in data.items():
            if np.asarray(values).dtype.kind not in "biuf" or np.isnan(values).any():
                raise WaryError(
                    f"Participant {person}: {name} must hold only numbers. "
                    "Fill each gap with any valid number, and set `observed` to False there."
                )
    stacked = {name: _pad([np.asarray(data[name]) for data in people.values()]) for name in sorted(names)}
    if stacked["observed"].dtype != bool:
        raise WaryError("`observed` must be an array of booleans.")
    if not stacked["observed"].any():
        raise WaryError("There is nothing to fit: no participant has an observation.")
    return stacked


def _pad(arrays: Sequence[np.ndarray]) -> np.ndarray:
    shape = tuple(map(max, zip(*(array.shape for array in arrays), strict=True)))

    def grown(array: np.ndarray) -> np.ndarray:
        if array.shape == shape:
            return array
        widths = [(0, full - size) for full, size in zip(shape, array.shape, strict=True)]
        # Repeating a real value keeps the padding inside whatever range the model needs.
        return np.pad(array, widths, "constant" if array.dtype == bool or not array.size else "edge")

    stacked = np.stack([grown(array) for array in arrays])
    return stacked.astype({"b": bool, "f": np.float32}.get(stacked.dtype.kind, np.int32))


def _named(parameters: tuple[Parameter, ...], free: Any) -> dict[str, Any]:
    return {parameter.name: parameter.constrain(row) for parameter, row in zip(parameters, free, strict=True)}


def _pointwise(function: Callable, parameters: tuple[Parameter, ...], free: Any, data: Data) -> Any:
    terms = function(_named(parameters, free), data)
    if jnp.shape(terms) != data["observed"].shape:
        raise WaryError(
            f"The log-likelihood has shape {jnp.shape(terms)}, but `observed` has {data['observed'].shape}. "
            "A model returns one number for each observation, without summing them."
        )
    return jnp.where(data["observed"], terms, 0).ravel()


def _summed(
    function: Callable, total: Callable | None, parameters: tuple[Parameter, ...], free: Any, data: Data
) -> Any:
    def parts(free: Any, data: Data) -> Any:
        if total is None:
            return _pointwise(function, parameters, free, data)
        return jnp.ravel(total(_named(parameters, free), data))

    found = jax.vmap(parts, -1, -1)(free, data)
    # XLA makes much better code for a product with ones than for a sum down the first axis.
    return jnp.ones(len(found), free.dtype) @ found


def summed(model: Model, free: Any, data: Data) -> Any:
    """Each person's log-likelihood, in JAX. People are along the last axis of every array."""
    return _summed(model.log_likelihood, model.total, model.personal + model.shared, free, data)


def _over_blocks(function: Callable, rows: int) -> Callable:
    def kernel(used: Any, free: Any, data: Data) -> Any:
        def block(index: Any, found: Any) -> Any:
            return found.at[index].set(function(*jax.tree.map(lambda blocks: blocks[index], (free, data))))

        return jax.lax.fori_loop(0, used, block, jnp.zeros((BLOCKS, rows, LANES), free.dtype))

    return compile_kernel(kernel)


@lru_cache(maxsize=64)
def _kernels(
    function: Callable, total: Callable | None, parameters: tuple[Parameter, ...]
) -> tuple[Callable, Callable, Callable]:
    """Compiled functions for blocks of people (totals; totals and gradients), and for one person's terms."""
    totals = partial(_summed, function, total, parameters)

    def with_gradients(free: Any, data: Data) -> Any:
        found, pull_back = jax.vjp(lambda free: totals(free, data), free)
        return jnp.concatenate([found[None], *pull_back(jnp.ones_like(found))])

    return (
        _over_blocks(totals, 1),
        _over_blocks(with_gradients, 1 + len(parameters)),
        compile_kernel(jax.vmap(partial(_pointwise, function, parameters), (-1, None), -1)),
    )


@lru_cache(maxsize=64)
def _derived_kernel(function: Callable, parameters: tuple[Parameter, ...]) -> Callable:
    def derive(draws: Any, data: Data) -> tuple[dict[str, Any], dict[str, Any]]:
        found = jax.vmap(lambda free: dict(function(_named(parameters, free), data)), -1, -1)(draws)
        return (
            {name: values for name, values in found.items() if values.ndim == 1},
            {name: values.mean(axis=-1) for name, values in found.items() if values.ndim > 1},
        )

    return compile_kernel(derive)


class Target(Protocol):
    """What the samplers need of a likelihood."""

    count: int

    def __call__(self, personal: np.ndarray, shared: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...

    def totals(self, personal: np.ndarray, shared: np.ndarray) -> np.ndarray: ...

    def of(self, people: np.ndarray) -> "Target": ...


@dataclass(frozen=True)
class InAnyOrder:
    """A log-likelihood whose observations take unequal work, and whose sum does not depend on their order.

    `arrange` reorders everyone's stacked data, and gives each person's work. It belongs to the function, so
    that a model which replaces the function does not inherit the promise.
    """

    function: Callable[[Values, Data], Any]
    arrange: Callable[[dict[str, np.ndarray]], tuple[dict[str, np.ndarray], np.ndarray]]

    def __call__(self, values: Values, data: Data) -> Any:
        return self.function(values, data)


class _Call(NamedTuple):
    used: int  # Blocks
    lanes: np.ndarray  # (block, lane), as positions in (chain, person)
    data: Data  # (block, …, lane)


class Likelihood:
    """Evaluates a model for every person in every chain at once."""

    def __init__(self, model: Model, data: dict[str, np.ndarray]) -> None:
        self.model, self.data, self.count = model, data, len(data["observed"])
        self._parameters = model.personal + model.shared
        self._totals, self._gradients, self._terms = _kernels(
            model.log_likelihood, model.total, self._parameters
        )
        # A float32 term that depends on shared parameters alone has the same rounding error in every trial of
        # every person, and those add up. Offsets far below any posterior SD make them cancel instead.
        scales = np.array([parameter.uncertainty for parameter in model.shared])
        self.dither = DITHER * scales[:, None, None] * (2 * (np.arange(self.count) + 0.5) / self.count - 1)

    @cached_property
    def _layout(self) -> tuple[list[_Call], np.ndarray]:
        """The calls, and where each (chain, person) lies among all their lanes."""
        function, data, work = self.model.log_likelihood, self.data, np.zeros(self.count)
        if isinstance(function, InAnyOrder) and self.model.total is None:
            data, work = function.arrange(data)
        pairs = (np.argsort(work, kind="stable")[:, None] + self.count * np.arange(CHAINS)).ravel()
        blocks = np.pad(pairs, (0, -len(pairs) % LANES), "edge").reshape(-1, LANES)
        # As many calls for each core, unless they would be too short to be worth handing over.
        count = min(math.ceil(len(blocks) / BLOCKS / CORES) * CORES, math.ceil(2 * len(blocks) / BLOCKS))
        dealt, calls = [blocks[first::count] for first in range(count)], []
        for used in dealt:
            lanes = np.resize(used, (BLOCKS, LANES))
            share = {name: np.moveaxis(values[lanes % self.count], 1, -1) for name, values in data.items()}
            calls.append(_Call(len(used), lanes, jax.device_put(share)))
        return calls, np.unique(np.concatenate(dealt), return_index=True)[1]

    def __call__(self, personal: np.ndarray, shared: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Log-likelihoods (chain, person) and their gradients (chain, parameter, person).

        `personal` is (chain, parameter, person) and `shared` is (chain, parameter). Where the model gives no
        finite answer the log-likelihood is −inf, so that samplers turn back.
        """
        found = self._evaluate(self._gradients, personal, shared)
        return found[0], found[1:].swapaxes(0, 1)

    def totals(self, personal: np.ndarray, shared: np.ndarray) -> np.ndarray:
        """The log-likelihoods alone, which takes less than half as long."""
        return self._evaluate(self._totals, personal, shared)[0]

    def _evaluate(self, kernel: Callable, personal: np.ndarray, shared: np.ndarray) -> np.ndarray:
        (_, size, count), (calls, places) = personal.shape, self._layout
        free = np.empty((len(self._parameters), CHAINS, count), np.float32)
        free[:size], free[size:] = personal.swapaxes(0, 1), shared.T[..., None] + self.dither

        def run(call: _Call) -> np.ndarray:
            inputs = free.reshape(len(free), -1).take(call.lanes, axis=1).swapaxes(0, 1).copy()
            return np.asarray(kernel(call.used, inputs, call.data))[: call.used].swapaxes(0, 1)

        found = np.concatenate(in_parallel(run, calls), axis=1, dtype=float)
        found = found.reshape(len(found), -1).take(places, axis=1).reshape(-1, CHAINS, count)
        if not (finite := np.isfinite(found).all(axis=0)).all():
            found[0, ~finite], found[1:, ~finite] = -np.inf, 0
        return found

    def of(self, people: np.ndarray) -> "Likelihood":
        """The same likelihood for the people at these positions, who may repeat."""
        chosen = Likelihood(self.model, {name: values[people] for name, values in self.data.items()})
        chosen.dither = self.dither[..., people]
        return chosen

    def terms(self, person: int, draws: np.ndarray) -> np.ndarray:
        """One person's log-likelihoods (observation, draw), from their `draws` (parameter, draw)."""
        return np.asarray(self._terms(draws, self._person(person)))

    def derived(self, person: int, draws: np.ndarray) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        """One person's derived measures for each draw, and their latents averaged over the draws."""
        if self.model.derived is None:
            return {}, {}
        return jax.device_get(
            _derived_kernel(self.model.derived, self._parameters)(draws, self._person(person))
        )

    def _person(self, person: int) -> Data:
        return {name: values[person] for name, values in self.data.items()}
