"""The free-choice models: the learning rule's likelihood, latents and simulated games."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from scipy import special

from analysis.inference import Data, Model, Values
from analysis.models._choices.forward_mode import Sweep, Terms
from analysis.models._choices.parameters import log_chance, with_lapses
from analysis.models.free_choice.learning import SPREADS, TRIAL, Mind, learn, learning_terms, log_odds
from analysis.population import Spread
from app.tasks.free_choice.designs import ARMS


@dataclass(frozen=True, eq=False)
class Rule:
    """The model with some parameters `fixed`. `observed` is (2, trial): each trial's two choices."""

    name: str
    description: str
    fixed: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def model(self) -> Model:
        free = tuple(parameter for parameter in SPREADS if parameter.name not in self.fixed)
        return Model(
            self.name,
            free,
            self._log_likelihood,
            self._latents,
            self.description,
            self._total,
            self._simulate,
        )

    @property
    def population(self) -> dict[str, Spread]:
        return {parameter.name: SPREADS[parameter] for parameter in self.model.parameters}

    def _terms(self, values: Values, data: Data) -> tuple[Terms, Terms, Terms]:
        """Those of learning, those of choosing, and the trials."""
        values = {**values, **self.fixed}
        choosing = {name: values[name] for name in ("beta", "bias", "perseveration", "lapse")}
        return (
            learning_terms(values),
            choosing,
            {name: data[name] for name in ("same_block", "took_a", *TRIAL)},
        )

    def _log_likelihood(self, values: Values, data: Data) -> Any:
        learning, choosing, trials = self._terms(values, data)
        return jnp.stack(_log_chances(choosing, _minds(learning, trials), trials))

    def _total(self, values: Values, data: Data) -> Any:
        def score(choosing: Terms, mind: Mind, trial: Terms) -> Any:
            first, second = _log_chances(choosing, mind, trial)
            return trial["first"] * first + trial["second"] * second

        learning, choosing, trials = self._terms(values, data)
        counts = dict(zip(("first", "second"), 1.0 * data["observed"], strict=True))
        return Sweep(lambda _: Mind(), _step, score).total(learning, choosing, {}, trials | counts)

    def _latents(self, values: Values, data: Data) -> dict[str, Any]:
        learning, choosing, trials = self._terms(values, data)
        minds = _minds(learning, trials)
        free, a = (with_lapses(choosing, jax.nn.sigmoid(odds)) for odds in log_odds(choosing, minds))
        worth = {f"q_{name}": value for name, value in minds._asdict().items() if name != "last"}
        return {"p_free": free, "p_a": a} | worth

    def _simulate(self, values: Values, data: Data, rng: np.random.Generator) -> dict[str, np.ndarray]:
        values = {**values, **self.fixed}
        learning, mind = learning_terms(values), Mind()
        same_block = np.ascontiguousarray(data["same_block"].T)
        paid = {arm: np.ascontiguousarray(data[f"offer_{arm}"].T) for arm in ARMS}
        free, took_a = np.zeros((2, *same_block.shape), bool)
        for now, same in enumerate(same_block):
            mind = Mind(*(same * value for value in mind))
            free[now], took_a[now] = (
                rng.random(len(same)) < with_lapses(values, special.expit(odds))
                for odds in log_odds(values, mind)
            )
            trial = {"free": free[now].astype(same.dtype)}
            for arm, shown in shown_arms(free[now], took_a[now], data["reveals"]).items():
                trial |= {f"shown_{arm}": shown, f"reward_{arm}": paid[arm][now]}
            mind = learn(learning, mind, trial)
        return {"free": free.T.astype(int), "took_a": (free & took_a).T.astype(int)}


def _step(learning: Terms, mind: Mind, trial: Terms) -> tuple[Mind, Mind]:
    """The mind after a trial, and before it."""
    mind = Mind(*(trial["same_block"] * value for value in mind))
    return learn(learning, mind, trial), mind


def _minds(learning: Terms, trials: Terms) -> Mind:
    return jax.lax.scan(partial(_step, learning), Mind(), trials)[1]


def _log_chances(choosing: Terms, mind: Mind, trial: Terms) -> list[Any]:
    choices = zip((trial["free"], trial["took_a"]), log_odds(choosing, mind), strict=True)
    return [log_chance(choosing, (2 * took - 1) * odds) for took, odds in choices]


def shown_arms(free: np.ndarray, took_a: np.ndarray, reveals: np.ndarray) -> dict[str, np.ndarray]:
    """The arm played, and any that the option `reveals` (…, fixed or free, arm)."""
    played = free & took_a, free & ~took_a, ~free
    return {
        arm: played[place] | np.where(free, reveals[..., 1, place], reveals[..., 0, place])
        for place, arm in enumerate(ARMS)
    }


NO_HABITS = {"loss_learning": 1.0, "perseveration": 0.0, "lapse": 1e-6}
RULES = {
    rule.name: rule
    for rule in (
        Rule("pessimism", "Pessimistic TD learning, with a bias toward choosing and habits"),
        Rule("bias-only", "The same with ordinary TD learning (w = 1)", {"w": 1.0}),
        Rule("w-only", "The same with no bias toward choosing", {"bias": 0.0}),
        Rule("no-habits", "The same with even learning, no perseveration and no lapses", NO_HABITS),
    )
}
