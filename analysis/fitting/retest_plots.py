"""Measures over visits."""

import textwrap
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from analysis.fitting.retest import Retest
from analysis.plotting import (
    AMBER,
    COLOURS,
    FEW_POINTS,
    GREY,
    TEAL,
    WIDTH,
    house_style,
    identity_line,
    name_rows,
    panels,
    roomy_figure,
)
from analysis.sentences import upper_first

MOST_LINES = 60  # people drawn one by one in each group


@house_style()
def reliability_figure(title: str, found: Retest, labels: Mapping[str, str]) -> Figure:
    """A row for each measure, the most repeatable first."""
    table = found.reliability.sort_values("icc", ascending=False)
    joint = "latent_r" in table
    figure = roomy_figure(WIDTH, 1.15 + (0.34 if joint else 0.26) * len(table), title)
    axes, y = figure.add_subplot(), np.arange(len(table))
    shift = 0.17 * table.latent_r.notna().to_numpy() if joint else 0
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.hlines(y - shift, table.icc_low, table.icc_high, color=TEAL)
    axes.plot(table.icc, y - shift, "o", color=TEAL, markersize=5.5, label="ICC: do the scores repeat?")
    if "icc_within_groups" in table:
        style = {"color": TEAL, "markersize": 5.5, "mfc": "white"}
        axes.plot(table.icc_within_groups, y - shift, "o", **style, label="ICC within groups", zorder=1.9)  # type: ignore[arg-type]
    if joint:
        axes.hlines(y + shift, table.latent_r_low, table.latent_r_high, color=AMBER, linewidth=1.1)
        words = "Latent correlation: is the trait stable?"
        axes.plot(table.latent_r, y + shift, "D", color=AMBER, markersize=4, label=words)
    lowest = np.nanmin(table.filter(["icc_low", "latent_r_low", "icc_within_groups"]))
    axes.set_xlim(min(0, lowest) - 0.04, 1.02)
    axes.set_xlabel("Correlation between visits, with its 95% interval")
    name_rows(axes, [textwrap.shorten(labels[name], 44) for name in table.measure])
    axes.grid(axis="x")
    for row in y[::2]:
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f3ef", linewidth=0, zorder=0)
    figure.legend(loc="outside lower center", ncols=3)
    return figure


@house_style()
def people_figure(title: str, found: Retest, labels: Mapping[str, str]) -> Figure:
    """For each measure in `labels`, a person's second visit against their first."""
    figure, places = panels(list(labels.values()), 2.6, across=3, title=title)
    for axes, name in zip(places, labels, strict=True):
        pair = found.values[name].iloc[:, :2].dropna()
        for _, colour, people in _groups(found, pair):
            size = 7 if len(pair) > FEW_POINTS else 11
            axes.plot(*people.to_numpy().T, ".", color=colour, alpha=0.6, markersize=size, mew=0)
        identity_line(axes)
        axes.set(xlabel=_visit(pair.columns[0]), ylabel=_visit(pair.columns[1]))
        axes.locator_params(nbins=4)
    _legend(figure, found)
    return figure


@house_style()
def change_figure(title: str, found: Retest, labels: Mapping[str, str]) -> Figure:
    """For each measure in `labels`, the mean at each visit of returners, with the interval of its change."""
    figure, places = panels(list(labels.values()), 2.4, across=3, title=title)
    for axes, name in zip(places, labels, strict=True):
        wide = found.values[name].dropna(thresh=2)
        x, groups = np.arange(wide.shape[1]), list(_groups(found, wide))
        for number, (level, colour, people) in enumerate(groups):
            axes.plot(x, people.head(MOST_LINES).to_numpy().T, color=colour, alpha=0.13, linewidth=0.7)
            beside = x + 0.06 * (number - (len(groups) - 1) / 2)
            rows = found.changes[(found.changes.measure == name) & (found.changes.level == level)]
            margins = (rows.high - rows["mean"]).groupby(rows.visit).first().reindex(wide.columns)
            axes.errorbar(beside, people.mean(), margins, fmt="o-", color=colour, mec="white", zorder=3)
        axes.set_xticks(
            x, [textwrap.fill(_visit(visit), 12) for visit in wide] if len(x) < 5 else wide.columns
        )
        axes.set_xlim(-0.3, x[-1] + 0.3)
        axes.locator_params(axis="y", nbins=5)
    _legend(figure, found)
    return figure


def _visit(name: str) -> str:
    return f"Visit {name}" if name[:1].isdigit() else upper_first(name)


def _colours(found: Retest) -> dict[str, str]:
    levels = found.groups.iloc[:, 0].cat.categories if found.groups.size else []
    return {str(level): COLOURS[number % len(COLOURS)] for number, level in enumerate(levels)}


def _groups(found: Retest, wide: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """The name, colour and rows of each."""
    if not found.groups.size:
        yield "", TEAL, wide
        return
    colours = _colours(found)
    for level, people in wide.groupby(
        found.groups.iloc[:, 0].reindex(wide.index), observed=True, dropna=False
    ):
        yield str(level), colours.get(str(level), GREY), people


def _legend(figure: Figure, found: Retest) -> None:
    if colours := _colours(found):
        keys = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in colours.values()]
        figure.legend(keys, list(colours), loc="outside lower center", ncols=min(6, len(keys)))
