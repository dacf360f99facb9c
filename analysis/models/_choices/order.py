"""The order in which a person played their trials, which learning models depend on."""

import pandas as pd


def in_order(trials: pd.DataFrame) -> pd.DataFrame:
    """By participant, block and trial. Numbered blocks follow their numbers; named ones, the file."""
    numbers = pd.to_numeric(trials.block, errors="coerce")
    place = (
        numbers if numbers.notna().all() else trials.groupby(["participant", "block"], sort=False).ngroup()
    )
    ordered = trials.assign(place=place).sort_values(["participant", "place", "trial"], ignore_index=True)
    return ordered.drop(columns="place")
