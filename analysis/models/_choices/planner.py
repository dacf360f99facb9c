"""Pessimistic planning on ladders, whatever a person believes about the risks."""

from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
import numpy as np

from analysis.inference import Data, Model, Parameter, Values
from analysis.models._choices.forward_mode import Score, Sweep, Terms
from analysis.models._choices.ladders import Ladders, by_trial
from analysis.models._choices.parameters import BETA, LAPSE, LAPSES, W, log_chance
from analysis.models._choices.rule import Rule, endings_of, side_taken
from analysis.pessimism.beliefs import mixture
from analysis.population import constant, log_uniform, logit_normal, uniform

LOSS_AVERSION = Parameter(
    "loss_aversion",
    "What failing costs beyond the pot, in pots. Read it together with w",
    -1,
    typical=1,
    uncertainty=0.5,
    spread=0.35,
    firmness=10,
)
BIAS = Parameter("bias", "A leaning to go on, whatever the values (log odds)", typical=0.5, firmness=20)
RECOIL = Parameter(
    "recoil",
    "How far the leaning to go on drops on the trial after a failure (log odds)",
    uncertainty=0.5,
    shared=True,
)
FORESIGHT = Parameter(
    "foresight",
    "The weight given to what comes after the next step: 0 treats every step as the last",
    0,
    1,
    typical=0.7,
    spread=1.2,
    firmness=20,
)
PLANNING = {
    replace(W, firmness=20): uniform(0, 1),
    LOSS_AVERSION: uniform(0, 2),
    BETA: log_uniform(0.5, 5),
    BIAS: uniform(-1, 2),
    RECOIL: constant(0.3),
}


class Planner(Rule):
    """Works back from the top rung. Without a `foresight`, `recoil` or `lapse`, it has no such habit."""

    leap: ClassVar[Any] = None  # A `Sweep`'s, where the beliefs allow one

    def beliefs(self, values: Values, trials: Data) -> tuple[Terms, Any]:
        """The terms of `believed_risk` on each trial, and the `hint` that it gets on each rung (R, T)."""
        return {}, by_trial(self.ladders.risk, trials["kind"])

    def believed_risk(self, terms: Terms, above: Any, rung: Any, hint: Any) -> tuple[Any, Any]:
        """What to hand down to the rung below, and the risk on this one. The top gets any term `beyond`."""
        return above, hint

    def log_odds(self, values: Values, trials: Data) -> Any:
        inner, outer, rungs = self._terms(values, trials)
        edges = jax.lax.scan(partial(self._back, inner), _top(inner), rungs, reverse=True)[1]
        return _log_odds(outer, edges)

    def log_likelihood(self, values: Values, data: Data) -> Any:
        top = by_trial(self.ladders.top[None], data["kind"])[0] + jnp.zeros(len(data["kind"]))
        endings = endings_of(data) | {"top": top}
        return self._log_chances(values, data, _one_choice, endings, {})

    def _terms(self, values: Values, trials: Data) -> tuple[Terms, Terms, Terms]:
        """Those of the plan (T), those of the choice (T), and the stakes (R, T)."""
        ladders, zeros, values = self.ladders, jnp.zeros(len(trials["kind"])), {**values, **self.fixed}
        beliefs, hint = self.beliefs(values, trials)
        values["bias"] = values["bias"] - values.get("recoil", 0) * trials["after_failure"]
        inner, outer = (
            {name: values[name] for name in names if name in values}
            for names in (("w", "loss_aversion", "foresight"), ("beta", "bias", "lapse"))
        )
        rungs = {name: by_trial(getattr(ladders, name), trials["kind"]) for name in ("open", "pot", "gain")}
        inner, outer = jax.tree.map(lambda term: zeros + term, (inner | beliefs, outer))
        rungs |= {"rung": ladders.rung, "hint": hint}
        # Converted here, or the compiler would convert them once for each slope and then merge nothing.
        return inner, outer, {name: table.astype(np.float32) for name, table in rungs.items()}

    def _back(self, terms: Terms, above: Any, here: Terms) -> tuple[Any, Any]:
        """`prospect` is what the rung above is worth beyond its pot, and `edge` is Q(go) − Q(stop)."""
        prospect, belief = above
        belief, risk = self.believed_risk(terms, belief, here["rung"], here["hint"])
        loss = (1 + terms["loss_aversion"]) * here["pot"]
        edge = here["open"] * ((1 - risk) * (here["gain"] + prospect) - risk * loss)
        return (prospect_of(terms, edge), belief), edge

    def _log_chances(self, values: Values, trials: Data, score: Score, endings: Terms, counts: Terms) -> Any:
        """Of each trial, by a `score` that reads its `endings` (T) or its `counts` (R, T)."""
        inner, outer, rungs = self._terms(values, trials)
        alike = {name: table[:, 0] for name, table in rungs.items() if table.shape[1] == 1}
        own = {name: table.T for name, table in rungs.items() if name not in alike}

        def one(trial: Any) -> Any:
            inner, outer, own, endings = trial
            sweep = Sweep(_top, self._back, score, reverse=True, leap=self.leap)
            return sweep.total(inner, outer, endings, alike | own)

        # One trial at a time, so that the people evaluated side by side fill whole vector registers.
        return jax.lax.map(one, (inner, outer, own | jax.tree.map(jnp.transpose, counts), endings))


def prospect_of(terms: Terms, edge: Any) -> Any:
    trust = mixture(terms["w"], edge > 0, edge <= 0)  # Going on is either the best choice or the worst.
    return terms.get("foresight", 1) * trust * edge


def _top(terms: Terms) -> tuple[Any, Any]:
    return 0 * terms["w"], terms.get("beyond")


def _log_odds(terms: Terms, edge: Any) -> Any:
    return terms["beta"] * edge + terms["bias"]


def _one_choice(terms: Terms, edge: Any, here: Terms) -> Any:
    side = side_taken(here)
    return side * side * log_chance(terms, side * _log_odds(terms, edge))


def _counted_choices(terms: Terms, edge: Any, here: Terms) -> Any:
    going, stopping = (log_chance(terms, side * _log_odds(terms, edge)) for side in (1, -1))
    return here["times_went"] * going + here["times_stopped"] * stopping


class SteadyPlanner(Planner):
    """Learns nothing, so all trials of a kind are alike but for whether the last one failed."""

    @cached_property
    def model(self) -> Model:
        return replace(super().model, total=self.total)

    def habits(self, values: Values) -> list[list[list[float]]]:
        """One person's chance of going on, by whether the last trial failed, kind and rung."""
        each = {
            p.name: np.full(len(self.ladders.situations["kind"]), values[p.name]) for p in self.parameters
        }
        going = np.asarray(self.going_in_games(each, self.ladders.situations))
        return going.reshape(2, len(self.ladders.kinds), -1).tolist()

    def total(self, values: Values, data: Data) -> Any:
        counts = {name: data[name] for name in ("times_went", "times_stopped")}
        return self._log_chances(values, self.ladders.situations, _counted_choices, {}, counts)


def with_and_without_w(rule: Planner) -> list[Rule]:
    description = "The same, but trusts its later choices fully (w = 1)"
    return [rule, replace(rule, name="no-pessimism", description=description, fixed={"w": 1.0})]


@cache
def told_rules(ladders: Ladders) -> list[Rule]:
    """For tasks that show their risks."""
    spreads = PLANNING | {FORESIGHT: logit_normal(0.65, 1.2), LAPSE: LAPSES}
    rule = SteadyPlanner(
        "pessimism", "Looks partly ahead, trusting later choices with weight w", ladders, spreads
    )
    description = "The same, but gives later steps their full weight"
    return [
        *with_and_without_w(rule),
        replace(rule, name="far-sighted", description=description, fixed={"foresight": 1.0}),
    ]
