"""Validation errors, put the way a researcher would look for them in their file."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from pydantic import AfterValidator, BaseModel, ValidationError
from pydantic_core import ErrorDetails

from app.errors import WaryError
from app.settings.statements import KeyPath

ModelT = TypeVar("ModelT", bound=BaseModel)

AT_THE_TOP = "at the top of the file, above the first line in [brackets]"
MOST_LISTED = 30
# What a value of the wrong kind should have been, by the first word of pydantic's name for the mistake.
KINDS = {
    "string": 'text in straight quotes ("like this")',
    "int": "a whole number",
    "float": "a number, with a point for decimals (1.5)",
    "bool": "true or false",
    **dict.fromkeys(("tuple", "list", "set", "frozen"), 'a list in square brackets (["like", "this"])'),
    **dict.fromkeys(("dict", "model", "mapping"), "a group of settings, under a line in [brackets]"),
}
WRONG_KIND = re.compile(rf"({'|'.join(KINDS)})_(\w*type|parsing|from_float)")
IN_PLAIN_WORDS = {
    "string_type": 'Put it in straight quotes ("like this")',
    "greater_than": "It must be above {gt}",
    "greater_than_equal": "It must be at least {ge}",
    "less_than": "It must be below {lt}",
    "less_than_equal": "It must be at most {le}",
    "finite_number": "It must be an ordinary number",
    "too_short": "It needs at least {min_length}, and has {actual_length}",
    "too_long": "It can have at most {max_length}",
    "string_too_short": "It is too short. The fewest characters allowed is {min_length}",
    "string_too_long": "It can have at most {max_length} characters",
    "literal_error": "It must be {expected}",
}
# Where a value may be of several kinds, pydantic puts the kind that it tried among the keys.
TRIED_KIND = re.compile(r"str|int|float|bool|date(time)?|[A-Z]\w*|constrained-\w+|.*\[.*\]")


class Mistake(NamedTuple):
    path: KeyPath  # within the values that were checked; a list's places count from 0
    advice: str  # to stand beside the field
    sentence: str  # to stand alone


class Mistakes(WaryError):
    def __init__(self, where: str, found: Sequence[Mistake]) -> None:
        lines = [f"{where}: {mistake.sentence}" for mistake in found[:MOST_LISTED]]
        lines += [f"{where} has {len(found) - MOST_LISTED:,} more mistakes."] * (len(found) > MOST_LISTED)
        super().__init__("\n".join(lines))
        self.where, self.found = where, found


def matching(pattern: str, advice: str) -> AfterValidator:
    """Refuses text in words, where pydantic would quote the pattern."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(advice)
        return text

    return AfterValidator(check)


def suggestion(given: str, known: Iterable[str]) -> str:
    names = sorted(known)
    close = difflib.get_close_matches(given[:100].lower(), names, n=1)
    return f"Did you mean {close[0]}?" if close else f"Expected one of: {', '.join(names) or '(none)'}."


def validated(model: type[ModelT], values: Any, where: str, homes: Mapping[str, str] = {}) -> ModelT:
    """`homes` says where each of the file's keys belongs, for one that is typed under the wrong heading."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        by_field: dict[KeyPath, list[tuple[KeyPath, ErrorDetails]]] = {}
        for problem in error.errors(include_url=False):
            field, path = _paths(problem["loc"], values)
            by_field.setdefault(field, []).append((path, problem))
    found = [cause for field, problems in by_field.items() for cause in _causes(field, problems)]
    # A list whose items are all wrong is also reported as too short, which would mislead.
    found = [(path, one) for path, one in found if one["type"] != "too_short" or not one["input"]] or found
    raise Mistakes(where, list(dict.fromkeys(_describe(model, *cause, homes) for cause in found)))


def _paths(location: KeyPath, values: Any) -> tuple[KeyPath, KeyPath]:
    """The keys down to a value that may be of several kinds, and all the keys."""
    path: KeyPath = ()
    field = None
    for part in location:
        present = range(len(values)) if isinstance(values, list | tuple) else values
        if isinstance(present, Mapping | range) and part in present:
            values = values[part]
        elif isinstance(part, str) and TRIED_KIND.fullmatch(part):
            field = path if field is None else field
            continue
        path += (part,)
    return path if field is None else field, path


def _causes(
    field: KeyPath, problems: list[tuple[KeyPath, ErrorDetails]]
) -> list[tuple[KeyPath, ErrorDetails]]:
    """Of the kinds that a value may be, only the one that it is has anything to say."""
    if len(problems) == 1:
        return problems
    kinds = [WRONG_KIND.fullmatch(problem["type"]) if path == field else None for path, problem in problems]
    if not all(kinds):
        return [cause for cause, kind in zip(problems, kinds, strict=True) if not kind]
    either = ", or ".join(dict.fromkeys(KINDS[kind[1]] for kind in kinds if kind))
    return [(field, {**problems[0][1], "type": "value_error", "msg": f"It must be {either}"})]


def _describe(model: Any, path: KeyPath, problem: ErrorDetails, homes: Mapping[str, str]) -> Mistake:
    kind = problem["type"]
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in path)[:200]
    home = homes.get(str(path[-1])) if path else None
    if kind == "missing":
        is_text = getattr(model.model_fields.get(key), "annotation", None) is str
        hint = f" It belongs {home}." if home else f' Add a line {key} = "…".' * is_text
        return Mistake(path, "This is needed.", f"{key} is missing.{hint}")
    if home and kind in ("extra_forbidden", "dict_type") and key not in model.model_fields:
        sentence = f"{key} is not a setting here. It belongs {home}."
        return Mistake(path, sentence, sentence)
    if kind == "extra_forbidden":
        for part in path[:-1]:
            field = getattr(model, "model_fields", {}).get(part)
            model = field and field.annotation
        sentence = f"{key} is not a setting. {suggestion(str(path[-1]), getattr(model, 'model_fields', ()))}"
        return Mistake(path, sentence, sentence)
    if kind in IN_PLAIN_WORDS:
        limits = {name: str(value).removesuffix(".0") for name, value in problem.get("ctx", {}).items()}
        advice = IN_PLAIN_WORDS[kind].format_map(limits) + "."
    elif wrong := WRONG_KIND.fullmatch(kind):
        advice = f"It must be {KINDS[wrong[1]]}."
    else:
        advice = (
            problem["msg"].removeprefix("Value error, ").replace("Input should", "It must").rstrip(".") + "."
        )
    return Mistake(path, advice, f"{key} = {problem['input']!r:.80}: {advice}" if key else advice)
