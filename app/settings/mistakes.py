"""Validation errors, put the way a researcher would look for them in their file."""

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import AfterValidator, BaseModel, ValidationError
from pydantic_core import ErrorDetails

from app.errors import WaryError

ModelT = TypeVar("ModelT", bound=BaseModel)

AT_THE_TOP = "at the top of the file, above the first line in [brackets]"
IN_TOML_TERMS = {
    "string_type": 'Put it in straight quotes ("like this")',
    "tuple_type": 'It must be a list in square brackets (["like", "this"])',
}


def matching(pattern: str, advice: str) -> AfterValidator:
    """Refuses text in words, where pydantic would quote the pattern."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(advice)
        return text

    return AfterValidator(check)


def suggestion(given: str, known: Iterable[str]) -> str:
    names = sorted(known)
    close = difflib.get_close_matches(given.lower(), names, n=1)
    return f"Did you mean {close[0]}?" if close else f"Expected one of: {', '.join(names) or '(none)'}."


def validated(model: type[ModelT], values: Any, where: str, homes: Mapping[str, str] = {}) -> ModelT:
    """`homes` says where each of the file's keys belongs, for one that is typed under the wrong heading."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = error.errors()
        # A list whose items are all wrong is also reported as too short, which would mislead.
        causes = [p for p in problems if p["type"] != "too_short" or not p["input"]] or problems
        raise WaryError("\n".join(f"{where}: {_describe(model, cause, homes)}" for cause in causes)) from None


def _describe(model: Any, problem: ErrorDetails, homes: Mapping[str, str]) -> str:
    path, kind = problem["loc"], problem["type"]
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in path)
    home = homes.get(str(path[-1])) if path else None
    if kind == "missing":
        return f"{key} is missing." + (f" It belongs {home}." if home else "")
    if home and kind in ("extra_forbidden", "dict_type") and key not in model.model_fields:
        return f"{key} is not a setting here. It belongs {home}."
    if kind == "extra_forbidden":
        for part in path[:-1]:
            field = getattr(model, "model_fields", {}).get(part)
            model = field and field.annotation
        return f"{key} is not a setting. {suggestion(str(path[-1]), getattr(model, 'model_fields', ()))}"
    expected = IN_TOML_TERMS.get(kind) or problem["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{key} = {problem['input']!r:.80}: {expected}." if key else f"{expected}."
