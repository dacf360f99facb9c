"""Simulated people play the served task itself, so recovery tests the design that participants get."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.pessimism.predictions import response_time
from app.steps import Player, Step
from app.tabular import Table, read_table


def milliseconds(advantage: Any, rng: np.random.Generator) -> Any:
    """Simulated response times, slower where going on is worth less."""
    return np.round(1000 * response_time(advantage) * rng.lognormal(0, 0.25, np.shape(advantage)))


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
