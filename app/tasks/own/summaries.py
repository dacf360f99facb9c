"""Summaries that a researcher declares in TOML: a mean, median or rate, or a contrast of two."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from app.settings.files import read_toml
from app.settings.mistakes import AT_THE_TOP, matching, validated
from app.steps import Json, Schema
from app.tabular import column_key
from app.tasks.own import names
from app.tasks.own.manifest import MODELS_FOLDER
from app.tasks.own.selection import Condition, Selection

SummaryName = Annotated[str, matching(names.PATTERN, names.ADVICE)]
Rows = Annotated[Selection, PlainValidator(Selection.of)]
ColumnName = Annotated[str, AfterValidator(column_key)]
MOST_SUMMARIES = 50
LONGEST_TITLE, LONGEST_LABEL = 100, 60


class Summary(Schema):
    mean: ColumnName | None = None
    median: ColumnName | None = None
    rate: Rows | None = None
    where: Rows = Selection()
    contrast: tuple[Rows, ...] = ()
    label: str = Field("", max_length=LONGEST_LABEL)
    exclude_below: float | None = None
    exclude_above: float | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if [self.mean, self.median, self.rate].count(None) != 2:
            raise ValueError('Give one of mean = "column", median = "column" and rate = { column = 1 }')
        if len(self.contrast) not in (0, 2):
            raise ValueError('A contrast is one set of rows minus another: [{ cue = "a" }, { cue = "b" }]')
        return self

    @property
    def averaged(self) -> str | None:
        return self.mean or self.median

    @property
    def conditions(self) -> list[Condition]:
        selections = [self.rate or Selection(), self.where, *self.contrast]
        return [condition for selection in selections for condition in selection.conditions]

    @property
    def columns(self) -> list[str]:
        return [*filter(None, [self.averaged]), *(condition.column for condition in self.conditions)]

    @property
    def meaning(self) -> str:
        text = f"The {'mean' if self.mean else 'median'} of {self.averaged}"
        if self.rate is not None:
            text = f"The share of trials on which {self.rate}"
        if self.where.conditions:
            text += f", among those where {self.where}"
        return text + (": where {}, minus where {}".format(*self.contrast) if self.contrast else "")

    @property
    def limits(self) -> dict[str, float]:
        """Below and above which a person is left out."""
        both = {"below": self.exclude_below, "above": self.exclude_above}
        return {word: limit for word, limit in both.items() if limit is not None}


class Summaries(Schema):
    title: str = Field("", max_length=LONGEST_TITLE)
    rows: Rows
    summaries: dict[SummaryName, Summary] = Field(min_length=1, max_length=MOST_SUMMARIES)


def summaries_file(task: str) -> str:
    """Its path in a study's folder, and in an export."""
    return f"{MODELS_FOLDER}/{task}.toml"


def read_summaries(path: Path) -> Summaries:
    return summaries_in(read_toml(path), path.name)


def summaries_in(values: Json, file: str) -> Summaries:
    homes = dict.fromkeys(("title", "rows"), AT_THE_TOP)
    homes["rows"] += ', and says which rows are trials: rows = { phase = "choice" }'
    homes["summaries"] = "in a heading for each one, such as [summaries.accuracy]"
    return validated(Summaries, values, file, homes)
