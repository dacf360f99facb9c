"""What the searches for the choice tasks share: imagined people, and what a design would show of their w."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from scipy.stats import qmc

from analysis.design.information import choice_information, expected_leaks, expected_r
from analysis.inference import Parameter
from analysis.population import Spread

NUDGE = 0.1  # of a score, for slopes
LEAK_COST = 5  # A habit that correlates .1 with the estimates of w is as bad as losing .05 of r.


class People:
    """An even sample of a population. `values` are (variant, person): as drawn, then each score nudged.

    The last few parameters may be `unfitted`: habits that people have and the fitted model lacks.
    """

    def __init__(self, spreads: Mapping[Parameter, Spread], count: int, seed: int, unfitted: int = 0) -> None:
        self.names = [parameter.name for parameter in spreads if not parameter.shared]
        size = len(self.names)
        scores = special.ndtri(qmc.Sobol(size, rng=seed).random(count))
        nudges = NUDGE * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])
        variants = dict(zip(self.names, (scores + nudges[:, None]).transpose(2, 0, 1), strict=True))
        self.values = {
            parameter.name: spread(variants.get(parameter.name, variants["w"]).ravel())
            .reshape(-1, count)
            .astype(np.float32)
            for parameter, spread in spreads.items()
        }
        self.gradient = self._slopes(self.values["w"])[:, : size - unfitted]

    def information(self, chances: np.ndarray, met: np.ndarray) -> np.ndarray:
        """From `chances` (variant, …, choice), and how often each choice is `met` (…, choice)."""
        log_odds = special.logit(chances)
        return choice_information(log_odds[0], self._slopes(log_odds) * np.sqrt(met)[..., None])

    def correlations(self, information: np.ndarray) -> np.ndarray:
        """Of the estimates of w (…, score): with w itself, and with each other score."""
        size = self.gradient.shape[-1]
        r = expected_r(information[..., :size, :size], self.gradient)[..., None]
        return np.where(np.array(self.names) == "w", r, expected_leaks(information, self.gradient))

    def merit(self, information: np.ndarray) -> np.ndarray:
        found = self.correlations(information)
        return np.where(np.array(self.names) == "w", found, -LEAK_COST * found**2).sum(axis=-1)

    def describe(self, information: np.ndarray) -> pd.DataFrame:
        """A row for each form, given its `information` (form, person, score, score)."""
        forms = pd.RangeIndex(1, len(information) + 1, name="form")
        return pd.DataFrame(self.correlations(information), forms, [f"r with {name}" for name in self.names])

    @staticmethod
    def _slopes(variants: np.ndarray) -> np.ndarray:
        up, down = np.split(variants[1:], 2)
        return np.moveaxis(up - down, 0, -1) / (2 * NUDGE)


def write_forms(path: Path, columns: Sequence[str], forms: Sequence[Sequence[Sequence[Any]]]) -> None:
    rows = [(number, *row) for number, form in enumerate(forms, 1) for row in form]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("form", *columns), *rows])
