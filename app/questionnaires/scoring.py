"""Keying the raw answers in a table with one row a person."""

from typing import TYPE_CHECKING

from app.questionnaires.instruments import INSTRUMENTS
from app.questionnaires.keys import Key

if TYPE_CHECKING:
    import pandas as pd


def built_in_keys() -> list[Key]:
    return [key for instrument in INSTRUMENTS.values() for key in instrument.keys(instrument.keyable)]


def keyed_items(participants: "pd.DataFrame") -> "pd.DataFrame":
    """Every built-in item in an export's participants table, keyed: reversed, paired or rescored."""
    import pandas as pd

    keys = [key for key in built_in_keys() if all(column in participants for column in key.columns)]
    raw = {name: pd.to_numeric(participants[name]).to_numpy(float) for key in keys for name in key.columns}
    return pd.DataFrame({key.name: key.score(raw) for key in keys}, index=participants.index)
