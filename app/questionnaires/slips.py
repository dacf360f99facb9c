"""The usual ways in which answers collected elsewhere are miscoded, and how each shows."""

from collections.abc import Mapping, Sequence

import numpy as np

from app.errors import WaryError
from app.questionnaires.instruments import INSTRUMENTS, TRANSDIAGNOSTIC

MISSING_CODES = {9, 66, 77, 88, 98, 99, 999, 9999}
SURE = 4  # standard errors, before a pattern in valid answers is reason to refuse them
FEWEST_PEOPLE = 20
OVERRIDE = "If the file is right as it is, add --trust-coding."


def likely_cause(answers: np.ndarray, low: float, high: float) -> str:
    """Why some of one instrument's answers lie outside low to high."""
    answers = np.unique(answers[np.isfinite(answers)])
    outside = answers[(answers < low) | (answers > high)]
    for shift, fix in ((-1, "Add 1 to"), (1, "Subtract 1 from")):
        if answers[0] >= low + shift and answers[-1] <= high + shift:
            return f"The answers look coded {low + shift:g}–{high + shift:g}. {fix} every one."
    if all(value < 0 or value in MISSING_CODES for value in outside):
        return "That looks like a code for a missing answer. Leave such cells empty."
    return f"The answers here run from {answers[0]:g} to {answers[-1]:g}. Check how they were coded."


def check_direction(keyed: Mapping[str, np.ndarray], was_keyed: bool) -> None:
    """Reversing twice, or not at all, leaves every value in range but sets those items against the rest."""
    instruments = [INSTRUMENTS[name] for name in TRANSDIAGNOSTIC]
    present = {i.name: [key for key in i.keys(i.keyable) if key.name in keyed] for i in instruments}
    forward = [key.name for keys in present.values() for key in keys if not key.reversed]
    for name, keys in present.items():
        backward = [key.name for key in keys if key.reversed]
        if not forward or not backward:
            continue
        pairs = np.array([_mean(keyed, forward), _mean(keyed, backward)])
        pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
        people = pairs.shape[1]
        if people < FEWEST_PEOPLE or not np.ptp(pairs, axis=1).all():
            continue
        r = np.corrcoef(pairs)[0, 1]
        if r < min(-0.2, -SURE / np.sqrt(people)):
            cause = (
                "They seem not to have been reversed yet: leave out --keyed."
                if was_keyed
                else "They seem to have been reversed already: add --keyed."
            )
            raise WaryError(
                f"The reversed items of {name} ({', '.join(backward)}) run against the other symptoms "
                f"(r = {r:.2f}). {cause} {OVERRIDE}"
            )


def check_ius12_order(keyed: Mapping[str, np.ndarray]) -> None:
    """People endorse prospective items more than inhibitory ones, and the two orders swap these six."""
    excess = _mean(keyed, ["ius12_3", "ius12_6", "ius12_7"]) - _mean(
        keyed, ["ius12_8", "ius12_9", "ius12_11"]
    )
    excess = excess[np.isfinite(excess)]
    if len(excess) >= FEWEST_PEOPLE and excess.mean() > max(0.2, SURE * excess.std() / np.sqrt(len(excess))):
        raise WaryError(
            "The IUS-12 answers fit the other of its two item orders, which would mix up its subscales. "
            f"If items 1–7 are the prospective ones, add --ius12-grouped. {OVERRIDE}"
        )


def _mean(keyed: Mapping[str, np.ndarray], names: Sequence[str]) -> np.ndarray:
    values = np.ma.masked_invalid([keyed[name] for name in names])
    return values.mean(axis=0).filled(np.nan)
