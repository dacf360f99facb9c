"""Numbers and names as the report writes them."""

import re

import pandas as pd

from analysis.pipeline.run import Results
from analysis.pipeline.scales import STAND_IN_PREFIX
from analysis.sentences import lower_first
from analysis.symptoms.formulas import NUMERIC_FUNCTIONS, split_call

LOW_RELIABILITY = "†"
SMALLEST_P = 0.001
GLUE = "\N{NO-BREAK SPACE}"
METHOD_NAMES = {"variational": "variational", "mcmc": "MCMC", "nuts": "NUTS"}
CONTRAST = re.compile(r"(.+?)\[(.+)\]")


def number(value: float | None, digits: int = 2) -> str:
    return "–" if value is None or pd.isna(value) else f"{value:z,.{digits}f}".replace("-", "−")


def interval(mean: float, low: float, high: float, digits: int = 2) -> str:
    """Without the brackets where there is no interval, as with one person."""
    ends = "" if pd.isna(low) else f"{GLUE}[{number(low, digits)},{GLUE}{number(high, digits)}]"
    return number(mean, digits) + ends


def p_value(p: float) -> str:
    return f"< {SMALLEST_P}" if p < SMALLEST_P else number(p, 3)


def label(results: Results, term: str, with_task: bool = True) -> str:
    """A column, contrast or interaction in words."""
    parts = []
    for part in re.split(r":(?![^\[]*\])", term):
        contrast = CONTRAST.fullmatch(part)
        name = contrast[1] if contrast else part
        function, name = split_call(name)
        text = results.dataset.label(name)
        if measure := results.measures.get(name):
            text = f"{measure.label}, {lower_first(measure.task.title)}" if with_task else measure.label
            text += GLUE + LOW_RELIABILITY if measure.unreliable else ""
        elif STAND_IN_PREFIX in name:
            text = name + " (stand-in statements, not a validated scale)"
        text = f"{function}({text})" if function in NUMERIC_FUNCTIONS else text
        parts.append(f"{text} ({contrast[2]})" if contrast else text)
    return " × ".join(parts)
