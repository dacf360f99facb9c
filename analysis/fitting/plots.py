"""A fit against behaviour, and models against each other."""

import textwrap
from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.family import Measure, label_of
from analysis.plotting import (
    AMBER,
    GREY,
    INK,
    TEAL,
    WIDTH,
    house_style,
    name_rows,
    panels,
    roomy_figure,
    scatter_with_identity,
)

LONG_CURVE = 60  # points; a longer one gets the figure's whole width
ACROSS = 3
FAILURE = "#b42318"
LONGEST_DESCRIPTION = 64


@house_style()
def behaviour_figure(
    title: str, curves: pd.DataFrame, people: pd.DataFrame, measures: Mapping[str, Measure]
) -> Figure:
    groups = [rows for _, rows in curves.groupby("panel", sort=False)] if len(curves) else []
    long = [rows for rows in groups if len(rows) > LONG_CURVE]
    short = [rows for rows in groups if len(rows) <= LONG_CURVE]
    pairs = [name for name in people if f"predicted_{name}" in people and len(people) > 1]
    spread = "r_squared" in people and len(people) > 1
    small = len(short) + len(pairs) + spread
    across = 2 if small == 4 else max(1, min(ACROSS, small))
    heights = [2.3] * len(long) + [2.7] * -(-small // across)
    figure = roomy_figure(WIDTH if long or small > 1 else 5, 0.5 + sum(heights), title)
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
        axes.hist(
            people.r_squared,
            bins=min(20, max(4, len(people) // 3)),
            color=TEAL,
            edgecolor="white",
            linewidth=0.5,
        )
        axes.set(
            title="Fit by person", xlabel=f"R² (median {people.r_squared.median():.2f})", ylabel="People"
        )
        axes.locator_params(axis="y", integer=True)
    if groups:
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@house_style()
def predictive_figure(title: str, table: pd.DataFrame) -> Figure:
    if table.empty:
        return Figure()
    checks = [rows for _, rows in table.groupby("check", sort=False)]
    figure, places = panels(
        [rows.panel.iloc[0] for rows in checks], 2.5, 2 if len(checks) in (4, 5) else ACROSS, title
    )
    for axes, rows in zip(places, checks, strict=True):
        _curve(axes, rows)
        if len(failed := rows[rows.failed]):
            axes.set_title("Fails", loc="right", color=FAILURE)
            x = _x(rows)[rows.failed]
            axes.plot(x, failed.observed, "o", markersize=10, color=FAILURE, mfc="none", label="Too far off")
    keys = {
        label: key for axes in places for key, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=len(keys))
    return figure


@house_style()
def groups_figure(title: str, levels: pd.DataFrame, measures: Mapping[str, Measure]) -> Figure:
    """A panel for each parameter, and a row for each level of each category."""
    if levels.empty:
        return Figure()
    parameters = dict(list(levels.groupby("parameter", sort=False)))
    count = len(levels) // len(parameters)
    titles = [label_of(name, measures) for name in parameters]
    figure, places = panels(titles, 0.75 + 0.22 * count, title=title, sharey=True)
    for axes, rows in zip(places, parameters.values(), strict=True):
        axes.hlines(range(count), rows.low, rows.high, color=TEAL)
        axes.plot(rows["mean"], range(count), "o", color=TEAL, markersize=5)
        name_rows(axes, [textwrap.shorten(name, 32) for name in rows.covariate + ": " + rows.level])
        axes.grid(axis="y")
    return figure


def _x(rows: pd.DataFrame) -> pd.Series:
    numbers = pd.to_numeric(rows.x, errors="coerce")
    return rows.x.astype(str) if numbers.isna().any() else numbers


def _curve(axes: Axes, rows: pd.DataFrame) -> None:
    size = 2.5 if len(rows) > LONG_CURVE else 4.5
    x = _x(rows)
    categories = not pd.api.types.is_numeric_dtype(x)
    axes.plot(
        x, rows.observed, "o", color=INK, markersize=size, alpha=0.75, mew=0, label="Observed", zorder=3
    )
    axes.plot(x, rows.predicted, "D" if categories else "-", color=AMBER, label="Model")
    if "low" in rows:
        band: dict[str, Any] = {"color": AMBER, "alpha": 0.25, "label": "Range of its simulated studies"}
        if categories:
            axes.bar(x, rows.high - rows.low, 0.5, rows.low, **band)
            axes.use_sticky_edges = False
        else:
            axes.fill_between(x, rows.low, rows.high, linewidth=0, **band)
    first = rows.iloc[0]
    axes.set(title=first.panel, xlabel=first.x_label, ylabel=first.y_label)
    if categories:
        axes.set_xticks(range(len(x)), x)
    else:
        axes.locator_params(axis="x", nbins=10 if len(rows) > LONG_CURVE else 4, integer=(x % 1 == 0).all())
    axes.margins(x=0.15 if categories else 0.02)


@house_style()
def comparison_figure(title: str, table: pd.DataFrame, descriptions: Mapping[str, str]) -> Figure:
    """The numbers stand beside the lines, since one poor model can squeeze the others to dots."""
    figure = roomy_figure(WIDTH, 1 + 0.42 * len(table), title)
    axes, rows, margins = figure.add_subplot(), range(len(table)), 2 * table.waic_difference_se
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.errorbar(table.waic_difference, rows, xerr=margins, fmt="o", color=TEAL)
    axes.set(xlabel="WAIC above the best model's (± 2 SE)")
    name_rows(axes, [""] * len(table), 0.5)
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:,g}".replace("-", "−"))
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="y")

    def write(text: str, row: int, side: int, rise: float, **style: Any) -> None:
        offset = (8 if side else -8, rise)
        style |= {"ha": "left" if side else "right", "va": "center"}
        axes.annotate(text, (side, row), offset, axes.get_yaxis_transform(), "offset points", **style)

    for row, (model, difference, margin) in enumerate(
        zip(table.model, table.waic_difference, margins, strict=True)
    ):
        description = textwrap.shorten(descriptions.get(model, ""), LONGEST_DESCRIPTION, placeholder="…")
        write(model, row, 0, 5 * bool(description), weight="bold")
        write(description, row, 0, -6, color=GREY, size=8)
        write(f"{difference:,.0f} ± {margin:,.0f}" if row else "best", row, 1, 0)
    return figure
