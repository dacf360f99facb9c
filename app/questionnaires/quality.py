"""Signs of careless or automated answering. They become flags, and exclude nobody."""

from collections.abc import Sequence

from app.questionnaires.form import Form, Item
from app.steps import Json

FEWEST_TIMED = 4
TOO_FAST_MS = 1000  # an item, on average
FEWEST_IN_A_LINE = 8
UNHURRIED_MS = 2000


def empty_tally() -> Json:
    return {"ms": 0, "answered": 0, "likert": 0, "options": [], "failed": 0, "honeypot": False}


def add_page(tally: Json, items: Sequence[Item], entry: Json) -> Json:
    answers = [(item, entry["answers"][item.name]["value"]) for item in items]
    given = [(item, value) for item, value in answers if value is not None]
    likert = [value for item, value in given if item.type == "likert" and not item.passing]
    return {
        "ms": tally["ms"] + entry["ms"],
        "answered": tally["answered"] + len(given),
        "likert": tally["likert"] + len(likert),
        "options": sorted({*tally["options"], *likert}),
        "failed": tally["failed"] + sum(value not in item.passing for item, value in answers if item.passing),
        "honeypot": tally["honeypot"] or entry["honeypot"],
    }


def flags(form: Form, tally: Json, finished: bool) -> set[str]:
    """Patterns across a questionnaire are judged at its end, so that a flag never comes and goes."""
    raised = {
        "attention": tally["failed"],
        "honeypot": tally["honeypot"],
        "too_fast": finished and tally["answered"] >= FEWEST_TIMED and _pace(tally) < TOO_FAST_MS,
        "straight_lining": finished and _straight_line(form, tally),
    }
    return {name for name, found in raised.items() if found}


def _pace(tally: Json) -> float:
    return tally["ms"] / tally["answered"]


def _straight_line(form: Form, tally: Json) -> bool:
    if tally["likert"] < FEWEST_IN_A_LINE or len(tally["options"]) > 1:
        return False
    # Someone with no symptoms honestly picks the first option throughout; flagging them would bias a sample.
    symptom_free = tally["options"] == [1] and not any(key.reversed for key in form.keys)
    return not symptom_free or _pace(tally) < UNHURRIED_MS
