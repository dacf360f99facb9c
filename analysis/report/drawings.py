"""The report's plots. Each takes plain tables and knows no task."""

import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.mlab import GaussianKDE

from analysis.pipeline.standing import CLEAR
from analysis.plotting import (
    AMBER,
    COLOURS,
    FEW_POINTS,
    GREY,
    INK,
    RULE,
    TEAL,
    WIDTH,
    house_style,
    name_rows,
    panels,
    roomy_figure,
)
from analysis.symptoms.pls import Pls
from analysis.symptoms.stopping import Stopping

MOST_POINTS = 400


@house_style()
def rainclouds(columns: Mapping[str, pd.Series]) -> Figure:
    figure, axes = panels(list(columns), 1.45)
    jitter = np.random.default_rng(0)
    for panel, column in zip(axes, columns.values(), strict=True):
        values = np.sort(column.dropna().to_numpy(float))
        if len(values) > 4 and np.ptp(values) > 0:
            grid = np.linspace(values[0], values[-1], 80)
            density = GaussianKDE(values)(grid)
            panel.fill_between(
                grid, 0.15, 0.15 + density / density.max(), color=TEAL, alpha=0.55, linewidth=0
            )
        low, median, high = np.percentile(values, [25, 50, 75])
        panel.plot([low, high], [0, 0], color=INK, linewidth=3)
        panel.plot(median, 0, "o", color="white", markeredgecolor=INK, markersize=5)
        rain = values[np.linspace(0, len(values) - 1, min(len(values), MOST_POINTS)).round().astype(int)]
        size, alpha = (4.5, 0.45) if len(rain) > FEW_POINTS else (9, 0.7)
        panel.plot(
            rain, jitter.uniform(-0.72, -0.28, len(rain)), ".", color=TEAL, alpha=alpha, ms=size, mew=0
        )
        panel.set(yticks=[], ylim=(-0.85, 1.2))
        panel.spines["left"].set_visible(False)
    return figure


@house_style()
def by_group(columns: Mapping[str, pd.Series], groups: pd.Series) -> Figure:
    levels = list(groups.cat.remove_unused_categories().cat.categories)
    figure, axes = panels(list(columns), 0.85 + 0.45 * len(levels), across=3, sharey=True)
    jitter = np.random.default_rng(0)
    for panel, column in zip(axes, columns.values(), strict=True):
        for row, level in enumerate(levels):
            values, colour = column[groups == level].dropna(), COLOURS[row % len(COLOURS)]
            dots = values.head(MOST_POINTS)
            panel.plot(
                dots, row + jitter.uniform(-0.28, 0.28, len(dots)), ".", color=colour, alpha=0.45, mew=0
            )
            panel.errorbar(values.mean(), row, xerr=2 * values.sem(), fmt="o", color=INK, mfc="white", lw=2.5)
        name_rows(panel, [textwrap.fill(str(level), 18) for level in levels], 0.55)
    return figure


@house_style()
def forest(effects: pd.DataFrame) -> Figure:
    """A panel for each `outcome_label`, a row for each `term_label`."""
    outcomes, terms = list(effects.outcome_label.unique()), list(effects.term_label.unique())
    figure, axes = panels(outcomes, 0.9 + 0.27 * len(terms), across=3, sharex=True, sharey=True)
    both = bool(effects.hierarchical_mean.notna().any())
    for panel, outcome in zip(axes, outcomes, strict=True):
        rows = effects[effects.outcome_label == outcome]
        y = rows.term_label.map(terms.index).to_numpy(float)
        shift = 0.16 * rows.hierarchical_mean.notna().any()
        panel.axvline(0, color=GREY, linewidth=0.7)
        panel.hlines(y - shift, rows.low, rows.high, color=TEAL)
        fill = np.where(rows.standing == CLEAR, TEAL, "white")
        panel.scatter(rows["mean"], y - shift, 26, fill, edgecolors=TEAL, zorder=3)
        panel.hlines(y + shift, rows.hierarchical_low, rows.hierarchical_high, color=AMBER, linewidth=1.1)
        panel.scatter(rows.hierarchical_mean, y + shift, 9, AMBER, marker="D", zorder=3)
        name_rows(panel, [textwrap.fill(term, 34) for term in terms])
        panel.tick_params(labelbottom=True)
        panel.set_xlabel("β", labelpad=1)
        if rows.low_reliability.any():
            panel.set_facecolor("#f1f0ec")
    keys = [
        Line2D([], [], color=TEAL, marker="o", markerfacecolor="white", label="Two-step"),
        Line2D([], [], color=TEAL, marker="o", label="Two-step, clear"),
        Line2D(
            [],
            [],
            color=AMBER,
            marker="D",
            markersize=3,
            linewidth=1.1,
            label="Inside the hierarchical model",
        ),
    ]
    figure.legend(handles=keys[: 2 + both], loc="outside lower center", ncols=3)
    return figure


@house_style()
def traces(draws: pd.DataFrame) -> Figure:
    """A panel for each column of a table indexed by chain and draw."""
    figure, axes = panels(list(draws), 1.15)
    for panel, name in zip(axes, draws, strict=True):
        panel.plot(draws[name].unstack("chain"), linewidth=0.5, alpha=0.8)
    return figure


@house_style()
def pls_test(result: Pls) -> Figure:
    figure, (choice, test) = panels(["Choosing the components", "Predicting held-out people"], 2)
    counts = np.arange(1, len(result.cross_validated_mse) + 1)
    choice.plot(counts, result.cross_validated_mse, "o-", markerfacecolor="white")
    choice.plot(result.components, result.cross_validated_mse.min(), "o", color=TEAL)
    choice.set(xticks=counts, xlabel="Components", ylabel="Cross-validated MSE")
    test.hist(result.shuffled_mse, 30, color=RULE, label="Shuffled")
    test.axvline(result.mse, color=AMBER, label="Actual")
    test.set(xlabel="Held-out MSE", ylabel="Shuffles")
    test.legend()
    return figure


@house_style()
def pls_loadings(items: pd.Series, outcomes: pd.Series) -> Figure:
    figure = roomy_figure(WIDTH, 2.9)
    left, right = figure.subplots(1, 2, width_ratios=[3.2, 1])
    instruments = items.index.str.replace(r"_\d+$", "", regex=True)
    centres, position = {}, 0
    for number, (instrument, loadings) in enumerate(items.groupby(instruments, sort=False)):
        left.bar(position + np.arange(len(loadings)), loadings, color=COLOURS[number % len(COLOURS)])
        centres[instrument.upper().replace("_", " ")] = position + (len(loadings) - 1) / 2
        position += len(loadings) + 2
    left.set_xticks(list(centres.values()), list(centres), rotation=45, ha="right", fontsize=8)
    left.set(title="Questionnaire items", ylabel="Loading")
    left.axhline(0, color=GREY, linewidth=0.7)
    right.barh(outcomes.index, outcomes, 0.6, color=TEAL)
    right.axvline(0, color=GREY, linewidth=0.7)
    right.set(title="Task measures")
    right.locator_params(axis="x", nbins=2)
    right.xaxis.set_major_formatter("{x:g}")
    right.invert_yaxis()
    return figure


@house_style()
def scatters(pairs: Mapping[str, pd.DataFrame]) -> Figure:
    """Each table's second column against its first."""
    figure, axes = panels(list(pairs), 2.7, across=3)
    for panel, pair in zip(axes, pairs.values(), strict=True):
        panel.plot(
            *pair.to_numpy(float).T, ".", alpha=0.5, markersize=7 if len(pair) > FEW_POINTS else 11, mew=0
        )
        panel.locator_params(nbins=6)
        panel.set(xlabel=textwrap.fill(pair.columns[0], 36), ylabel=textwrap.fill(pair.columns[1], 30))
    return figure


@house_style()
def precision(stopping: Stopping) -> Figure:
    figure = roomy_figure(WIDTH, 2.4)
    panel, looks = figure.subplots(), stopping.looks
    panel.fill_between(looks.n, looks.narrowest, looks.widest, color=TEAL, alpha=0.15, linewidth=0)
    panel.plot(looks.n, looks.widest, "o-", label="Widest interval")
    ahead = np.linspace(stopping.n, max(stopping.n, stopping.rule.maximum))
    if ahead[-1] > stopping.n and stopping.projected_n:
        panel.plot(ahead, stopping.widest * np.sqrt(stopping.n / ahead), ":", color=TEAL, label="Projected")
    panel.axhline(stopping.rule.width, color=AMBER, linestyle="--", label="Target")
    panel.set(xlabel="People", ylabel="Width of the 95% HPDI", xlim=(0, 1.03 * ahead[-1]))
    panel.set_ylim(0, 1.1 * max(looks.widest.max(), stopping.rule.width))
    panel.legend()
    return figure


@house_style()
def power_curves(curves: pd.DataFrame, target: float) -> Figure:
    figure, (power, interval) = panels(
        [f"Power for a true correlation of {curves.effect.iloc[0]:g}", "Precision"], 2.8
    )
    for name, curve in curves.groupby("measure", sort=False):
        power.plot(curve.n, curve.power, ".-", label=f"{name} (reliability {curve.reliability.iloc[0]:.2f})")
        interval.plot(curve.n, curve.hpdi_width, ".-")
    power.axhline(target, color=GREY, linestyle="--", linewidth=1)
    power.set(xlabel="People", ylabel="Share of studies that find it", ylim=(0, 1.02))
    interval.set(xlabel="People", ylabel="Width of the 95% HPDI", ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=3)
    return figure
