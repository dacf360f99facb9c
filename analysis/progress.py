"""How long work says where it stands."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Takes the name of a stage, and the fraction of it that is done."""
Announce = Callable[[str], Progress]
"""Starts a piece of work by its name."""


def unreported(stage: str, fraction: float) -> None:
    pass


def silent(label: str) -> Progress:
    return unreported
