"""The matched forms of a short design, which a search in `analysis.design` wrote beside its task."""

import csv
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self, TypeVar

from pydantic import Field, model_validator

from app.tasks.choices.points import PointsSettings

SHORT = "short"
FORMS = 4
FORMS_FILE = "short_forms.csv"

Item = TypeVar("Item")


def read_forms(path: Path, item: Callable[..., Item]) -> tuple[tuple[Item, ...], ...]:
    """Each form's items. A row holds a form's number, and then the cells that make an `item`."""
    _header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    return tuple(
        tuple(item(*cells) for number, *cells in rows if int(number) == form) for form in range(1, FORMS + 1)
    )


class DesignSettings(PointsSettings):
    """Of a task that has a short design among others."""

    design: str

    form: int | None = Field(None, ge=1, le=FORMS, title="Form of the short design")
    """One of four matched forms, so that each visit can have its own. Left out: 1."""

    @model_validator(mode="after")
    def _only_short_has_forms(self) -> Self:
        if self.form not in (None, 1) and self.design != SHORT:
            raise ValueError(f"`form` is only for the {SHORT} design, since {self.design} has only one form")
        return self

    def among(self, designs: Mapping[str, Item], short_forms: Sequence[Item]) -> Item:
        """The design that these settings name."""
        return short_forms[(self.form or 1) - 1] if self.design == SHORT else designs[self.design]
