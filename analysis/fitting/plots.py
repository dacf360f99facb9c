"""A fit against behaviour, and models against each other."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.family import Measure, label_of
from analysis.plotting import AMBER, GREY, INK, TEAL, house_style, scatter_with_identity

LONG_CURVE = 60  # points; a longer one gets the figure's whole width
ACROSS = 3


@house_style()
def behaviour_figure(
    title: str, curves: pd.DataFrame, people: pd.DataFrame, measures: Mapping[str, Measure]
) -> Figure:
    panels = [rows for _, rows in curves.groupby("panel", sort=False)] if len(curves) else []
    long = [rows for rows in panels if len(rows) > LONG_CURVE]
    short = [rows for rows in panels if len(rows) <= LONG_CURVE]
    pairs = [name for name in people if f"predicted_{name}" in people and len(people) > 1]
    spread = "r_squared" in people and len(people) > 1
    small = len(short) + len(pairs) + spread
    across = 2 if small == 4 else max(1, min(ACROSS, small))
    heights = [2.2] * len(long) + [2.8] * -(-small // across)
    figure = Figure(figsize=(9 if long or small > 1 else 5, 0.5 + sum(heights)))
    figure.suptitle(title, x=0.01, ha="left")
    if not heights:
        return figure
    grid = figure.add_gridspec(len(heights), across, height_ratios=heights)
    places = (figure.add_subplot(grid[len(long) + n // across, n % across]) for n in range(small))
    for row, rows in enumerate(long):
        _curve(figure.add_subplot(grid[row, :]), rows)
    for rows in short:
        _curve(next(places), rows)
    for name in pairs:
        axes = next(places)
        scatter_with_identity(axes, people[name], people[f"predicted_{name}"])
        axes.set(title=label_of(name, measures), xlabel="Observed", ylabel="Model")
    if spread:
        axes = next(places)
        axes.hist(people.r_squared, bins=20, color=TEAL, edgecolor="white", linewidth=0.5)
        axes.set(
            title=f"Fit by person (median {people.r_squared.median():.2f})", xlabel="R²", ylabel="People"
        )
        axes.locator_params(axis="y", integer=True)
    if panels:
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def _curve(axes: Axes, rows: pd.DataFrame) -> None:
    size = 2.5 if len(rows) > LONG_CURVE else 4.5
    numbers = pd.to_numeric(rows.x, errors="coerce")
    categories = numbers.isna().any()
    x = rows.x.astype(str) if categories else numbers
    axes.plot(
        x, rows.observed, "o", color=INK, markersize=size, alpha=0.75, mew=0, label="Observed", zorder=3
    )
    axes.plot(x, rows.predicted, "D" if categories else "-", color=AMBER, label="Model")
    first = rows.iloc[0]
    axes.set(title=first.panel, xlabel=first.x_label, ylabel=first.y_label)
    axes.margins(x=0.15 if categories else 0.02)


@house_style()
def comparison_figure(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(7, 1.3 + 0.35 * len(table)))
    axes = figure.add_subplot()
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.errorbar(table.waic_difference, table.model, xerr=2 * table.waic_difference_se, fmt="o", color=TEAL)
    axes.set(title="Models compared, best first", xlabel="WAIC above the best model's (± 2 SE)")
    axes.set_ylim(len(table) - 0.5, -0.5)
    axes.grid(axis="y")
    return figure
