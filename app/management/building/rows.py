"""A choice of a task's rows as a form has it: `cue is go_win or go_avoid and rt is at least 150`."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from app.errors import WaryError
from app.settings.files import parse_toml
from app.settings.values import Inline, written
from app.steps import Json
from app.tasks.own.selection import AT_LEAST, AT_MOST, IS, LIMITS, LONE_SPACE, NOT, Condition

EVERY_ROW = "all"
# The longest first, since some begin alike.
VERBS = {
    **dict.fromkeys(("is at least", "at least", ">=", "≥"), AT_LEAST),
    **dict.fromkeys(("is at most", "at most", "<=", "≤"), AT_MOST),
    **dict.fromkeys(("is not", "!=", "≠"), NOT),
    **dict.fromkeys(("is", "==", "="), IS),
}
EMPTY = ("empty", "blank")
OTHER_COMPARISONS = ("above", "below", "over", "under", "more", "less", "greater", "between", "not", "at")
TOKEN = re.compile(r"""“[^”]*”|"(?:\\.|[^"\\])*"|'[^']*'|[<>!=]=|-?\d+,\d+\b|[^\s,=<>≥≤≠"]+|\S""")
WORD = re.compile(r"""[^,=<>≥≤≠"'“!][^=]*""")
NUMBER = re.compile(r"-?(\d{1,18}|\d{0,18}[.,]\d{1,18})(e[-+]?\d\d?)?")
HOW = (
    "Write a column, then is, is not, is at least or is at most, and then a value, as in: "
    'cue is go or stop and rt is at least 150. A value with such words in it goes in "quotes"'
)


def rows_in(text: str) -> Json:
    """As the file has them. Raises ValueError, in words for the researcher."""
    found: dict[str, Json] = {}
    for clause in _split(TOKEN.findall(text), "and") if text.casefold() != EVERY_ROW else ():
        column, test, value = _clause(clause)
        if test in found.setdefault(column, {}):
            raise ValueError(
                f"The column {column} is compared twice in the same way. Join its values with or"
            )
        found[column][test] = value
    return Inline({column: tests[IS] if tests.keys() == {IS} else tests for column, tests in found.items()})


def rows_text(rows: Json) -> str:
    return " and ".join(_clauses(rows)) or EVERY_ROW


def _clauses(rows: Json) -> Iterator[str]:
    for column, wanted in rows.items():
        for test, given in (wanted if isinstance(wanted, dict) else {IS: wanted}).items():
            values = " or ".join(map(_text, given if isinstance(given, list) else [given]))
            yield f"{_text(column)} {Condition(column, test, ()).verb} {values}"


def _text(value: Any) -> str:
    """Quoted wherever it would be read back as something else."""
    if not isinstance(value, str) or not value:
        return EMPTY[0] if value == "" else written(value)
    is_plain = re.fullmatch(r"[^\W\d][\w.-]*", value) and _value([value]) == value
    return value if is_plain and value.casefold() not in (*VERBS, "and", "or") else written(value)


def _split(tokens: Sequence[str], *separators: str) -> list[list[str]]:
    if tokens and tokens[-1].casefold() in separators:
        raise ValueError(f"Something must follow “{tokens[-1]}”")
    runs = groupby(tokens, lambda token: token.casefold() in separators)
    return [list(run) for is_separator, run in runs if not is_separator]


def _clause(tokens: list[str]) -> tuple[str, str, Any]:
    lower = [token.casefold() for token in tokens]
    verbs = (
        (place, place + len(words), test)
        for place in range(1, len(tokens))
        for verb, test in VERBS.items()
        if lower[place : place + len(words := verb.split())] == words
    )
    start, end, test = next(verbs, (0, len(tokens), IS))
    values = [_value(words, is_limit=test in LIMITS) for words in _split(tokens[end:], "or", ",")]
    if not values or None in values or not (column := _name(tokens[:start])):
        raise ValueError(HOW)
    if test in LIMITS and (values[1:] or type(values[0]) not in (int, float)):
        raise ValueError(f"{column} {Condition(column, test, ()).verb} takes one number")
    if " " in values:
        raise ValueError(f"{LONE_SPACE}. To choose the trials with a press, write: rt is not empty")
    return column, test, values if values[1:] else values[0]


def _name(tokens: list[str]) -> str | None:
    """None if they are neither one quotation nor plain words."""
    text = " ".join(tokens)
    if all(WORD.fullmatch(token) and token.casefold() not in VERBS for token in tokens):
        return text
    if tokens[1:]:
        return None
    if re.fullmatch("“.*”", text):
        return text[1:-1]
    try:
        return parse_toml(f"text = {text}", "")["text"]
    except WaryError:
        return None


def _value(tokens: list[str], is_limit: bool = False) -> Any:
    text = " ".join(tokens).casefold().replace("−", "-")
    if NUMBER.fullmatch(text):
        if "," in text and (not is_limit or re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text)):
            raise ValueError(f"Write {text} with a point if it is a decimal, and join several values with or")
        return int(text) if text.lstrip("-").isdecimal() else float(text.replace(",", "."))
    if text in (*EMPTY, "true", "false"):
        return "" if text in EMPTY else text == "true"
    return (
        None if (tokens[1:] and tokens[0].casefold() in OTHER_COMPARISONS) or text == NOT else _name(tokens)
    )
