"""The keys of a step of the kind `own` in study.toml."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from app.steps import Schema
from app.tasks.own.manifest import TaskName

Sentence = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]


class OwnSettings(Schema):
    task: TaskName = Field(json_schema_extra={"options": "tasks", "help": "One from the Own tasks page."})
    """The name of its folder under tasks/."""
    title: Sentence = ""
    """The heading that participants see."""
    minutes: float = Field(10, gt=0, le=600)
    """How long it takes, instructions included. The consent page and the hourly rate rest on this."""
    keyboard: bool = Field(True, title="Needs a keyboard")
    """Whether it needs a keyboard. Without one, people may take part on phones."""
    activity: Sentence = ""
    """A sentence for the consent page on what the person will do."""
    explanation: Sentence = ""
    """A sentence for the debrief on what the task measures."""
    parameters: dict[str, bool | int | float | Sentence] = Field({}, max_length=50)
    """Values that the task can read from its address. A condition may change them."""
    columns: dict[str, Sentence] = Field({}, max_length=1000)
    """What the task's columns mean, for the codebook."""
    typed_columns: tuple[Sentence, ...] = Field((), max_length=100)
    """Columns to leave out as typed text. Wary finds by itself what is typed into a text field."""
    bonus_column: Sentence = ""
    """The column that holds points."""
    bonus_from: Literal["sum", "last"] = "sum"
    """Whether to add the column up, or to take its last value because it is a running total."""
    bonus_per_point: float = Field(0, ge=0, le=100)
    """Money paid for each point."""
    max_bonus: float = Field(0, ge=0, le=1000, title="Largest bonus")
    """What very good play wins. The consent page says so, and the step pays no more."""

    @model_validator(mode="after")
    def _has_whole_bonus(self) -> Self:
        keys = ("bonus_column", "bonus_per_point", "max_bonus")
        if 0 < len(lacking := [key for key in keys if not getattr(self, key)]) < len(keys):
            raise ValueError(f"A bonus needs {', '.join(keys[:2])} and {keys[2]}. Set {lacking[0]} too")
        return self
