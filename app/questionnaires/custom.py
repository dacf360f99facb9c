"""A researcher's own questionnaire: one TOML file in the study's questionnaires folder."""

import re
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from app.errors import WaryError, advice
from app.questionnaires.form import LARGEST_NUMBER, Form, Item, ItemType, Section, fingerprint
from app.questionnaires.instruments import BY_PART, FACTORS, INSTRUMENTS, REPLACEABLE, SCHIZOTYPY
from app.questionnaires.keys import Key, Scale
from app.rules import Condition
from app.settings.files import read_toml
from app.settings.mistakes import AT_THE_TOP, matching, validated
from app.steps import Schema

FOLDER = "questionnaires"
NAME = r"^[a-z][a-z0-9_]*$"
BUILT_IN = {*INSTRUMENTS, *BY_PART, *FACTORS, SCHIZOTYPY.name}
LANGUAGE = r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$"

Name = Annotated[str, matching(NAME, "Use lower-case letters, digits and _, starting with a letter")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Options = Annotated[tuple[Text, ...], Field(min_length=2, max_length=300)]
Bound = Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]

# A key that an item's type ignores is most likely a slip, so it is refused.
KEYS_BY_TYPE = {
    "likert": {"options", "reversed", "subscale", "expect", "instructed"},
    "choice": {"options", "expect", "instructed"},
    "slider": {"min", "max", "ends", "reversed", "subscale"},
    "number": {"min", "max", "decimals", "units"},
    "text": set(),
}


class Question(Schema):
    text: Text = Field(title="Question")
    type: ItemType = Field("likert", title="Kind of answer", json_schema_extra={"options": "answers"})
    name: Name | None = None
    """Names its column, and lets a rule ask about it. By default it has its number."""
    when: Condition | None = Field(None, title="Ask only if")
    """Such as therapy == "Yes", where therapy is the name of an earlier question."""
    options: Options | None = Field(None, title="Its own options")
    """By default it has the shared options."""
    reversed: bool = Field(False, title="Scored in reverse")
    subscale: Name | tuple[Name, ...] = Field((), title="Subscales")
    """The names of the scores that it counts toward, besides the total."""
    expect: Text | tuple[Text, ...] = Field((), title="Options that pass")
    """Makes it an attention item, which is not scored. Any other answer raises a flag."""
    instructed: bool = Field(False, title="It says which option to choose")
    """Only such attention items count toward Prolific's rule for rejections."""
    min: Bound | None = Field(None, title="Lowest value")
    max: Bound | None = Field(None, title="Highest value")
    ends: tuple[Text, Text] | None = Field(None, title="Labels of the two ends")
    decimals: bool = Field(False, title="Allow decimals")
    units: str = ""
    """Shown after the box, such as hours."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if unused := self.model_fields_set - {"text", "type", "name", "when"} - KEYS_BY_TYPE[self.type]:
            raise ValueError(f"a {self.type} item takes no {' or '.join(sorted(unused))}")
        if self.expect and (self.reversed or self.subscale):
            raise ValueError("an attention item is not scored, so it takes no `reversed` or `subscale`")
        if self.instructed and not self.expect:
            raise ValueError("an instructed item needs `expect`, the option that it tells people to choose")
        low, high = self.bounds
        if low >= high:
            raise ValueError("`min` must be below `max`")
        if not self.decimals and (low % 1 or high % 1):
            raise ValueError("`min` and `max` must be whole numbers")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = (0, 100) if self.type == "slider" else (-LARGEST_NUMBER, LARGEST_NUMBER)
        return low if self.min is None else self.min, high if self.max is None else self.max


class Definition(Schema):
    title: Text
    """Participants see it, so it is best if it names no symptom."""
    instructions: str = Field("", json_schema_extra={"format": "paragraphs"})
    """Shown above the questions on every page. **Two stars** make words bold."""
    language: Annotated[str, matching(LANGUAGE, "Give a code such as en, de or pt-BR")] = ""
    """Its code, such as de, if it is not in the study's language."""
    licensed: bool = Field(False, title="Its wording is licensed")
    """Keeps the wording out of the codebook, and the questions out of the archive of the study."""
    options: Options | None = Field(None, title="Shared options")
    """For every question that has none of its own, from least to most."""
    first_value: int = Field(1, title="Score of the first option")
    """Each further option scores one more."""
    total: bool = Field(True, title="Add up a total")
    """Of the questions that are answered on a scale."""
    items: Annotated[tuple[Question, ...], Field(min_length=1, max_length=500, title="Questions")]

    @model_validator(mode="after")
    def _builds(self) -> Self:
        if all(question.when for question in self.items):
            raise ValueError("every item has a `when`. Put the one that they share on the step in study.toml")
        form = self.form("")
        names = [*(item.name for item in form.items), *(s.name for s in form.scales), "_wording", "_flags"]
        if repeated := {name[1:] for name in names if names.count(name) > 1}:
            raise ValueError(f"the name {min(repeated)} is taken: every item and subscale needs its own")
        return self

    def form(self, name: str) -> Form:
        items: list[Item] = []
        members: dict[str, list[Key]] = {}
        numbers = count(1), count(1)
        for place, question in enumerate(self.items, 1):
            # Attention items are counted apart, so that adding one renumbers nothing.
            number = next(numbers[bool(question.expect)])
            own_name = question.name or (f"attention{number}" if question.expect else number)
            item = self._item(question, f"{name}_{own_name}", f"{self.title}: item {own_name}", place)
            items.append(replace(item, when=question.when, public=not self.licensed))
            key = Key(item.name, (item.name,), item.low, item.high, question.reversed)
            if self.total and item.type == "likert" and not item.passing:
                members.setdefault("", []).append(key)
            for subscale in _several(question.subscale):
                members.setdefault(subscale, []).append(key)
            if question.reversed and not any(key in keys for keys in members.values()):
                raise ValueError(f"item {place} is reversed but counts toward no score: give it a subscale")
        scales = tuple(
            Scale(f"{name}_{scale}" if scale else name, f"{self.title}: {scale or 'total'}", tuple(keys))
            for scale, keys in sorted(members.items())
        )
        identity = fingerprint([self.title, self.instructions, *(item.shown() for item in items)])
        return Form(
            name, self.title, (Section(self.instructions, tuple(items)),), scales, identity, self.language
        )

    def _item(self, question: Question, name: str, meaning: str, place: int) -> Item:
        if question.type not in ("likert", "choice"):
            low, high = question.bounds
            return Item(
                name, meaning, question.text, question.type, low=low, high=high,
                whole=not question.decimals, ends=question.ends or (), units=question.units,
            )  # fmt: skip
        options = question.options or self.options
        if not options:
            raise ValueError(f"item {place} needs options, of its own or at the top of the file")
        if len(set(options)) < len(options):
            raise ValueError(f"item {place} has the same option twice")
        if unknown := set(_several(question.expect)) - set(options):
            raise ValueError(f"item {place} expects “{min(unknown)}”, which is not among its options")
        passing = tuple(options.index(option) + 1 for option in _several(question.expect))
        values = range(self.first_value, self.first_value + len(options))
        codes = tuple(values) if question.type == "likert" else options
        return Item(
            name,
            meaning,
            question.text,
            question.type,
            options,
            codes,
            values[0],
            values[-1],
            passing=passing,
            instructed=question.instructed,
        )


def _several(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(dict.fromkeys(value))


def is_own(folder: Path, name: str) -> bool:
    return name not in INSTRUMENTS or (name in REPLACEABLE and (folder / FOLDER / f"{name}.toml").is_file())


def find(folder: Path, name: str) -> Definition:
    files = {path.stem: path for path in sorted((folder / FOLDER).glob("*.toml"))}
    if path := files.get(name):
        return load(path)
    how = advice(
        f"Choose from {', '.join([*INSTRUMENTS, *files])}, "
        f"or write your own as {FOLDER}/NAME.toml in the study folder.",
        "Choose another, or write it under Pages and media.",
    )
    raise WaryError(f"There is no instrument “{name}”. {how}")


def require_usable_name(name: str) -> None:
    if not re.fullmatch(NAME, name):
        raise WaryError(
            f"{name:.80}.toml names its columns, so use lower-case letters, digits and _ in its name."
        )
    if name in BUILT_IN - {*REPLACEABLE}:
        raise WaryError(f"{name}.toml has the name of a built-in instrument or score. Please rename it.")


def load(path: Path) -> Definition:
    require_usable_name(path.stem)
    content = read_toml(path)
    if isinstance(items := content.get("items"), list):
        for place, item in enumerate(items, 1):
            validated(
                Question,
                item,
                f"{path.name}, item {place}",
                dict.fromkeys(Definition.model_fields, AT_THE_TOP),
            )
    return validated(Definition, content, path.name)
