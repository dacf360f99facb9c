"""The sections after the planned tests: a study's own formulas, follow-ups, and the stopping rule."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from analysis.pipeline.run import Results
from analysis.pipeline.standing import CLEAR
from analysis.report import drawings
from analysis.report.document import Block, Picture, Table, Text
from analysis.report.effects import effects_table, labelled
from analysis.symptoms.formulas import OWN
from analysis.symptoms.published import FOLLOW_UP
from analysis.symptoms.regression import LEVEL


def own_blocks(results: Results) -> Iterator[Block]:
    rows = labelled(results, results.effects(OWN))
    if len(rows):
        yield Text(
            "The correction counts all the tests of these formulas together, apart from the planned ones."
        )
        formulas = pd.DataFrame(results.settings.regressions.items(), columns=["Model", "Formula"])
        yield Table("own_formulas", "Formulas", formulas)
        yield effects_table("own_regressions", "Effects", rows)


def follow_up_blocks(results: Results) -> Iterator[Block]:
    rows = labelled(results, results.effects(FOLLOW_UP))
    if rows.empty:
        return
    yield Text(
        "Follow-ups split the scales into subscales, compare the most and least anxious, adjust for "
        "motivation, and ask whether effects differ by sex, as far as the data allow. They make "
        f"{len(rows):,} tests, so chance gives about {LEVEL * len(rows):.0f} intervals that exclude zero; "
        f"{(rows.p < LEVEL).sum()} do. Many restate a main effect, so they are not independent evidence for "
        "it. A category's effect is a difference in SDs."
    )
    if len(clear := rows[rows.standing == CLEAR]):
        yield effects_table(
            "follow_ups_clear", "Follow-ups that are clear after correction", clear, folded=len(clear) > 12
        )
    yield effects_table("follow_ups", "All follow-ups", rows, folded=True)


def stopping_blocks(results: Results) -> Iterator[Block]:
    if stopping := results.stopping:
        rule = stopping.rule
        yield Text(
            "A study may recruit until its estimates are precise. The rule here is to look every "
            f"{rule.every:,} people, and to stop when the HPDI of every main effect is narrower than "
            f"{rule.width:g}, or at {rule.maximum:,}. {stopping.verdict()}"
        )
        if len(stopping.looks) > 1 or stopping.projected_n:
            caption = (
                "The band spans the main effects. Earlier looks take people in the order of the data, with "
                "today's estimates."
            )
            yield Picture(
                "stopping", "Precision so far", caption, partial(drawings.precision, stopping), stopping.looks
            )
