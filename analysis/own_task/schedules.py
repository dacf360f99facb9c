"""The trials that simulated people are given, before they have responded."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.own_task.cells import cell
from analysis.own_task.columns import Number
from analysis.own_task.declarations import Task
from analysis.own_task.mistakes import Mistake
from analysis.own_task.selection import example
from app.tabular import column_key

FORM = "a list with a dict for each trial"


def scheduled(task: Task, people: Sequence[str], rng: np.random.Generator) -> pd.DataFrame:
    """By the model file's `schedule`, with any possible value in place of what is yet to be drawn."""
    if task.schedule is None:
        raise Mistake(
            "It has no schedule, so Wary does not know what trials to simulate. Add one, or give "
            "`wary recover` a pilot's export as --design."
        )
    each = [task.schedule(rng) for _ in people]
    if not all(isinstance(trials, list) and trials and isinstance(trials[0], dict) for trials in each):
        raise Mistake(f'schedule must return {FORM}, such as [{{"cue": "a"}}, {{"cue": "b"}}].')
    rows = pd.DataFrame([trial for trials in each for trial in trials]).rename(columns=column_key)
    for name in [*task.given, *task.per]:
        if name not in rows or rows[name].isna().any():
            raise Mistake(f"schedule must give {name} for every trial.")
    rows = rows.apply(lambda values: values.map({one: cell(one) for one in values.dropna().unique()}))
    for name, kind in task.given.items():
        for wrong in rows[name][np.isnan(kind.codes(rows[name]))].head(1):
            raise Mistake(f"schedule gives {name} the value {wrong!r}, which is not {kind.expected}.")
    for name, kind in (task.responses | task.feedback).items():
        rows[name] = kind.cells(
            np.full(len(rows), np.clip(0, kind.low, kind.high) if isinstance(kind, Number) else 0.0)
        )
    filling = {name: value for name, value in example(task.rows).items() if name not in rows}
    return rows.assign(**filling, participant=np.repeat(people, list(map(len, each))))


def resampled(real: pd.DataFrame, people: Sequence[str], rng: np.random.Generator) -> pd.DataFrame:
    """Each is given the trials of a real person, and misses those which that person missed."""
    places = list(real.groupby("participant", sort=False).indices.values())
    chosen = [places[one] for one in np.resize(rng.permutation(len(places)), len(people))]
    rows = real.iloc[np.concatenate(chosen)].reset_index(drop=True)
    return rows.assign(participant=np.repeat(people, list(map(len, chosen))))
