"""Validation errors, put the way a researcher would look for them in their file."""

import difflib
from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from app.errors import WaryError

ModelT = TypeVar("ModelT", bound=BaseModel)


def suggestion(given: str, known: Iterable[str]) -> str:
    names = sorted(known)
    close = difflib.get_close_matches(given.lower(), names, n=1)
    return f"Did you mean {close[0]}?" if close else f"Expected one of: {', '.join(names) or '(none)'}."


def validated(model: type[ModelT], values: Any, where: str) -> ModelT:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = error.errors()
        # A list whose items are all wrong is also reported as too short, which would mislead.
        causes = [p for p in problems if p["type"] != "too_short" or not p["input"]] or problems
        raise WaryError("\n".join(f"{where}: {_describe(model, cause)}" for cause in causes)) from None


def _describe(model: Any, problem: ErrorDetails) -> str:
    path = problem["loc"]
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in path)
    if problem["type"] == "missing":
        return f"{key} is missing."
    if problem["type"] == "extra_forbidden":
        for part in path[:-1]:
            field = getattr(model, "model_fields", {}).get(part)
            model = field and field.annotation
        return f"{key} is not a setting. {suggestion(str(path[-1]), getattr(model, 'model_fields', ()))}"
    expected = problem["msg"].removeprefix("Value error, ").rstrip(".")
    return f"{key} = {problem['input']!r:.80}: {expected}." if key else f"{expected}."
