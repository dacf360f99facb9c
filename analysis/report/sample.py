"""Who took part: the flow of participants, and a description of those kept."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial

import pandas as pd

from analysis.fitting.visit_names import in_words, origin
from analysis.pipeline.run import Results
from analysis.pipeline.scales import FEWEST_PEOPLE
from analysis.report import drawings
from analysis.report.caveats import consistency
from analysis.report.document import Block, Picture, Table, Text
from analysis.report.words import label, number
from analysis.sentences import joined, lower_first, upper_first
from analysis.symptoms import published
from app.steps import FLAGS


def flow(results: Results) -> pd.DataFrame:
    dataset = results.dataset

    def leaving(stage: str, reasons: Mapping[str, str]) -> list[tuple[str, str, int]]:
        return [(stage, f"Left out: {reason}", -n) for reason, n in Counter(reasons.values()).most_common()]

    kept = len(results.people)
    rows = [
        ("Study", "In the data", len(dataset.people)),
        *leaving("Study", dataset.skipped),
        ("Study", "Kept", kept),
    ]
    for visit, missed in dataset.missed.items():
        own = {person: reason for person, reason in missed.items() if person not in dataset.skipped}
        stage = upper_first(in_words(visit))
        rows += [*leaving(stage, own), (stage, "Kept", kept - len(own))]
    tasks = {task.title: (task.visit, task.trials.excluded) for task in dataset.tasks} | dataset.emptied
    for title, (visit, excluded) in tasks.items():
        present = set(results.people.index) - set(dataset.missed.get(visit, ()))
        own = {person: reason for person, reason in excluded.items() if person in present}
        rows += [*leaving(title, own), (title, "Analysed", len(present) - len(own))]
    return pd.DataFrame(rows, columns=["stage", "step", "people"])


def describe(columns: pd.DataFrame) -> pd.DataFrame:
    table = columns.agg(["count", "mean", "std", "median", "min", "max"]).T
    return table.rename(columns={"count": "n", "std": "sd"}).rename_axis("measure").reset_index()


def span(low: float, high: float) -> str:
    digits = 0 if low % 1 == high % 1 == 0 else 1
    return f"{number(low, digits)} to {number(high, digits)}"


def rainclouds(name: str, title: str, columns: Mapping[str, pd.Series], data: pd.DataFrame) -> Picture:
    thinned = f" ({drawings.MOST_POINTS} are shown, evenly through the ranks)" * (
        len(data) > drawings.MOST_POINTS
    )
    caption = f"Each dot is a person{thinned}. The bar spans the middle half, and the circle is the median."
    return Picture(name, title, caption, partial(drawings.rainclouds, columns), data.reset_index())


def consistency_blocks(results: Results) -> Iterator[Block]:
    table = pd.DataFrame(
        [
            (name, items.shape[1], consistency(results, items))
            for name, items in results.dataset.codebook.items.items()
        ],
        columns=["scale", "items", "alpha"],
    ).dropna()
    if len(table):
        shown = {
            "Scale": [label(results, name) for name in table.scale],
            "Items": table["items"].tolist(),
            "α": list(map(number, table.alpha)),
        }
        caption = "Cronbach's alpha, among those who answered every item of the scale."
        yield Table("consistency", "Internal consistency", pd.DataFrame(shown), table, caption)


def answer_blocks(results: Results) -> Iterator[Block]:
    """The study's own questions that count toward no score."""
    dataset, rows = results.dataset, []
    for name, values in results.people.dropna(axis=1, how="all").items():
        if origin(str(name), dataset.visits)[0] in dataset.codebook.answers:
            if pd.api.types.is_numeric_dtype(values):
                text = f"mean {number(values.mean())}, SD {number(values.std())}, "
                text += span(values.min(), values.max())
            else:
                text = "; ".join(f"{answer} ({n:,})" for answer, n in values.value_counts().items() if n)
            rows.append((label(results, str(name)), f"{values.count():,}", text))
    if rows:
        shown = pd.DataFrame(rows, columns=["Question", "n", "Answers"])
        caption = "To relate one to behaviour, name its column under symptoms or groups in an analysis file."
        yield Table("answers", "Other answers", shown, caption=caption, folded=len(rows) > 12)


def correlations(results: Results, scores: pd.DataFrame) -> Table:
    table = scores.corr(min_periods=FEWEST_PEOPLE)
    shown = {"Score": [f"{place}. {label(results, name)}" for place, name in enumerate(scores, 1)]}
    for place, name in enumerate(scores.columns[:-1], 1):
        shown[str(place)] = [""] * place + list(map(number, table[name].iloc[place:]))
    caption = "Pearson's r, among those who have both scores."
    data = table.rename_axis("score").reset_index()
    return Table(
        "correlations", "How the scores go together", pd.DataFrame(shown), data, caption, bool(results.fitted)
    )


def sample_blocks(results: Results) -> Iterator[Block]:
    dataset, people = results.dataset, results.people
    steps = flow(results)
    shown = {
        "Stage": steps.stage.mask(steps.stage.duplicated(), ""),
        "Who": steps.step,
        "People": [number(n, 0) for n in steps.people],
    }
    yield Table("participant_flow", "Participant flow", pd.DataFrame(shown), steps)
    for note in dataset.notes:
        yield Text(note)
    flags = dataset.flags.reindex(people.index).explode().value_counts()
    if len(flags):
        raised = joined(
            f"{lower_first(FLAGS.get(str(flag), str(flag)))} ({n:,})" for flag, n in flags.items()
        )
        yield Text(
            f"Some of the people kept have quality flags: {raised}. To leave them out, set exclude_flags in "
            "an analysis file."
        )
    if "sex" in people and people.sex.notna().any():
        sexes = people.sex.astype(object).fillna("not given").value_counts()
        yield Text(f"Sex: {joined(f'{n:,} {sex}' for sex, n in sexes.items())}.")
    yield from answer_blocks(results)

    symptoms, names = dataset.score_columns(people), {c: origin(c, dataset.visits)[0] for c in people}
    ages, ratings = ([c for c in people if names[c] in wanted] for wanted in (["age"], published.MEANS))
    named = dict.fromkeys([*ages, *symptoms, *ratings])
    numbers = people.filter(named).select_dtypes("number").dropna(axis=1, how="all")
    if numbers.empty:
        return
    table = describe(numbers).assign(published_mean=lambda rows: rows.measure.map(names).map(published.MEANS))
    shown = {
        "Measure": [upper_first(label(results, name)) for name in table.measure],
        "n": [number(n, 0) for n in table.n],
        "Mean": table["mean"].map(number),
        "SD": table.sd.map(number),
        "Range": [span(row.min, row.max) for row in table.itertuples()],
        "Wise & Dolan's mean": [number(mean, 1) for mean in table.published_mean],
    }
    yield Table("sample", "The people kept", pd.DataFrame(shown), table)
    yield from consistency_blocks(results)
    if not (scores := numbers.filter(symptoms)).empty:
        yield rainclouds(
            "symptoms", "Symptom scores", {label(results, name): scores[name] for name in scores}, scores
        )
    if scores.shape[1] > 1:
        yield correlations(results, scores)
