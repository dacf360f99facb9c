"""Groups of people, fitted inside each task's model."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from analysis.fitting.plots import groups_figure
from analysis.pipeline.run import Results
from analysis.report.document import Block, Heading, Picture, Table
from analysis.report.words import interval, joined, label, lower_first


def group_blocks(results: Results) -> Iterator[Block]:
    for task, found in results.groups.items():
        for number, groups in enumerate(found, 1):
            key, name = f"{task.key}_groups_{number}", label(results, groups.column)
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
