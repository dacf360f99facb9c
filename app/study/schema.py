"""The keys of study.toml. Each step's own keys are declared by its kind."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, HttpUrl, StringConstraints

from app.settings.mistakes import matching
from app.steps import Schema

Name = Annotated[
    str,
    matching(
        r"[a-z][a-z0-9_-]{0,59}", "Use up to 60 lower-case letters, digits, _ and -, starting with a letter"
    ),
]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Code = Annotated[
    str,
    StringConstraints(strip_whitespace=True),
    matching(r"[A-Za-z0-9_-]{0,64}", "Give only the code: up to 64 letters, digits, _ and -"),
]
RecruiterName = Literal["prolific", "sona", "connect", "mturk", "plain"]

CURRENCY_SYMBOLS = {"GBP": "£", "USD": "$", "EUR": "€"}


def _as_lowercase_list(value: Any) -> Any:
    names = value if isinstance(value, list | tuple) else [value]
    return [name.lower() if isinstance(name, str) else name for name in names]


class Codes(Schema):
    completed: Code = ""
    no_consent: Code = ""
    wrong_device: Code = ""
    screened_out: Code = ""


class Returns(Schema):
    sona: HttpUrl | None = None
    connect: HttpUrl | None = None


class Pay(Schema):
    currency: Literal["GBP", "USD", "EUR"] = "GBP"
    reward: float = Field(0, ge=0)
    bonus_cap: float = Field(5, ge=0)

    @property
    def symbol(self) -> str:
        return CURRENCY_SYMBOLS[self.currency]

    def capped(self, bonus: float) -> float:
        return round(min(max(bonus, 0), self.bonus_cap), 2)


class Device(Schema):
    min_width: int = Field(900, ge=0)
    min_height: int = Field(500, ge=0)


class Details(Schema):
    """Everything in study.toml but the steps and conditions."""

    title: Text
    contact: Text
    recruiter: Annotated[tuple[RecruiterName, ...], BeforeValidator(_as_lowercase_list), Field(min_length=1)]
    consent_statements: tuple[Text, ...] = Field(min_length=1)
    quota: int | None = Field(None, ge=1)
    abandon_after_minutes: float = Field(30, gt=0)
    counterbalance: tuple[Name, ...] = Field((), max_length=5)
    demo: bool = False
    id: Code = ""
    codes: Codes = Codes()
    returns: Returns = Returns()
    pay: Pay = Pay()
    device: Device = Device()


class StepEntry(Schema):
    """A [[steps]] table. Its other keys are the step's settings."""

    model_config = ConfigDict(extra="allow")

    kind: str
    name: Name | None = None
    block: Name | None = None
    only: tuple[Name, ...] | None = None


class StudyFile(Details):
    steps: tuple[StepEntry, ...] = Field(min_length=1, max_length=100)
    conditions: dict[Name, dict[Name, dict[str, Any]]] = Field({}, max_length=24)
