"""What games simulated from a fit should reproduce in a ladder task.

`played` has a row for each trial, with its `participant`, `kind`, `steps` and whether it `failed`.
"""

import numpy as np
import pandas as pd

from analysis.family import Statistic
from analysis.models._choices.ladders import Ladders

STAGES = 6
MOST_BINS = 10
SHARE = 0.05  # A share that is out by less would not change how anyone reads the data,
SMALL_EFFECT = 0.1  # and nor would a mean that is out by this many SDs.


def over_time(ladders: Ladders, played: pd.DataFrame, trial: str) -> Statistic:
    by_person = played.groupby("person")
    stage = 1 + STAGES * by_person.cumcount() // by_person.steps.transform("size")
    unit, means = ladders.unit, played.steps.groupby(stage).mean()
    labels = f"{unit.capitalize()} over time", "Sixth of the task", f"Mean {unit} a {trial}"
    return Statistic(f"{unit}_over_time", *labels, means, SMALL_EFFECT * played.steps.std())


def after_failure(ladders: Ladders, played: pd.DataFrame, trial: str, failure: str) -> Statistic:
    """Against each person's own mean, since those who go further also fail more."""
    earlier = played.groupby("person").failed.shift()
    excess = played.steps - played.groupby("person").steps.transform("mean")
    means = excess.groupby(earlier).mean().reindex([0, 1]).set_axis(["kept", failure])
    unit = ladders.unit
    labels = f"After a {failure}", f"The {trial} before", f"{unit.capitalize()} above own mean"
    return Statistic(f"{unit}_after_{failure}", *labels, means, SMALL_EFFECT * played.steps.std())


def distribution(ladders: Ladders, played: pd.DataFrame, trial: str) -> Statistic:
    """In bins, since people favour round numbers."""
    width = -(-len(ladders.rung) // MOST_BINS)
    bins = len(ladders.rung) // width + 1
    shares = np.bincount(played.steps // width, minlength=bins) / len(played)
    unit, middles = ladders.unit, width * np.arange(bins) + (width - 1) / 2
    labels = f"Distribution of {unit}", unit.capitalize(), f"Share of {trial}s"
    return Statistic(f"{unit}_distribution", *labels, pd.Series(shares, middles), SHARE)
