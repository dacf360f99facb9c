"""Simulated people play the served task itself, so recovery tests the design that participants get."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from analysis.pessimism.predictions import response_time
from app.steps import Player, Step
from app.tabular import Table, read_table

SHADES = 200
TYPICAL_MS = (1000 * response_time(special.logit((np.arange(SHADES + 1) + 0.5) / (SHADES + 1)))).tolist()


class Hand:
    """A simulated person's luck and speed. Python draws single numbers far more quickly than NumPy."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._random = random.Random(int(rng.integers(2**62)))

    def chooses(self, chance: float) -> bool:
        return self._random.random() < chance

    def milliseconds(self, chance: float) -> float:
        """Slower for a press that has less chance of being made."""
        return float(round(TYPICAL_MS[int(SHADES * chance)] * math.exp(self._random.gauss(0, 0.25))))


def play_all(
    people: pd.DataFrame,
    step: Callable[[int], Step[Any, Any]],
    player: Callable[[Step[Any, Any], dict[str, float]], Player],
    table: str,
    rng: np.random.Generator,
) -> Table:
    """The table that the export would hold had each person played `step(seed)` to the end."""
    rows = []
    for participant, parameters in people.to_dict("index").items():
        run = step(int(rng.integers(2**31)))
        rows += [(participant, *row) for row in _play(run, player(run, parameters), table)]
    names = ["participant", *(column.name for column in step(0).tables()[table])]
    return read_table(pd.DataFrame(rows, columns=names), name="the simulation")


def _play(step: Step[Any, Any], player: Player, table: str) -> Iterator[Sequence[Any]]:
    state, entries = step.start(), []
    while step.progress(state) < 1:
        state, entry = step.apply(state, step.Record(**player(step.view(state))))
        entries.append(entry)
    return (row for name, row in step.rows(entries) if name == table)
