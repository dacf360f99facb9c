"""The learning models of Wise & Dolan (2020), and Wary's default, as pure rules.

A rule is a way to remember a zone, a way to value it, and a response. Likelihood, latent traces and simulated
games all run the same two methods, `Rule.learn` and `Rule.lead`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from analysis.inference import Data, Model, Parameter, Values
from analysis.models.asteroids.ratings import Rated, with_ratings
from analysis.models.asteroids.reading import RATING
from analysis.models.asteroids.responses import (
    FIRMNESS,
    Graded,
    Habits,
    Place,
    Response,
    habit,
    position_data,
)
from app.tasks.asteroids.schedule import Schedule

GRADED = Graded()
# Gradients are quicker when they redo each small step than when they store its parts.
_redone = partial(jax.checkpoint, prevent_cse=False)
TINY = 1e-15  # Counts can decay to zero, where logarithms, roots and ratios have no gradient.

PARAMETERS = {
    name: Parameter(name, meaning, lower=0, upper=1)
    for name, meaning in {
        "decay": "How much of the evidence is forgotten on each trial",
        "tau_safe": "How much a safe outcome adds to the evidence",
        "tau_danger": "How much a dangerous outcome adds to the evidence",
        "alpha": "Learning rate",
        "alpha_safe": "Learning rate after a safe outcome",
        "alpha_danger": "Learning rate after a dangerous outcome",
        "omega": "Learning about the other zone, relative to the zone waited in",
        "temperature": "Higher values keep the ship nearer the middle",
        "stickiness": "Exponent on the last chosen zone's safety: lower values favour staying",
        "variance_weight": "Aversion to the more uncertain zone",
        "ucb_weight": "Attraction to uncertain zones",
    }.items()
}
PARAMETERS["clinging"] = habit(
    "clinging", "A pull to stay that is strongest where holes are scarce", uncertainty=0.2, spread=0.1
)


class Zone(NamedTuple):
    """What is believed about one zone. Only counts have an uncertainty."""

    safety: Any
    uncertainty: Any = None


class State(NamedTuple):
    top: Any
    bottom: Any
    last: Place


@dataclass(frozen=True)
class Memory:
    """How one zone is learned. `gains` names the parameters that scale safe and dangerous outcomes."""

    gains: tuple[str, str]
    start: Any
    update: Callable[[Values, Any, Any, Any], Any]
    belief: Callable[[Any], Zone]


def _add_to_counts(values: Values, counts: Any, safe: Any, gain: Any) -> Any:
    kept = 1 - values["decay"]
    return kept * counts[0] + safe * gain, kept * counts[1] + (1 - safe) * gain


def _beta_moments(counts: Any) -> Zone:
    total = counts[0] + counts[1]
    safety = counts[0] / total
    return Zone(safety, safety * (counts[1] / total) / (total + 1))


def _delta_rule(_: Values, safety: Any, safe: Any, gain: Any) -> Any:
    return safety + gain * (safe - safety)


COUNTS = Memory(("tau_safe", "tau_danger"), (1.0, 1.0), _add_to_counts, _beta_moments)
ONE_RATE = Memory(("alpha", "alpha"), 0.5, _delta_rule, Zone)
TWO_RATES = Memory(("alpha_safe", "alpha_danger"), 0.5, _delta_rule, Zone)


def _safety_gap(_: Values, top: Zone, bottom: Zone, chosen: Any) -> Any:
    return top.safety - bottom.safety


def _sticky_gap(values: Values, top: Zone, bottom: Zone, chosen: Any) -> Any:
    here = jnp.where(chosen > 0, top.safety, bottom.safety)
    raised = jnp.exp(values["stickiness"] * jnp.log(here + TINY))
    return top.safety - bottom.safety + chosen * (raised - here)


def _clinging_gap(values: Values, top: Zone, bottom: Zone, chosen: Any) -> Any:
    """The sticky gap to first order in 1 − stickiness, which may then be negative too."""
    here = jnp.where(chosen > 0, top.safety, bottom.safety)
    return top.safety - bottom.safety - values["clinging"] * chosen * here * jnp.log(here + TINY)


def _variance_gap(values: Values, top: Zone, bottom: Zone, chosen: Any) -> Any:
    share = (top.uncertainty + TINY) / (top.uncertainty + bottom.uncertainty + 2 * TINY)
    weight = values["variance_weight"]
    return top.safety * (1 - weight * share) - bottom.safety * (1 - weight * (1 - share))


def _optimistic_gap(values: Values, top: Zone, bottom: Zone, chosen: Any) -> Any:
    def bound(zone: Zone) -> Any:
        return jnp.minimum(1, zone.safety + values["ucb_weight"] * jnp.sqrt(zone.uncertainty + TINY))

    return bound(top) - bound(bottom)


@dataclass(frozen=True)
class Rule:
    """One learning model. `gap` is the top zone's worth less the bottom's."""

    name: str
    description: str
    parameters: tuple[str, ...]
    memory: Memory = COUNTS
    gap: Callable[[Values, Zone, Zone, Any], Any] = _safety_gap
    response: Response = GRADED
    prior: Callable[[Parameter], Parameter] = lambda parameter: parameter

    @property
    def start(self) -> State:
        return jax.tree.map(np.float32, State(self.memory.start, self.memory.start, Place()))

    def learn(self, values: Values, state: State, trial: Data) -> State:
        """The state after one trial, which holds one entry of each array in `person_data`."""
        here = Place(trial["position"], jnp.where(trial["position"] > 0.5, 1.0, -1.0))
        last = jax.tree.map(partial(jnp.where, trial["placed"]), here, state.last)

        def update(held: Any, safe: Any, attended: Any) -> Any:
            gain = jnp.where(safe > 0, *(values[name] for name in self.memory.gains))
            learned = self.memory.update(values, held, safe, gain * jnp.where(attended, 1, values["omega"]))
            return jax.tree.map(partial(jnp.where, trial["seen"]), learned, held)

        top = update(state.top, trial["top_safe"], last.side > 0)
        return State(top, update(state.bottom, trial["bottom_safe"], last.side < 0), last)

    def lead(self, values: Values, state: State) -> Any:
        top, bottom = self.memory.belief(state.top), self.memory.belief(state.bottom)
        return self.gap(values, top, bottom, state.last.side)

    def replay(self, values: Values, data: Data, read: Callable[[State], Any]) -> Any:
        """What `read` makes of the state before each of a person's trials."""
        step = _redone(lambda state, trial: (self.learn(values, state, trial), read(state)))
        return jax.lax.scan(step, self.start, data)[1]

    def log_likelihood(self, values: Values, data: Data) -> Any:
        # Two short loops have a quicker gradient than one long one.
        gaps, places = self.replay(values, data, lambda state: (self.lead(values, state), state.last))
        score = _redone(lambda given: self.response.log_density(values, *given))
        return jax.lax.map(score, (gaps, places, data))

    def derived(self, values: Values, data: Data) -> dict[str, Any]:
        states = self.replay(values, data, lambda state: state)
        found = {"predicted_position": self.response.expected(values, self.lead(values, states), states.last)}
        after_safety, after_danger = self.memory.gains
        if after_safety != after_danger:
            found["threat_bias"] = jnp.log(values[after_danger] / values[after_safety])
        beliefs = self.memory.belief(states.top), self.memory.belief(states.bottom)
        for name, top, bottom in zip(Zone._fields, *beliefs, strict=True):
            if top is not None:
                average = jnp.mean((top + bottom) / 2, where=data["seen"] | data["placed"])
                found |= {f"mean_{name}": average, f"top_{name}": top, f"bottom_{name}": bottom}
        return found

    def simulate(self, values: Values, data: Data, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """Positions and any ratings (game, trial). Those that were missing are missing again."""
        own = {one.name: np.asarray(values[one.name], np.float32) for one in self.model.parameters}
        belts = {name: np.transpose(data[name]) for name in ("top_safe", "bottom_safe", "seen", "placed")}
        drawn = _play(self, own, belts, rng.integers(2**31))
        return {
            name: np.where(data[given], np.asarray(drawn[name], float).T, np.nan)
            for name, given in (("position", "placed"), (RATING, "rated"))
            if name in drawn
        }

    @cached_property
    def model(self) -> Model:
        parameters = (*(self.prior(PARAMETERS[name]) for name in self.parameters), *self.response.parameters)
        return Model(
            self.name, parameters, self.log_likelihood, self.derived, self.description, simulate=self.simulate
        )


@partial(jax.jit, static_argnums=0)
def _play(rule: Rule, values: Values, belts: Data, seed: int) -> Any:
    def step(state: State, given: tuple[Data, Any]) -> tuple[State, Any]:
        belt, key = given
        moment = values, rule.lead(values, state), state.last, key
        drawn = {"position": rule.response.draw(*moment), **rule.response.answers(*moment)}
        return rule.learn(values, state, {**belt, **drawn}), drawn

    trials, games = belts["seen"].shape
    start = jax.tree.map(partial(jnp.full, games), rule.start)
    return jax.lax.scan(step, start, (belts, jax.random.split(jax.random.key(seed), trials)))[1]


_LEAKY = ("decay", "tau_safe", "tau_danger", "omega")
_SOFTMAX = (*_LEAKY, "temperature")
DEFAULT, PUBLISHED = "leaky-beta-habits", "leaky-beta-sticky"
RULES = {
    rule.name: rule
    for rule in (
        Rule(
            DEFAULT,
            "Fading counts, with each person's habits of moving",
            _LEAKY,
            response=Habits(),
            prior=partial(replace, uncertainty=1, spread=0.7, firmness=FIRMNESS),
        ),
        Rule("leaky-beta", "Fading counts of safe and dangerous outcomes", _LEAKY),
        Rule("leaky-beta-softmax", "Fading counts, with a softmax", _SOFTMAX),
        Rule(PUBLISHED, "Fading counts, with a pull to stay", (*_SOFTMAX, "stickiness"), gap=_sticky_gap),
        Rule(
            "leaky-beta-variance",
            "Fading counts, avoiding uncertainty",
            (*_SOFTMAX, "variance_weight"),
            gap=_variance_gap,
        ),
        Rule(
            "leaky-beta-ucb",
            "Fading counts, seeking uncertainty",
            (*_SOFTMAX, "ucb_weight"),
            gap=_optimistic_gap,
        ),
        Rule("rescorla-wagner", "One learning rate", ("alpha", "omega", "temperature"), ONE_RATE),
        Rule(
            "dual-rate",
            "Separate learning rates for safety and danger",
            ("alpha_safe", "alpha_danger", "omega", "temperature"),
            TWO_RATES,
        ),
    )
}
RATED_RULES = {name: replace(rule, response=Rated(rule.response)) for name, rule in RULES.items()}
# The short design sets lean spells against rich ones, so a habit that differs between them would pass for a
# threat bias unless the model had room for it.
RATED_RULES[DEFAULT] = replace(
    RATED_RULES[DEFAULT],
    parameters=(*_LEAKY, "clinging"),
    gap=_clinging_gap,
    prior=lambda parameter: RULES[DEFAULT].prior(parameter) if parameter.name in _LEAKY else parameter,
)


def rules_for(rated: bool) -> dict[str, Rule]:
    return RATED_RULES if rated else RULES


def person_data(position: ArrayLike, top_safe: ArrayLike, bottom_safe: ArrayLike) -> dict[str, np.ndarray]:
    """Trials as the rules take them. NaN marks a missing position, or the outcomes of an unseen belt."""
    where, top, bottom = (
        np.asarray(column, dtype=np.float32) for column in (position, top_safe, bottom_safe)
    )
    seen = ~np.isnan(top + bottom)
    outcomes = {"top_safe": np.where(seen, top, 0), "bottom_safe": np.where(seen, bottom, 0), "seen": seen}
    return position_data(where) | outcomes


def play_schedule(
    model: str, values: Values, schedule: Schedule, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Positions (people, trials), with ratings if the schedule asks for any."""
    belts = person_data(np.full(schedule.trials, 0.5), schedule.top_safe, schedule.bottom_safe)
    asked = np.where(np.isin(np.arange(1, schedule.trials + 1), schedule.rated), 0, np.nan)
    return play_together(rules_for(bool(schedule.rated))[model], values, with_ratings(belts, asked), rng)


def play_together(rule: Rule, values: Values, belts: Data, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Everyone meets the same `belts`. Each of `values` is a number, or one for each person."""
    values = dict(zip(values, np.broadcast_arrays(*map(np.atleast_1d, values.values())), strict=True))
    people = len(next(iter(values.values())))
    games = {name: np.broadcast_to(column, (people, *column.shape)) for name, column in belts.items()}
    return rule.simulate(values, games, rng)
