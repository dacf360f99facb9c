"""What the arms would have paid had a person chosen otherwise, so that their game can be played again."""

import numpy as np
import pandas as pd

from app.tasks.free_choice.designs import ARMS

REWARDS, MEANS = ([f"{what}_{arm}" for arm in ARMS] for what in ("reward", "mean"))


def offers(trials: pd.DataFrame) -> np.ndarray:
    """(trial, arm): the outcome where it was shown, or else the arm's mean and some other outcome's noise."""
    rewards, means = trials[REWARDS].to_numpy(), trials[MEANS].to_numpy()
    if np.isnan(means).any():
        seen = (
            trials.groupby(["participant", "block"])[REWARDS].transform("mean").fillna(trials.reward.mean())
        )
        means = np.where(np.isnan(means), seen, means)
    shown = ~np.isnan(rewards)
    # Seeded, so that the models' data and `replayed` agree.
    noise = np.random.default_rng(0).choice((rewards - means)[shown], rewards.shape)
    return np.where(shown, rewards, means + noise)


def reveals(trials: pd.DataFrame) -> np.ndarray:
    """(fixed or free, arm): whether taking that option shows the arm's outcome even when it is not played."""
    shown, free = trials[REWARDS].notna().to_numpy(), trials.free.to_numpy()[:, None]
    passed = np.stack([trials.arm != arm for arm in ARMS], axis=1)
    return np.stack(
        [
            2 * (shown & passed & (free == option)).sum(0) > (passed & (free == option)).sum(0)
            for option in (0, 1)
        ]
    )
