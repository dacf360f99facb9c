"""The sleeping-predator task: fetch tokens one by one, each at the same risk of losing them all."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Literal

from pydantic import Field

from app.steps import Briefing, Column, Json, Question
from app.tasks.choices.draws import dealt
from app.tasks.choices.ladder import RISK, Ladder, LadderStep
from app.tasks.choices.points import (
    BRIEFING_MINUTES,
    HIDDEN,
    POINTS,
    RESPONSE_TIME,
    TOTAL,
    TRIAL,
    BonusRate,
    PointsSettings,
    Response,
    in_column_order,
)

RISKS = (0.10, 0.15)
MAX_TOKENS = 6
SECONDS_A_TRIAL = 8

TABLE = "task-predator"
COLUMNS = (
    TRIAL,
    RISK,
    Column("tokens", "Tokens already collected on this trial, and so at stake"),
    Column("go", "The decision", coding="0 leave, 1 fetch another token"),
    Column("caught", "The predator woke", coding="0 no, 1 yes"),
    RESPONSE_TIME,
    POINTS,
    TOTAL,
    HIDDEN,
)

RULES = """\
## Don't wake the cat

You are a mouse, and you will visit {trials} cats. Beside each sleeping cat, up to {tokens} pieces of cheese \
appear, one at a time. A piece is worth 1 point.

- **Fetch** the piece to add it to your pile. If the cat wakes, you lose the pile from this visit.
- **Leave** to add the pile to your total and visit the next cat.

Points from earlier visits are never lost.

Press **Space** to fetch and **Enter** to leave, or use the buttons.
"""
ABOUT_CATS = """\
## Deep and light sleepers

A **deep sleeper** wakes on {deep:.0%} of fetches and a **light sleeper** on {light:.0%}. The screen always \
says which you are visiting.

The chance is **the same on every fetch**, however many pieces you have and however fast you are.

{bonus_terms}
"""
QUESTIONS = (
    Question(
        "The cat wakes. What do you lose?",
        ("All my points so far", "Only the pile from this visit", "Nothing"),
        answer=1,
        hint="You lose the pile from this visit. Points from earlier visits are safe.",
    ),
    Question(
        "You have fetched four pieces from one cat. What is its chance of waking on the fifth?",
        ("Higher than on the first", "Lower than on the first", "The same as on the first"),
        answer=2,
        hint="A cat's chance of waking is the same on every fetch.",
    ),
)


@cache
def predator_ladder(risk: float) -> Ladder:
    """With s tokens the pot is s, and the risk never changes."""
    return Ladder(tuple(range(MAX_TOKENS + 1)), (risk,) * MAX_TOKENS)


class PredatorSettings(PointsSettings):
    bonus_per_100_points: BonusRate = 0.50
    """Money paid for every 100 points, as the instructions will say. A token is one point."""

    trials: int = Field(60, ge=1, le=1000)
    """Visits to a predator: half at a risk of 0.10, half at 0.15."""


class PredatorRecord(Response):
    action: Literal["go", "stop"]


class Predator(LadderStep[PredatorSettings, PredatorRecord]):
    kind = "predator"
    Settings = PredatorSettings
    Record = PredatorRecord
    script = "predator/task.js"

    @property
    def trial_count(self) -> int:
        return self.settings.trials

    def title(self) -> str:
        return "The sleeping cat"

    def minutes(self) -> float:
        return BRIEFING_MINUTES + self.trial_count * SECONDS_A_TRIAL / 60

    def briefing(self) -> Briefing:
        rules = RULES.format(trials=self.trial_count, tokens=MAX_TOKENS)
        cats = ABOUT_CATS.format(deep=min(RISKS), light=max(RISKS), bonus_terms=self.bonus_terms())
        return Briefing(pages=(rules, cats), questions=QUESTIONS)

    def setup(self) -> Json:
        return {"trials": self.trial_count, "max_tokens": MAX_TOKENS, "risks": list(RISKS)}

    def ladder(self, trial: int) -> Ladder:
        return predator_ladder(dealt(self.seed, "predator/risk", RISKS * 2, trial - 1))

    def scene(self, trial: int) -> Json:
        return {"risk": self.ladder(trial).risks[0]}

    def apply(self, state: Json, record: PredatorRecord) -> tuple[Json, Json]:
        return self.decide(state, record.action == "go", record)

    def tables(self) -> dict[str, Sequence[Column]]:
        return {TABLE: COLUMNS}

    def rows(self, entries: Sequence[Json]) -> Iterator[tuple[str, Sequence[Any]]]:
        for entry in entries:
            yield (
                TABLE,
                in_column_order(COLUMNS, entry | {"tokens": entry["rung"], "caught": entry["failed"]}),
            )


STEPS = (Predator,)
