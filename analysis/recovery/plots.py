"""Estimates against the truth, and confusion matrices."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.plotting import DIVERGING, INK, SEQUENTIAL, house_style, roomy_figure, scatter_with_identity

ACROSS = 3
LETTERS_IN_TITLES = 76  # Of one row of panels
LETTERS_ACROSS = 50  # More than fit side by side under a matrix


@house_style()
def parameters_figure(
    title: str, people: pd.DataFrame, confounds: pd.DataFrame, labels: Mapping[str, str]
) -> Figure:
    across = len(confounds) if len(confounds) <= ACROSS + 1 else ACROSS
    down = -(-len(confounds) // across)
    heights = [2.5 * down, 1.6 + 0.3 * len(confounds)]
    figure = roomy_figure(9, 0.4 + sum(heights), title)
    grid = figure.add_gridspec(2, height_ratios=heights)
    above, below = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    for number, (name, rows) in enumerate(people.groupby("parameter", sort=False), start=1):
        axes = above.add_subplot(down, across, number)
        scatter_with_identity(axes, rows.true, rows.estimate)
        axes.set(
            title=textwrap.fill(labels.get(name, name), LETTERS_IN_TITLES // across),
            xlabel=f"True {name}",
            ylabel="Estimated",
        )
    axes = below.add_subplot()
    _matrix(axes, confounds, signed=True)
    axes.set(title="How each estimate correlates with each true value")
    axes.set(xlabel="Estimated", ylabel="True")
    return figure


@house_style()
def confusion_figure(title: str, by_study: pd.DataFrame, by_person: pd.DataFrame) -> Figure:
    figure = roomy_figure(10, 2.2 + 0.4 * len(by_study), title)
    left, right = figure.subplots(1, 2, sharey=True)
    _matrix(left, by_study)
    _matrix(right, by_person)
    left.set(title="Share of studies", xlabel="Best by WAIC", ylabel="Generated the data")
    right.set(title="Share of people", xlabel="Best for that person")
    return figure


def _matrix(axes: Axes, table: pd.DataFrame, signed: bool = False) -> None:
    values = table.to_numpy(float)
    image = axes.imshow(
        values, cmap=DIVERGING if signed else SEQUENTIAL, vmin=-int(signed), vmax=1, aspect="auto"
    )
    for (row, column), value in np.ndenumerate(values):
        brightness = np.dot(image.to_rgba(value)[:3], (0.3, 0.59, 0.11))
        colour = "white" if brightness < 0.5 and np.isfinite(value) else INK
        axes.text(
            column, row, f"{value:z.2f}".replace("-", "−"), ha="center", va="center", color=colour, fontsize=8
        )
    crowded = table.shape[1] * max(map(len, table.columns)) > LETTERS_ACROSS
    slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axes.set_xticks(range(table.shape[1]), table.columns, minor=False, **slant)
    axes.set_yticks(range(table.shape[0]), table.index)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
