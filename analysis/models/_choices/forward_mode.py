"""The log-likelihood of a sequence of choices, with its slopes carried along in the same pass.

JAX's usual gradient stores every step and then walks back, which takes several times as long.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jax import tree
from jax.custom_batching import custom_vmap

Terms = dict[str, Any]
Score = Callable[[Terms, Any, Terms], Any]  # (outer terms, signal, data) to a log chance
SHORT = 6  # A sequence no longer than this is compiled without a loop.


@dataclass(frozen=True)
class Sweep:
    """Inner terms drive a state, which sends a signal at each step. Outer terms only help to score it."""

    start: Callable[[Terms], Any]  # inner terms to the state
    step: Callable[[Terms, Any, Terms], tuple[Any, Any]]  # (inner terms, state, data) to (state, signal)
    score: Score
    reverse: bool = False
    # (inner terms, constant data, step) to the state that a reverse sweep has after that step
    leap: Callable[[Terms, Terms, Any], Any] | None = None

    def total(self, inner: Terms, outer: Terms, constant: Terms, by_step: Terms) -> Any:
        """Terms are single numbers. The data, `constant` and `by_step`, must depend on no parameter.

        If `constant` has `reached`, a reverse sweep may leave out the scores of steps beyond that one, and
        with a `leap` the steps themselves.
        """
        total: Any = jax.custom_jvp(self._total)
        total.defjvp(self._total_and_slope)
        return total(inner, outer, constant, by_step)

    def _skips(self, constant: Terms, by_step: Terms) -> bool:
        return self.reverse and "reached" in constant and len(tree.leaves(by_step)[0]) > SHORT

    def _first(self, inner: Terms, constant: Terms, by_step: Terms) -> Any:
        if self.leap and self._skips(constant, by_step):
            return self.leap(inner, constant, _largest(constant["reached"]) + 1)
        return self.start(inner)

    def _scan(self, add: Callable[[Any, Terms], Any], first: Any, constant: Terms, by_step: Terms) -> Any:
        """`add` carries a tuple, which ends in the sums."""
        count = len(tree.leaves(by_step)[0])
        if not self._skips(constant, by_step):
            return jax.lax.scan(
                lambda so_far, here: (add(so_far, constant | here), None),
                first,
                by_step,
                reverse=self.reverse,
                unroll=count <= SHORT,
            )[0]

        def scored(done: Any, so_far: Any) -> Any:
            return add(so_far, constant | tree.map(lambda rows: jnp.asarray(rows)[count - 1 - done], by_step))

        beyond, state = jnp.maximum(count - 1 - _largest(constant["reached"]), 0), first[:-1]
        if not self.leap:
            # Scores are most of the work, and the compiler drops those that are not kept.
            state = jax.lax.fori_loop(
                0, beyond, lambda done, held: scored(done, (*held, first[-1]))[:-1], state
            )
        return jax.lax.fori_loop(beyond, count, scored, (*state, first[-1]))

    def _total(self, inner: Terms, outer: Terms, *data: Terms) -> Any:
        def add(so_far: Any, here: Terms) -> Any:
            state, signal = self.step(inner, so_far[0], here)
            return state, so_far[1] + self.score(outer, signal, here)

        return self._scan(add, (self._first(inner, *data), 0.0), *data)[1]

    def _total_and_slope(self, arguments: Any, tangents: Any) -> tuple[Any, Any]:
        inner, outer, *data = arguments

        def slope(
            name: str, function: Callable[[Terms, Any], Any], state: Any = None, drift: Any = None
        ) -> Any:
            """In one inner term, given the state's own `drift` in it. The compiler merges repeated work."""
            points, directions = (inner[name], state), (jnp.ones_like(inner[name]), drift)
            return jax.jvp(lambda term, state: function(inner | {name: term}, state), points, directions)[1]

        def add(so_far: Any, here: Terms) -> Any:
            before, drifts, sums = so_far
            state, signal = self.step(inner, before, here)
            value, (by_outer, by_signal) = jax.value_and_grad(self.score, (0, 1))(outer, signal, here)
            moves = {
                name: slope(name, lambda terms, state: self.step(terms, state, here), before, drifts[name])
                for name in inner
            }
            by_inner = {name: _dot(by_signal, move[1]) for name, move in moves.items()}
            drifts = {name: move[0] for name, move in moves.items()}
            return state, drifts, tree.map(jnp.add, sums, (value, (by_inner, by_outer)))

        drifts = {name: slope(name, lambda terms, _: self._first(terms, *data)) for name in inner}
        zeros = tree.map(lambda _: 0.0, (0.0, (inner, outer)))
        total, slopes = self._scan(add, (self._first(inner, *data), drifts, zeros), *data)[2]
        return total, _dot(slopes, tangents[:2])


@custom_vmap
def _largest(number: Any) -> Any:
    """Among the people who are evaluated side by side, so that all of them can share one loop."""
    return number


_largest.def_vmap(
    lambda _, batched, numbers: (_largest(numbers.max(axis=0) if batched[0] else numbers), False)
)


def _dot(first: Any, second: Any) -> Any:
    return sum(one * other for one, other in zip(tree.leaves(first), tree.leaves(second), strict=True))
