"""What games simulated from a fit should reproduce in a ladder task.

`played` has a row for each trial, with its `person`, `kind`, `steps` and whether it `failed`.
"""

import numpy as np
import pandas as pd

from analysis.family import Statistic
from analysis.models._choices.ladders import Ladders

STAGES = 6
MOST_BINS = 10
# The gaps that would matter: in a share, and in a mean, as a fraction of the SD of all trials.
SHARE, SMALL_EFFECT = 0.05, 0.2


def over_time(ladders: Ladders, played: pd.DataFrame, trial: str, kind: int | None = None) -> Statistic:
    """In stages that lengthen, since most is learnt at the start."""
    place = played.groupby("person").cumcount() + 1
    rows = played.assign(place=place)[(played.kind == kind) | (kind is None)]
    stages = rows.groupby(np.ceil(STAGES * np.sqrt(place / place.max())))
    unit, means = ladders.unit, stages.steps.mean().set_axis(stages.place.mean().round(1))
    labels = f"{unit.capitalize()} over time", trial.capitalize(), f"Mean {unit}"
    return Statistic(f"{unit}_over_time", *labels, means, SMALL_EFFECT * played.steps.std())


def after_failure(ladders: Ladders, played: pd.DataFrame, trial: str, failure: str) -> Statistic:
    """Against each person's own mean, since those who go further also fail more.

    The two means lie on either side of zero, so each has half of the usual tolerance.
    """
    earlier = played.groupby("person").failed.shift()
    excess = played.steps - played.groupby("person").steps.transform("mean")
    means = excess.groupby(earlier).mean().reindex([0, 1]).set_axis(["kept", failure])
    unit = ladders.unit
    labels = f"After a {failure}", f"The {trial} before", f"{unit.capitalize()} above own mean"
    return Statistic(f"{unit}_after_{failure}", *labels, means, SMALL_EFFECT / 2 * played.steps.std())


def distribution(ladders: Ladders, played: pd.DataFrame, trial: str) -> Statistic:
    """In bins, since people favour round numbers."""
    width = -(-len(ladders.rung) // MOST_BINS)
    bins = len(ladders.rung) // width + 1
    shares = np.bincount(played.steps // width, minlength=bins) / len(played)
    unit, middles = ladders.unit, width * np.arange(bins) + (width - 1) / 2
    labels = f"Distribution of {unit}", unit.capitalize(), f"Share of {trial}s"
    return Statistic(f"{unit}_distribution", *labels, pd.Series(shares, middles), SHARE)
