"""What the report says only of a lab's own task: its declared summaries, and its model in words."""

from collections.abc import Iterator

import pandas as pd

from analysis.family import Check
from analysis.own_task.family import OwnFamily
from analysis.own_task.reading import SUMMARISED
from analysis.own_task.split_half import SPLITS
from analysis.own_task.summaries import sides
from analysis.pipeline.run import Results
from analysis.pipeline.tasks import Task
from analysis.report.document import Block, Table
from analysis.report.words import interval, label, number
from analysis.sentences import lower_first
from app.tasks.own.names import in_words


def summary_blocks(results: Results, task: Task) -> Iterator[Block]:
    if not (isinstance(task.family, OwnFamily) and (summaries := task.family.definition.summaries)):
        return
    trials, rows = task.trials.frame[task.trials.frame[SUMMARISED]], []
    for name, summary in summaries.items():
        mean = Check.of("", name, results.people[task.column(name)])
        counts = pd.concat(sides(summary, trials)).index.value_counts()
        reliability = results.measures[task.column(name)].reliability
        rows.append((name, mean.people, counts.median(), mean.mean, mean.low, mean.high, reliability))
    table = pd.DataFrame(rows, columns=["summary", "people", "trials", "mean", "low", "high", "split_half"])
    shown = {
        "Summary": [label(results, task.column(name), with_task=False) for name in summaries],
        "People": [f"{people:,}" for people in table.people],
        "Trials each": [number(count, 0) for count in table.trials],
        "Mean [95% interval]": [_interval(row.mean, row.low, row.high) for row in table.itertuples()],
        "Split-half reliability": list(map(number, table.split_half)),
    }
    caption = (
        "Trials are the median person's. Split-half reliability says how well one half of a person's trials "
        "agrees with the other. Where people learn, luck carries over between trials, so expect a retest to "
        "agree less."
    )
    yield Table(f"{task.key}_summaries", "Declared summaries", pd.DataFrame(shown), table, caption)


def empty_summaries(results: Results) -> Iterator[str]:
    for task in results.dataset.tasks:
        for name in task.family.definition.summaries if isinstance(task.family, OwnFamily) else ():
            if results.people[task.column(name)].isna().all():
                yield f"{task.title}, the summary {name}: nobody has the trials for it."


def _interval(mean: float, low: float, high: float) -> str:
    """A summary may be a share or milliseconds."""
    return interval(mean, low, high, 0 if high - low > 20 else 2 if high - low > 0.2 else 3)


def own_task_text(task: Task) -> Iterator[str]:
    """Sentences for the methods."""
    if not isinstance(task.family, OwnFamily):
        return
    definition = task.family.definition
    if declared := definition.task:
        source = f", after {declared.source}" * bool(declared.source)
        parameters = "; ".join(
            f"{lower_first(in_words(one.name))} ({lower_first(one.meaning)})" for one in task.model.parameters
        )
        yield f"The model was the study's own{source}: {lower_first(task.model.description).rstrip('.')}."
        yield f"Its parameters were: {parameters}."
    if not definition.summaries:
        return
    defined = "; ".join(
        f"{lower_first(task.measures[name].label)} ({lower_first(summary.meaning)})"
        for name, summary in definition.summaries.items()
    )
    yield f"Each person's trials were summarised as: {defined}."
    limits = [
        f"{lower_first(task.measures[name].label)} was {word} {limit:g}"
        for name, summary in definition.summaries.items()
        for word, limit in summary.limits.items()
    ]
    if limits:
        yield f"People were left out of this task if {' or '.join(limits)}."
    yield (
        f"The reliability of a summary was the mean correlation over {SPLITS} random splits of each person's "
        "trials into halves, with the Spearman–Brown correction."
    )
    if any(summary.contrast for summary in definition.summaries.values()):
        yield "Each side of a contrast was split apart."
