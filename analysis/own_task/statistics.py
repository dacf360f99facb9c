"""What a fit of any task should reproduce, worked out from the kinds of its columns."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.family import Curve, Statistic
from analysis.own_task.arrays import codes_of, group_numbers
from analysis.own_task.columns import Category, Column, Number, YesNo
from analysis.own_task.declarations import Task
from analysis.own_task.trial import predicted_key
from analysis.sentences import upper_first

SHARE_TOLERANCE, SD_TOLERANCE = 0.04, 0.15
MOST_PANELS, MOST_POINTS, FEW_VALUES = 8, 8, 5
PERCENTILES = [10, 30, 50, 70, 90]


class View(NamedTuple):
    """A column as a number on each trial."""

    name: str
    axis: str
    values: np.ndarray
    latent: str  # the model's prediction of it
    tolerance: float


class Play:
    """Everyone's trials, real or simulated."""

    def __init__(self, task: Task, rows: pd.DataFrame) -> None:
        self.task, self.codes, self.person = task, codes_of(task, rows), group_numbers(rows, [])
        few = (name for name, kind in task.given.items() if 0 < _options(kind) <= MOST_PANELS)
        self.condition = next(few, None)
        alike = list(dict.fromkeys([*task.default.per, *filter(None, [self.condition])]))
        self.apart, self.kind = bool(alike), group_numbers(rows, alike)
        # A course runs as far as half of the people get, in a few equal stretches.
        length = int(np.median(np.bincount(self.kind)))
        width, seen = math.ceil(length / MOST_POINTS), pd.Series(self.kind).groupby(self.kind).cumcount()
        first = (seen // width * width).where(seen < length)
        self.when = ((first + 1 + np.minimum(first + width, length)) / 2).to_numpy()
        self.time = "Trials of this kind so far" if alike else "Trial"

    def views(self, name: str) -> list[View]:
        kind, codes = self.task.columns[name], self.codes[name]
        if isinstance(kind, Number):
            spread = float(np.nan_to_num(pd.Series(codes).std()))
            return [View(name, f"Mean {name}", codes, predicted_key(name), SD_TOLERANCE * spread)]
        if not isinstance(kind, Category):
            return [View(name, f"Share of {name}", codes, predicted_key(name), SHARE_TOLERANCE)]
        return [
            View(
                f"{name} {kind.label(place)}",
                "Share of trials",
                np.where(np.isnan(codes), np.nan, codes == place),
                predicted_key(name, kind.label(place)),
                SHARE_TOLERANCE,
            )
            for place in range(len(kind.options))[1 if len(kind.options) == 2 else 0 : MOST_PANELS]
        ]

    def panels(self, name: str) -> Iterator[tuple[str, View, np.ndarray]]:
        """A response in each condition, or each option of a wider choice: its title, view and trials."""
        first, *others = views = self.views(name)
        if others or self.condition is None:
            yield from ((view.name, view, np.ones(len(self.person), bool)) for view in views)
            return
        kind, codes = self.task.given[self.condition], self.codes[self.condition]
        for code in np.unique(codes):
            yield f"{first.name}: {self._condition_label(kind, code)}", first, codes == code

    def _condition_label(self, kind: Column, code: float) -> str:
        """A number means nothing without its column."""
        label = kind.label(code)
        return label if label[:1].isalpha() else f"{self.condition} {label}"

    def course(self, values: np.ndarray, chosen: np.ndarray | slice = slice(None)) -> pd.Series:
        return pd.Series(values[chosen]).groupby(self.when[chosen]).mean()

    def repeats(self, name: str, among: np.ndarray) -> tuple[pd.Series, str]:
        """How alike each response is to the last one `among` the same trials, and the name of that."""
        codes = pd.Series(self.codes[name])
        step = (codes - codes.groupby(among).shift()).abs()
        if isinstance(self.task.columns[name], Number):
            return step, f"Mean change in {name}"
        return (step == 0).where(step.notna()).astype(float), "Share repeated"


def statistics(task: Task, rows: pd.DataFrame) -> list[Statistic]:
    play, found = Play(task, rows), []
    for name in task.responses:
        for title, view, chosen in play.panels(name):
            course = play.course(view.values, chosen)
            found.append(_statistic(title, play.time, view.axis, course, view.tolerance))
        view = play.views(name)[0]
        found += _habits(play, name, view.tolerance)
        means = pd.Series(view.values).groupby(play.person).mean()
        ranks = means.quantile(np.divide(PERCENTILES, 100)).set_axis(PERCENTILES)
        found.append(_statistic(f"{view.name} by person", "Percentile", view.axis, ranks, view.tolerance))
    for name in list(task.feedback)[-1:]:
        view = play.views(name)[0]
        found.append(
            _statistic(
                f"{view.name} received", play.time, view.axis, play.course(view.values), view.tolerance
            )
        )
    return [one for one in found if one.values.notna().any()]


def _habits(play: Play, name: str, tolerance: float) -> Iterator[Statistic]:
    repeats, axis = play.repeats(name, play.kind)
    means = {"of this kind" if play.apart else "before": repeats.mean()}
    if play.apart:
        means["of any kind"] = play.repeats(name, play.person)[0].mean()
    yield _statistic(f"repeating {name}", "Compared with the last trial", axis, pd.Series(means), tolerance)
    for feedback, kind in list(play.task.feedback.items())[-1:]:
        last = pd.Series(play.codes[feedback]).groupby(play.kind).shift()
        if isinstance(kind, Number) and last.nunique() > FEW_VALUES:
            higher = (last > last.median()).where(last.notna())
            after = repeats.groupby(higher).mean().rename({False: "lower half", True: "higher half"})
        else:
            after = repeats.groupby(last).mean().rename(kind.label).rename(_with_minus_sign)
        yield _statistic(f"{name} after feedback", f"The last {feedback}", axis, after, tolerance)


def curves(task: Task, rows: pd.DataFrame, latents: pd.DataFrame) -> list[Curve]:
    """Each response against its prediction from the person's own earlier trials."""
    play, found = Play(task, rows), []
    for title, view, chosen in (panel for name in task.responses for panel in play.panels(name)):
        given = chosen & np.isfinite(view.values)
        observed, predicted = (
            play.course(one, given) for one in (view.values, latents[view.latent].to_numpy())
        )
        found.append(Curve(upper_first(title), play.time, view.axis, observed.index, observed, predicted))
    return found


def _statistic(title: str, x_label: str, y_label: str, values: pd.Series, tolerance: float) -> Statistic:
    return Statistic(
        title.replace(":", "").replace(" ", "_"), upper_first(title), x_label, y_label, values, tolerance
    )


def _with_minus_sign(label: str) -> str:
    return re.sub("^-", "−", label)


def _options(kind: Column) -> int:
    return len(kind.options) if isinstance(kind, Category) else 2 * isinstance(kind, YesNo)
