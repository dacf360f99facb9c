"""What people did, and how well a fitted model accounts for it. Trials are in order within each person."""

import numpy as np
import pandas as pd

from analysis.family import Check, Curve
from app.tasks.asteroids.rules import MIN_POSITION_SD

MAX_MISSING = 0.1


def exclusions(trials: pd.DataFrame) -> dict[str, str]:
    people = trials.groupby("participant")
    # A skipped trial number is as much a missing position as an empty cell is.
    expected = people.trial.max() - people.trial.min() + 1
    rules = {
        f"barely moved the ship (position SD below {MIN_POSITION_SD})": ~(
            people.position.std() >= MIN_POSITION_SD
        ),
        f"over {MAX_MISSING:.0%} of positions are missing": expected - people.position.count()
        > MAX_MISSING * expected,
        "no belt's outcome is recorded": people.top_safe.count() == 0,
    }
    return {person: reason for reason, broken in rules.items() for person in broken.index[broken]}


def _previous(trials: pd.DataFrame) -> pd.DataFrame:
    """The position on the trial before, and whether that zone proved safe. NaN where either is unknown."""
    before = trials[["participant", "trial", "position", "top_safe", "bottom_safe"]].shift()
    follows = (before.participant == trials.participant) & (before.trial == trials.trial - 1)
    safe = before.top_safe.where(before.position > 0.5, before.bottom_safe)
    known = follows & before.position.notna() & trials.position.notna()
    return pd.DataFrame({"position": before.position.where(known), "safe": safe.where(known)})


def _mean_shifts(trials: pd.DataFrame, shift: pd.Series, was_safe: pd.Series) -> pd.DataFrame:
    shifts = {
        "shift_after_danger": shift.where(was_safe == 0),
        "shift_after_safety": shift.where(was_safe == 1),
    }
    return pd.DataFrame(shifts).groupby(trials.participant).mean()


def describe(trials: pd.DataFrame) -> pd.DataFrame:
    people, previous = trials.groupby("participant"), _previous(trials)
    found = _mean_shifts(trials, (trials.position - previous.position).abs(), previous.safe)
    found["position_sd"] = people.position.std()
    found["trials"] = people.position.count()
    if "control_score" in trials:
        found["control_score"] = people.control_score.first()
    return found


def _centred(values: pd.Series, trials: pd.DataFrame) -> pd.Series:
    return values - values.groupby(trials.participant).transform("mean")


def r_squared(trials: pd.DataFrame) -> pd.Series:
    errors, spread = trials.position - trials.predicted_position, _centred(trials.position, trials)
    sums = pd.DataFrame({"errors": errors**2, "spread": spread**2}).groupby(trials.participant).sum()
    return 1 - sums.errors / sums.spread


def assess(trials: pd.DataFrame) -> pd.DataFrame:
    """`trials` include the model's latents."""
    previous = _previous(trials)
    found = r_squared(trials).to_frame("r_squared")
    if "top_uncertainty" in trials and "bottom_uncertainty" in trials:
        shift = (trials.position - previous.position).abs()
        uncertainty = (trials.top_uncertainty + trials.bottom_uncertainty).where(shift.notna())
        x, y = _centred(uncertainty, trials), _centred(shift, trials)
        sums = pd.DataFrame({"xy": x * y, "xx": x * x, "yy": y * y}).groupby(trials.participant).sum()
        found["uncertainty_shift_r"] = sums.xy / np.sqrt(sums.xx * sums.yy)
    return found


def curves(trials: pd.DataFrame) -> list[Curve]:
    def curve(panel: str, rows: pd.DataFrame) -> Curve:
        means = rows.dropna(subset="position").groupby("trial")[["position", "predicted_position"]].mean()
        label = "Position (0 bottom, 1 top)"
        return Curve(panel, "Trial", label, means.index, means.position, means.predicted_position)

    fits = r_squared(trials).sort_values()
    middle = fits.index[len(fits) // 2]
    one = trials[trials.participant == middle]
    if len(fits) == 1:
        return [curve(f"Participant {middle} (R² = {fits[middle]:.2f})", one)]
    return [
        curve(f"Mean of {len(fits):,} people", trials),
        curve(f"The person with the median fit ({middle}, R² = {fits[middle]:.2f})", one),
    ]


def checks(people: pd.DataFrame) -> list[Check]:
    found = [
        Check.of(
            "People move further after danger than after safety",
            "difference in shift",
            people.shift_after_danger - people.shift_after_safety,
        )
    ]
    if "uncertainty_shift_r" in people:
        claim = "People move further when the model is uncertain"
        found.append(Check.of(claim, "correlation within a person", people.uncertainty_shift_r))
    if "r_squared" in people:
        found.append(Check.of("The model explains where people wait", "R²", people.r_squared))
    return found
