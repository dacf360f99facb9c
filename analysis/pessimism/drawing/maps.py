"""Grid worlds, coloured by value, with the greedy path on top."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from analysis.pessimism.drawing.page import label, page, signed
from analysis.plotting import DIVERGING, INK, RULE, house_style
from app.steps import Json

HALO = [withStroke(linewidth=2.4, foreground="white")]
ARROWS = {(-1, 0): "^", (1, 0): "v", (0, -1): "<", (0, 1): ">"}


@house_style()
def open_field(numbers: Json) -> Figure:
    panels = {"The world": None} | {f"w = {result['w']:g}": result for result in numbers["results"]}
    return _row(numbers["spec"], panels, height=1.95)


@house_style()
def beliefs(spec: Json, results: list[Json]) -> Figure:
    figure = _row(spec, {result["about"].replace("_", " ").capitalize(): result for result in results}, 2.65)
    figure.supxlabel(f"What the agent is pessimistic about (w = {results[0]['w']:g})", fontsize=9)
    return figure


@house_style()
def cliff(numbers: Json) -> Figure:
    panels: dict[str, Json | None] = {
        f"w = {result['w']:g}"
        + (", not converged" if result["sweeps"] == result["max_sweeps"] else ""): result
        for result in numbers["results"]
    }
    return _row(numbers["spec"], panels, height=2.3)


@house_style()
def anxiety_to_depression(numbers: Json) -> Figure:
    spec, results = numbers["spec"], numbers["results"]
    figure = page(4.9)
    panels = figure.subplot_mosaic([["world", "key"], ["0", "3"], ["1", "4"], ["2", "5"]])
    mesh = _map(panels["world"], spec, None)
    label(panels["world"], 0, "The world")
    panels["key"].set_axis_off()
    _key(panels["key"].inset_axes((0.15, 0.5, 0.7, 0.1)), mesh, spec, "bottom")
    for number, result in enumerate(results):
        axes, (agent, stage) = panels[str(number)], divmod(number, 3)
        # Before the values have reached the start, the path is only the order in which ties are broken.
        _map(axes, spec, result, path=stage == 2)
        axes.set_ylabel(f"{result['sweeps']} sweeps")
        if stage == 0:
            label(axes, agent + 1, f"{('Optimist', 'Pessimist')[agent]}, w = {result['w']:g}")
    return figure


def _row(spec: Json, panels: dict[str, Json | None], height: float) -> Figure:
    figure = page(height)
    for number, (axes, title) in enumerate(zip(figure.subplots(1, len(panels)), panels, strict=True)):
        mesh = _map(axes, spec, panels[title])
        label(axes, number, title)
    _key(axes.inset_axes((1.06, 0, 0.05, 1)), mesh, spec, "right")
    return figure


def _map(axes: Axes, spec: Json, result: Json | None, path: bool = True) -> QuadMesh:
    rows, cols = spec["rows"], spec["cols"]
    shown = np.array(result["V"], dtype=float)[:rows, :cols] if result else np.zeros((rows, cols))
    limit = max(abs(reward) for *_, reward in spec["terminals"])
    for row, col, reward in spec["terminals"]:
        axes.add_patch(
            Rectangle((col - 0.5, row - 0.5), 1, 1, fill=False, ec=INK, lw=0.8, zorder=2, clip_on=False)
        )
        if col < cols:
            shown[row, col] = reward
        if reward and not (result and path and (row, col) == result["path"][-1]):
            axes.text(col, row, "+" if reward > 0 else "−", color="white", ha="center", va="center_baseline")
        if result is None:
            text = signed(reward) if col < cols else "quit"
            axes.text(col + 0.15 * (col in (0, cols)), row + 1.2, text, size=7, ha="center", va="center")
    mesh = axes.pcolormesh(
        range(cols),
        range(rows),
        shown,
        cmap=DIVERGING,
        vmin=-1.6 * limit,
        vmax=1.6 * limit,
        ec=RULE,
        lw=0.25,
    )
    row, col = spec["start"]
    axes.plot(col, row, "o", color=INK, ms=4.5, mec="white", mew=0.7, zorder=5)
    if result is None:
        axes.text(col - 0.7, row, "start", size=7, ha="right", va="center")
    elif path:
        _path(axes, result["path"])
    axes.set(aspect="equal", xticks=[], yticks=[], ylim=(rows - 0.5, -0.5))
    axes.set_xlim(-0.5, max(cols - 1, *(col for _, col, _ in spec["terminals"])) + 0.5)
    axes.spines[:].set_visible(False)
    return mesh


def _path(axes: Axes, cells: list[tuple[int, int]]) -> None:
    rows, cols = np.transpose(cells)
    head = ARROWS[rows[-1] - rows[-2], cols[-1] - cols[-2]]
    axes.plot(cols, rows, color=INK, lw=1.2, path_effects=HALO, zorder=3)
    axes.plot(cols[-1], rows[-1], head, color=INK, ms=5.5, mec="white", mew=0.7, zorder=4)


def _key(axes: Axes, mesh: QuadMesh, spec: Json, location: str) -> None:
    rewards = [reward for *_, reward in spec["terminals"]]
    shades = np.linspace(min(rewards), max(rewards), 101)
    ticks = np.linspace(min(rewards), max(rewards), 5)
    axes.figure.colorbar(mesh, cax=axes, location=location, label="Value", boundaries=shades, ticks=ticks)
