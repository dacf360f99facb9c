"""Reliability and change over visits: their section, their lines on the first page, and their methods."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.fitting import retest_plots
from analysis.fitting.change import CHANGE, INTERACTION
from analysis.fitting.joint import APPROXIMATE
from analysis.fitting.visit_names import in_words
from analysis.pipeline.retests import Series
from analysis.pipeline.run import Results
from analysis.report.document import Block, Heading, Picture, Table, Text
from analysis.report.words import GLUE, interval, label, number, p_value
from analysis.sentences import joined, lower_first
from analysis.symptoms.regression import LEVEL
from app.tabular.formats import counted

MOST_PLOTTED = 6
WHICH_ANSWERS_WHAT = (
    "The intraclass correlation (ICC) says how well a person's score repeats. Each visit is estimated apart, "
    "so the ICC counts the noise of measurement, and any shift that everyone shares. It is the test–retest "
    "reliability to report, and the one to plan a study with. Below 0.5 is usually called poor, and above "
    "0.75 good."
)
LATENT = (
    "The latent correlation says how stable the trait behind the score is. It comes from one model of all "
    "visits, which allows for the noise, so it is usually higher and less certain. It is no reliability of "
    "anyone's score. A high latent correlation beside a low ICC calls for a longer task; if both are low, "
    "people really change."
)
WITHIN_GROUPS = (
    "A lasting difference between groups raises an ICC, above all where people were chosen for high and low "
    "scores. Conditions that meet schedules in different orders can lower it. The ICC within groups leaves "
    "out all differences between groups and conditions, and so does any latent correlation."
)


def _ends(table: pd.DataFrame, name: str) -> list[str]:
    numbers = table.reindex(columns=[name, f"{name}_low", f"{name}_high"])
    return [interval(*row) for row in numbers.itertuples(index=False)]


def _has_latent(results: Results) -> bool:
    return any("latent_r" in one.retest.reliability for one in results.series)


def retest_blocks(results: Results) -> Iterator[Block]:
    if not results.series:
        return
    yield Text(WHICH_ANSWERS_WHAT)
    if _has_latent(results):
        yield Text(LATENT)
        if results.method == "variational":
            yield Text(APPROXIMATE, "caution")
    if results.series[0].retest.groups.size:
        yield Text(WITHIN_GROUPS)
    for series in results.series:
        yield Heading(series.title)
        yield from _reliability_blocks(series)
        yield from _change_blocks(results, series)


def _reliability_blocks(series: Series) -> Iterator[Block]:
    found, table, key = series.retest, series.retest.reliability, series.key
    if len(table) > 2:
        draw = partial(retest_plots.reliability_figure, "", found, series.labels)
        caption = "The most repeatable measure is at the top."
        caption += " Only a model's parameters have a latent correlation." * ("latent_r" in table)
        yield Picture(f"{key}_retest", "Test–retest reliability", caption, draw, table)
    shown = {
        "Measure": [series.labels[name] for name in table.measure],
        "People": [f"{people:,}" for people in table.people],
        "ICC [95% interval]": _ends(table, "icc"),
        "Consistency": list(map(number, table.consistency)),
        "Within groups": list(map(number, table.get("icc_within_groups", [None] * len(table)))),
        "Latent correlation": _ends(table, "latent_r"),
    }
    caption = "Consistency is the ICC that forgives a shift shared by everyone, such as one from practice."
    yield Table(f"{key}_retest", "Reliability in numbers", pd.DataFrame(shown), table, caption)
    if plotted := _plotted(series):
        draw = partial(retest_plots.people_figure, "", found, plotted)
        caption = "A dot is a person. On the line, they scored the same both times."
        yield Picture(
            f"{key}_retest_people", "The second time against the first", caption, draw, _long(series)
        )


def _plotted(series: Series) -> dict[str, str]:
    return {name: series.labels[name] for name in series.outcomes[:MOST_PLOTTED]}


def _long(series: Series) -> pd.DataFrame:
    values = {name: series.retest.values[name].stack() for name in _plotted(series)}
    return pd.DataFrame(values).dropna(how="all").reset_index()


def _change_blocks(results: Results, series: Series) -> Iterator[Block]:
    table = series.retest.changes
    if plotted := _plotted(series):
        draw = partial(retest_plots.change_figure, "", series.retest, plotted)
        caption = (
            "Means of those who came more than once, with the 95% interval of each change. Faint lines are "
            f"people, up to {retest_plots.MOST_LINES} in a group."
        )
        yield Picture(f"{series.key}_change", "Change", caption, draw, _long(series))
    main = table.measure.isin(series.outcomes)
    caption = (
        "SDs are those of the earlier visit. A row with “vs” is the interaction: how much more the first "
        "group changed than the second. Groups chosen for extreme scores drift toward the middle by chance "
        "alone."
        if (table.kind == INTERACTION).any()
        else "SDs are those of the earlier visit."
    )
    if main.any():
        yield replace(_change_table(results, series, table[main], "change", "Mean change"), caption=caption)
    if not main.all():
        others = _change_table(results, series, table[~main], "change_others", "Change in the other measures")
        yield replace(others, folded=True, caption="These are not counted as tests.")


def _change_table(results: Results, series: Series, table: pd.DataFrame, name: str, title: str) -> Table:
    rows = list(table.itertuples())
    several = table.by[table.by != ""].nunique() > 1
    spans = [f"{row.since} to {row.visit}" for row in rows]
    if len({*spans}) == 1:
        title, spans = f"{title}, from {spans[0]}", [""] * len(rows)
    shown = {
        "Measure": table.measure.map(series.labels).mask(table.measure.duplicated(), "").tolist(),
        "From": spans,
        "Who": [
            f"{label(results, row.by)}: " * (several and bool(row.by)) + (row.level or "everyone")
            for row in rows
        ],
        "n": [f"{row.people:,}" for row in rows],
        "Means": [f"{number(row.before)} to {number(row.after)}" * (row.kind == CHANGE) for row in rows],
        "Change in SDs": _ends(table, "d"),
        "Inside the model": _ends(table, "latent_d"),
        "Corrected p": ["" if pd.isna(row.p_holm) else p_value(row.p_holm) for row in rows],
    }
    return Table(f"{series.key}_{name}", title, pd.DataFrame(shown), table)


def retest_verdicts(results: Results) -> Iterator[str]:
    for series in results.series:
        table = series.retest.reliability
        table = table[table.measure.isin(series.outcomes)]
        within = table.get("icc_within_groups", [None] * len(table))
        iccs = [
            f"{icc} for {lower_first(series.labels[name])}"
            + ("" if pd.isna(apart) else f" ({number(apart)} within groups)")
            for name, icc, apart in zip(table.measure, _ends(table, "icc"), within, strict=True)
        ]
        if iccs:
            yield f"{series.title}: test–retest reliability (ICC) was {joined(iccs)}."
            yield f"{series.title}: {lower_first(_changed(series, results.dataset.visits))}"


def _changed(series: Series, visits: Sequence[str]) -> str:
    table = series.retest.changes
    table = table.reindex(columns=table.columns.union(["latent_d_low", "latent_d_high"]))

    def words(row: Any) -> str:
        name, size = series.labels[row.measure], f"{interval(row.d, row.d_low, row.d_high)}{GLUE}SDs"
        since, until = (in_words(one) if one in visits else f"“{one}”" for one in (row.since, row.visit))
        when = f" from {since} to {until}"
        doubt = ", though its model failed its predictive checks" * (row.measure in series.doubted)
        if np.sign(row.d) * row.latent_d_low <= 0 or np.sign(row.d) * row.latent_d_high <= 0:
            doubt += f", {'and' if doubt else 'though'} the joint model does not bear it out"
        if row.kind == INTERACTION:
            return f"{name} changed differently between groups{when} ({row.level}: {size}){doubt}."
        return f"{name} {'rose' if row.d > 0 else 'fell'}{when} ({size}){doubt}."

    return " ".join(map(words, table[table.p_holm < LEVEL].itertuples())) or "No mean change was clear."


def retest_text(results: Results) -> Iterator[str]:
    if not results.series:
        return
    changes = pd.concat(one.retest.changes for one in results.series)
    yield (
        "Test–retest reliability was the intraclass correlation for the absolute agreement of single "
        "measurements in a two-way model, ICC(A,1), among everyone measured at least twice, with a 95% "
        "interval from the F distribution."
    )
    if any(one.task and one.task.choice for one in results.series):
        yield "Models were fitted to each visit apart, so that no estimate drew on another visit's data."
    if results.series[0].retest.groups.size:
        yield "For the ICC within groups, each group's and condition's mean at each visit was taken out."
    if _has_latent(results):
        grouped = ", which differed by group" * bool(results.series[0].retest.groups.size)
        yield (
            "Latent correlations came from a further hierarchical fit of all visits together. On the "
            "unbounded scale, each parameter had one SD at all visits, one correlation between any two of "
            f"them with a uniform prior, and a mean for each visit{grouped}."
        )
    yield (
        "Mean changes were tested by paired t-tests"
        + ", and their differences between groups by Welch's test" * bool((changes.kind == INTERACTION).any())
        + f", with Holm's correction among {counted(changes.p_holm.count(), 'test')}."
    )
    if any(one.task and one.task.choice for one in results.series):
        yield "For model-based measures, each mean's posterior variance was added to its sampling variance."
