"""The house style of every plot. Figures are made without pyplot, so they open no window."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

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
WIDTH = 8.4  # inches, so that text has one size in every figure of a report
FEW_POINTS = 40  # are drawn larger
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
        figure.set_layout_engine("none")  # Laying out costs as much as drawing, and once is enough.


def roomy_figure(width: float, height: float, title: str = "") -> Figure:
    """With more space between panels than a journal's page allows."""
    figure = Figure(figsize=(width, height))
    figure.set_layout_engine("constrained", wspace=0.06, hspace=0.06, h_pad=0.06, w_pad=0.06)
    if title:
        figure.suptitle(title, x=0.01, ha="left")
    return figure


def panels(
    titles: Sequence[str], height: float, across: int = 4, title: str = "", **shared: bool
) -> tuple[Figure, list[Axes]]:
    """A titled panel for each title, in rows that are as even as possible."""
    rows = math.ceil(len(titles) / across)
    columns = max(2, math.ceil(len(titles) / rows))
    figure = roomy_figure(WIDTH, rows * height + 0.4, title)
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)  # type: ignore[call-overload]
    for panel, heading in zip(axes, titles, strict=False):
        panel.set_title(textwrap.fill(heading, 84 // columns), fontsize=9)
        panel.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    for spare in axes[len(titles) :]:
        spare.remove()
    return figure, axes[: len(titles)]


def name_rows(axes: Axes, names: Sequence[str], margin: float = 0.6) -> None:
    """Rows 0, 1, … from the top, each with its name in place of an axis."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 1 + margin, -margin)
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)


def identity_line(axes: Axes) -> None:
    """Across what has been drawn, with one range for both axes."""
    ends = min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1])
    axes.plot(ends, ends, color=GREY, linewidth=0.8, zorder=0)
    axes.set(xlim=ends, ylim=ends)


def scatter_with_identity(axes: Axes, x: ArrayLike, y: ArrayLike) -> None:
    """Two things that should agree, with the line on which they would, and their correlation."""
    pairs = np.array([x, y], dtype=float)
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    count = pairs.shape[1]
    many = count > 500
    axes.scatter(
        pairs[0],
        pairs[1],
        s=5 if many else 14 if count > FEW_POINTS else 28,
        color=TEAL,
        alpha=0.35 if many else 0.6,
        lw=0,
        rasterized=many,
    )
    identity_line(axes)
    axes.locator_params(nbins=5)
    if count > 2 and np.ptp(pairs, axis=1).all():
        axes.text(0.04, 0.96, f"r = {np.corrcoef(pairs)[0, 1]:z.2f}", transform=axes.transAxes, va="top")
