"""A planner's edge in closed form, on a balloon whose pumps each add one point and seem equally risky.

Working down from the top, the edge is negative until one rung and positive from there on. Within each
stretch it is a geometric series, so the rungs above a person's last choice need not be walked.
"""

from typing import Any

import jax
import jax.numpy as jnp

NEWTON_STEPS = 3
LEAST_FADE, MOST_FADE = 1e-4, 1 - 1e-6  # Beyond these, float32 can't follow the series.


def edge_at(rung: Any, top: Any, risk: Any, loss_aversion: Any, w: Any) -> Any:
    """Q(go) − Q(stop) after `rung` pumps, or 0 if the balloon takes no more."""
    holds, cost = 1 - risk, risk * (1 + loss_aversion)

    def series(first: Any, count: Any, fade: Any, beyond: Any) -> Any:
        """The edge on the `first` of `count` rungs, each of which loses the share `fade` of the next's."""
        faded = -jnp.expm1(count * jnp.log1p(-fade))
        weight = faded / fade
        distance = ((1 - fade) * weight - count * (1 - faded)) / fade
        return (holds - cost * first) * weight - cost * distance + (1 - faded) * beyond

    of_losses, of_gains = (jnp.minimum(risk + holds * doubt, MOST_FADE) for doubt in (w, 1 - w))
    losing = _losing_rungs(*jax.lax.stop_gradient((top - holds / cost, of_losses)))
    rung = jnp.minimum(rung, top)
    turn = jnp.maximum(top - 1 - losing, rung)
    return series(rung, turn - rung, of_gains, series(turn, top - turn, of_losses, 0))


def _losing_rungs(at_a_glance: Any, fade: Any) -> Any:
    """How many rungs below the top have a negative edge, if `at_a_glance` do without looking ahead.

    Looking ahead adds the series' mean distance, which itself grows with the count.
    """
    at_a_glance, fade = jnp.maximum(at_a_glance, 0.75), jnp.maximum(fade, LEAST_FADE)
    rate, furthest = -jnp.log1p(-fade), 1 / fade - 1
    count = at_a_glance + jnp.minimum(furthest, at_a_glance - 1)
    for _ in range(NEWTON_STEPS):
        tail = 1 / jnp.expm1(rate * count)
        excess = count - furthest + count * tail - at_a_glance
        count -= excess / (1 + tail - rate * count * tail * (1 + tail))
    return jnp.floor(count)
