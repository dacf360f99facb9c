"""What the figures share: a journal's page width, lettered panels, and one look for each level of w."""

from string import ascii_uppercase

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.plotting import AMBER, INK, TEAL

WIDTH = 7.2  # inches; two columns
# From optimist to pessimist. Markers repeat what the colours say, for print in grey.
LEVELS = (
    {"color": TEAL, "marker": "o"},
    {"color": INK, "marker": "s"},
    {"color": AMBER, "marker": "^"},
)


def page(height: float) -> Figure:
    return Figure(figsize=(WIDTH, height))


def label(axes: Axes, number: int, title: str) -> None:
    axes.set_title(f"{ascii_uppercase[number]}   {title}", fontsize=9)


def signed(number: float) -> str:
    return f"{number:+g}".replace("-", "−") if number else "0"
