"""Putting names into sentences and headings."""

from collections.abc import Iterable

NAMES = ("Bayes", "Eriksen", "Iowa", "Pavlov", "Posner", "Rescorla", "Simon", "Stroop", "Wisconsin")


def joined(names: Iterable[str]) -> str:
    *others, last = list(names) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def lower_first(text: str) -> str:
    """For use inside a sentence. An abbreviation keeps its capitals, and so does a familiar name."""
    return text if text[1:2].isupper() or text.startswith(NAMES) else text[:1].lower() + text[1:]


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]
