"""The precision stopping rule: recruit until every main interval is narrow or the sample is full."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from pydantic import Field

from analysis.symptoms.design import Regression
from analysis.symptoms.regression import regress
from app.steps import Schema

FEWEST_TO_PROJECT = 40  # In smaller samples, widths fall much faster than √n.


class StoppingRule(Schema):
    every: int = Field(50, ge=10)
    width: float = Field(0.15, gt=0)
    maximum: int = Field(400, ge=10)


@dataclass(frozen=True)
class Stopping:
    rule: StoppingRule
    looks: pd.DataFrame  # n, scheduled, widest, median, narrowest; the last row is the whole sample

    @property
    def precise_at(self) -> int | None:
        """The first scheduled look at which every interval was narrow enough."""
        met = self.looks[self.looks.scheduled & (self.looks.widest < self.rule.width)]
        return int(met.n.iloc[0]) if len(met) else None

    @property
    def n(self) -> int:
        return int(self.looks.n.iloc[-1])

    @property
    def widest(self) -> float:
        return float(self.looks.widest.iloc[-1])

    @property
    def projected_n(self) -> int | None:
        """The look at which the widest interval should be narrow enough, as widths fall with √n."""
        if self.n < FEWEST_TO_PROJECT or self.widest < self.rule.width:
            return None
        needed = self.n * (self.widest / self.rule.width) ** 2
        return math.ceil(needed / self.rule.every) * self.rule.every

    def verdict(self) -> str:
        """True of any study, since the data do not say whether it is still recruiting."""
        rule = self.rule
        if self.precise_at:
            first = f"with the first {self.precise_at:,} people"
            return f"It is met: {first}, every interval was narrower than {rule.width:g}."
        precision = f"With {self.n:,} people, the widest interval is {self.widest:.2f} across"
        if self.projected_n:
            precision += f", and the target of {rule.width:g} would take about {self.projected_n:,} people"
        elif self.widest < rule.width:
            precision += f", which is within the target of {rule.width:g}"
        if self.n >= rule.maximum:
            return f"Its maximum of {rule.maximum:,} is reached. {precision}."
        next_look = min(rule.maximum, (self.n // rule.every + 1) * rule.every)
        return f"{precision}. If the study is still recruiting by this rule, look again at {next_look:,}."


def apply_rule(
    people: pd.DataFrame, regressions: Sequence[Regression], rule: StoppingRule
) -> Stopping | None:
    """Replay the rule over `people`, in the order they took part. None if no regression can be run yet."""
    effects_in_all = 0
    looks = []
    for n in sorted(
        {*range(rule.every, min(len(people), rule.maximum) + 1, rule.every), len(people)}, reverse=True
    ):
        table, _ = regress(people.iloc[:n], regressions)
        widths = (table.high - table.low)[table.is_effect]
        effects_in_all = effects_in_all or len(widths)
        if len(widths) == effects_in_all > 0:  # a look that lacks an effect can't vouch for it
            looks.append((n, n % rule.every == 0, widths.max(), widths.median(), widths.min()))
    if not looks:
        return None
    return Stopping(
        rule, pd.DataFrame(looks[::-1], columns=["n", "scheduled", "widest", "median", "narrowest"])
    )
