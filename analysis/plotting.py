"""The house style of every plot. Figures are made without pyplot, so they open no window."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

INK, TEAL, AMBER, PAPER = "#1b2233", "#0b6e75", "#c96a00", "#f7f6f2"
GREY, RULE = "#667085", "#dcdad2"
# Neighbours differ in lightness and along the blue-yellow axis, which red-green colour blindness spares.
COLOURS = (TEAL, AMBER, "#56b4e9", INK, "#cc79a7", "#e3c231", GREY)
SEQUENTIAL = LinearSegmentedColormap.from_list("wary", [PAPER, "#7fbfc0", TEAL, INK])
DIVERGING = LinearSegmentedColormap.from_list("wary-diverging", ["#7a3d00", AMBER, PAPER, TEAL, "#053c41"])

STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "figure.constrained_layout.use": True,
    "figure.titlesize": 12,
    "figure.titleweight": "bold",
    "font.size": 9,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "pdf.fonttype": 42,
    "savefig.dpi": 160,
    "svg.hashsalt": "wary",  # the same plot gives the same file
    "text.color": INK,
    "text.parse_math": False,  # a participant's ID may contain $
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
}
UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@contextmanager
def house_style() -> Iterator[None]:
    """Draw inside `with house_style():`, or decorate the drawing function with `@house_style()`."""
    with mpl.rc_context(STYLE):
        yield


@house_style()
def render(figure: Figure, kind: str = "svg") -> bytes:
    buffer = BytesIO()
    figure.savefig(buffer, format=kind, metadata=UNDATED.get(kind))
    return buffer.getvalue()


def save(figure: Figure, stem: Path, kinds: tuple[str, ...] = ("svg", "png")) -> None:
    """Write `<stem>.svg` and `<stem>.png`."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    for kind in kinds:
        stem.with_name(f"{stem.name}.{kind}").write_bytes(render(figure, kind))


def scatter_with_identity(axes: Axes, x: pd.Series, y: pd.Series) -> None:
    """Two things that should agree, with the line on which they would, and their correlation."""
    many = len(x) > 500
    axes.scatter(x, y, s=5 if many else 14, color=TEAL, alpha=0.35 if many else 0.6, lw=0, rasterized=many)
    low, high = min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1])
    axes.plot([low, high], [low, high], color=GREY, linewidth=0.8, zorder=0)
    axes.set(xlim=(low, high), ylim=(low, high))
    pairs = pd.DataFrame({"x": x, "y": y}).dropna()
    if len(pairs) > 2 and pairs.nunique().min() > 1:
        axes.text(0.04, 0.96, f"r = {pairs.x.corr(pairs.y):.2f}", transform=axes.transAxes, va="top")
