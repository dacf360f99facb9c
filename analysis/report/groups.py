"""Groups of people: their questionnaire scores, and their parameters inside each task's model."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from analysis.fitting.plots import groups_figure
from analysis.pipeline.effects import GROUPS
from analysis.pipeline.run import Results
from analysis.report import drawings
from analysis.report.document import Block, Heading, Picture, Table
from analysis.report.effects import effects_table, labelled
from analysis.report.words import interval, label, number
from analysis.sentences import joined, lower_first


def group_blocks(results: Results) -> Iterator[Block]:
    yield from score_blocks(results)
    yield from parameter_blocks(results)


def score_blocks(results: Results) -> Iterator[Block]:
    scores = results.people[results.dataset.score_columns(results.people)]
    effects = results.effects(GROUPS)
    for place, (column, groups) in enumerate(results.dataset.group_table().items(), 1):
        if scores.empty or groups.isna().all():
            continue
        key, name = f"scores_groups_{place}", label(results, str(column))
        yield Heading(f"Questionnaires, by {lower_first(name)}")
        columns = {label(results, score): scores[score] for score in scores}
        caption = "Each dot is a person. The bar is the mean, with two standard errors either way."
        draw, data = partial(drawings.by_group, columns, groups), scores.join(groups).reset_index()
        yield Picture(key, "Scores in each group", caption, draw, data)
        table = scores.groupby(groups, observed=True).agg(["count", "mean", "std"]).stack(0)
        table = (
            table.rename_axis(["level", "score"]).reset_index().rename(columns={"count": "n", "std": "sd"})
        )
        shown = pd.DataFrame({"Score": list(columns)})
        for level, rows in table.groupby("level", observed=True):
            cells = {
                row.score: f"{number(row.mean)} ({number(row.sd)}), n = {row.n:,}"
                for row in rows.itertuples()
            }
            shown[f"{name}: {level}"] = [cells[score] for score in scores]
        yield Table(f"{key}_means", "Mean (SD) in each group", shown, table)
        if len(rows := labelled(results, effects[effects.model == column])):
            title = "Differences between groups, in SDs"
            yield effects_table(f"{key}_differences", title, rows, with_model=False)


def parameter_blocks(results: Results) -> Iterator[Block]:
    for task, found in results.groups.items():
        for place, groups in enumerate(found, 1):
            key, name = f"{task.key}_groups_{place}", label(results, groups.column)
            yield Heading(f"{task.title}, by {lower_first(name)}")
            sizes = joined(f"{level} ({size:,})" for level, size in groups.people.items() if size)
            caption = f"Medians with 95% intervals, with the covariates held equal. People: {sizes}."
            draw = partial(groups_figure, "", groups.levels.assign(covariate=name), task.measures)
            yield Picture(f"{key}_medians", "Each group's median", caption, draw, groups.levels)
            effects = groups.effects[groups.effects.parameter.isin(task.measures)]
            rows = list(effects.itertuples())
            shown = {
                "Measure": [task.measures[row.parameter].label for row in rows],
                "Groups": [label(results, row.covariate) for row in rows],
                "Difference in SDs [95% interval]": [interval(row.mean, row.low, row.high) for row in rows],
            }
            caption = "These intervals are not corrected for their number, and give no findings."
            yield Table(
                f"{key}_differences",
                "Differences between groups",
                pd.DataFrame(shown),
                effects,
                caption,
                folded=len(rows) > 16,
            )
