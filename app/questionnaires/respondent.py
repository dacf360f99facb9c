"""A simulated person whose answers hang together as real people's do."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import cache
from itertools import accumulate
from math import sqrt
from typing import Any

import numpy as np
from scipy import special

from app.questionnaires.factors import moments
from app.questionnaires.form import LARGEST_NUMBER, Item, Value
from app.questionnaires.form_step import SECONDS_AN_ITEM, FormStep
from app.questionnaires.instruments import FACTORS, Instrument
from app.questionnaires.steps import Demographics, Questionnaire, Ratings
from app.steps import Json

# Correlation with anxiety, item loading, and the mean and SD of an item.
TRAITS = {
    "sticsa_trait": (1.0, 0.78, 1.85, 0.88),
    "sticsa_state": (0.87, 0.72, 1.6, 0.8),
    "ius12": (0.6, 0.72, 2.95, 1.19),
    "ius27": (0.6, 0.72, 2.7, 1.19),
}
SCREENERS = {"phq9": (0.72, 0.78, 0.75, 0.9), "phq8": (0.72, 0.78, 0.75, 0.9), "gad7": (0.8, 0.84, 0.8, 0.92)}
SELF_HARM_ITEM = (0.2, 0.55)  # its mean and SD
OWN_TRAIT_R = 0.3
ANXIOUS_DEPRESSION_R = 0.75
RATINGS = ((0.4, 41, 28), (0.1, 86, 16))  # correlation with anxiety, the published mean, an SD


@cache
def _cuts(top: int, mean: float, variance: float) -> list[float]:
    """Thresholds on a standard normal that give scores from 0 to `top` about this mean and variance."""
    p = mean / top
    spread = np.clip((variance / (mean * (1 - p)) - 1) / max(top - 1, 1), 0.01, 0.9)
    weight = 1 / spread - 1
    # A beta-binomial, written out because loading scipy.stats takes as long as simulating twenty people.
    scores, a, b = np.arange(top), p * weight, (1 - p) * weight
    chances = np.exp(special.betaln(scores + a, top - scores + b) - special.betaln(a, b))
    return special.ndtri(np.cumsum(special.binom(top, scores) * chances)).tolist()


@cache
def _symptom_structure() -> tuple[np.ndarray, np.ndarray]:
    """Each source item's correlation with anxiety, and a square root of the correlations that remain."""
    known, items = moments(), -len(FACTORS)
    sd = np.sqrt(np.diag(known.covariance))
    correlation = known.covariance / np.outer(sd, sd)
    loadings = ANXIOUS_DEPRESSION_R * correlation[:items, known.index["anxious_depression"]]
    return loadings, np.linalg.cholesky(correlation[:items, :items] - np.outer(loadings, loadings))


class Respondent:
    """`anxiety` is a standard-normal score, as are the traits behind a study's `own` questionnaires, by name.

    Traits last from visit to visit. The person is always of eligible age, and passes every attention check.
    """

    def __init__(self, rng: np.random.Generator, anxiety: float, own: Mapping[str, float] = {}) -> None:
        self.rng, self.anxiety = rng, anxiety
        loadings, root = _symptom_structure()
        self.symptoms = loadings * anxiety + root @ rng.standard_normal(len(loadings))
        self.traits = {name: self._near(anxiety, r) for name, (r, *_) in TRAITS.items()}
        self.traits["ius27"] = self.traits["ius12"]
        self.traits |= own
        self.pace = rng.lognormal(-0.15, 0.25)

    def player(self, step: FormStep[Any]) -> Callable[[Json], Json]:
        answers = self._answers(step)

        def play(view: Json) -> Json:
            items = step.asked(view)
            seconds = [SECONDS_AN_ITEM[item.type] * self.pace * self.rng.lognormal(0, 0.35) for item in items]
            times = [int(1000 * elapsed) for elapsed in accumulate(seconds)]
            given = [
                {"value": item.passing[0] if item.passing else answers[item.name], "ms": ms}
                for item, ms in zip(items, times, strict=True)
            ]
            return {"page": view["page"], "answers": given, "ms": times[-1] + 900}

        return play

    def _near(self, score: float, r: float) -> float:
        return r * score + sqrt(1 - r**2) * self.rng.standard_normal()

    def _trait(self, name: str, r: float) -> float:
        if name not in self.traits:
            self.traits[name] = self._near(self.anxiety, r)
        return self.traits[name]

    def _answers(self, step: FormStep[Any]) -> dict[str, Value]:
        items = [item for item in step.form.items if not item.passing]
        values: list[Value]
        if isinstance(step, Demographics):
            youngest, oldest = step.settings.min_age, step.settings.max_age
            age = youngest + round((oldest - youngest) * self.rng.beta(1.4, 3.2))
            values = [age, int(self.rng.choice([1, 2, 3, 4], p=[0.5, 0.48, 0.01, 0.01]))]
        elif isinstance(step, Ratings):
            values = [self._level(self._near(self.anxiety, r), 100, mean, sd**2) for r, mean, sd in RATINGS]
        elif isinstance(step, Questionnaire) and step.instrument:
            instrument, served = step.instrument, step.text.served
            values = [self._option(instrument, number) for _ in instrument.parts for number in served]
        else:
            trait = self._trait(step.form.name, OWN_TRAIT_R)
            backward = {key.name for key in step.form.keys if key.reversed}
            values = [
                self._own(item, self._near(trait, -0.7 if item.name in backward else 0.7)) for item in items
            ]
        return {item.name: value for item, value in zip(items, values, strict=True)}

    @staticmethod
    def _level(score: float, top: int, mean: float, variance: float) -> int:
        return bisect_left(_cuts(top, mean, variance), score)

    def _option(self, instrument: Instrument, number: int) -> int:
        key = instrument.key(number)
        if shape := (TRAITS | SCREENERS).get(instrument.name):
            r, loading, *usual = shape
            mean, sd = SELF_HARM_ITEM if number == instrument.self_harm_item else usual
            score, variance = self._near(self._trait(instrument.name, r), loading), sd**2
        else:
            known = moments()
            place = known.index[key.name]
            score, mean, variance = self.symptoms[place], known.mean[place], known.covariance[place, place]
            score = self._near(score, 0.92) if instrument.halves else score
        low, high = key.range
        level = self._level(score, int(high - low), mean - low, variance)
        if key.points:
            return 1 + int(self.rng.choice(np.flatnonzero(np.array(key.points) == level)))
        return len(instrument.codes) - level if key.reversed else 1 + level

    def _own(self, item: Item, score: float) -> Value:
        if item.type == "text":
            return "A simulated answer."
        share = float(special.ndtr(score))
        if item.options:
            return min(len(item.options), 1 + int(share * len(item.options)))
        low = item.low if item.low > -LARGEST_NUMBER else min(0, item.high - 10)
        high = item.high if item.high < LARGEST_NUMBER else low + 10
        value = low + share * (high - low)
        return round(value) if item.whole else value
