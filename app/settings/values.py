"""TOML's values: comparing them, following a list's entries through an edit, and writing them on a line."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import tomlkit

from app.settings.statements import tokens

LINE_LENGTH = 100


class Inline(dict[str, Any]):
    """A table that is written on its key's line, in curly brackets."""


def same(one: Any, other: Any) -> bool:
    """As `==`, except that true is not 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return repr(one) == repr(other) or (one == other and bool not in (type(one), type(other)))


def is_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(entry, dict) for entry in value)


def origins(old: Sequence[Any], new: Sequence[Any]) -> list[int | None]:
    """For each new entry, the place of the old one that it is, or that it was made from."""
    found: list[int | None] = [None] * len(new)
    free = list(range(len(old)))
    for place, entry in enumerate(new):
        if (origin := next((origin for origin in free if same(old[origin], entry)), None)) is not None:
            found[place] = free.pop(free.index(origin))
    edited = (place for place, origin in enumerate(found) if origin is None)
    pairs = [(-_likeness(old[origin], new[place]), place, origin) for place in edited for origin in free]
    for unlikeness, place, origin in sorted(pairs):
        if unlikeness and found[place] is None and origin in free:
            found[place] = free.pop(free.index(origin))
    return [place if origin is None and place in free else origin for place, origin in enumerate(found)]


def _likeness(one: Any, other: Any) -> float:
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return 0
    return sum(same(one[key], other[key]) for key in one.keys() & other.keys()) / max(1, len(one | other))


def written_key(path: Sequence[str | int]) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in path if isinstance(key, str))


def written(value: Any, wrap: bool = False) -> str:
    """`wrap` gives each entry of a long list a line of its own."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{written_key([key])} = {written(inner)}" for key, inner in value.items())
        return f"{{ {pairs} }}" if value else "{}"
    if isinstance(value, list):
        entries = list(map(written, value))
        if wrap and len(", ".join(entries)) > LINE_LENGTH:
            return "[\n" + "".join(f"  {entry},\n" for entry in entries) + "]"
        return f"[{', '.join(entries)}]"
    if isinstance(value, str) and '"' in value and "'" not in value and value.isprintable():
        return tomlkit.string(value, literal=True).as_string()
    # tomlkit writes this one character as only a later TOML allows.
    parts = value.split("\x1b") if isinstance(value, str) else ()
    if len(parts) > 1:
        return '"' + r"\u001b".join(tomlkit.string(part).as_string()[1:-1] for part in parts) + '"'
    return tomlkit.item(value).as_string()


def rewritten(text: str, old: Any, new: Any) -> str:
    """A list that has a line for each entry stays so, and each entry keeps its notes."""
    if not (isinstance(old, list) and isinstance(new, list) and "\n" in text):
        return written(new, wrap=True)
    opening, *entries, closing = _pieces(text, len(old))
    lines = []
    for value, origin in zip(new, origins(old, new), strict=True):
        if origin is None:
            lines.append(f"\n  {written(value)},")
        elif same(old[origin], value):
            lines.append(entries[origin])
        else:
            lines += [*(f"\n  {note}" for note in notes_in(entries[origin])), f"\n  {written(value)},"]
    return "".join(_on_new_line(piece) if n else piece for n, piece in enumerate([opening, *lines, closing]))


def notes_in(text: str) -> list[str]:
    return [token[0] for token, _ in tokens(text) if token[0].startswith("#")]


def _on_new_line(piece: str) -> str:
    return piece if piece.startswith("\n") else f"\n{'  ' * (piece.strip() != ']')}{piece.lstrip()}"


def _pieces(text: str, count: int) -> list[str]:
    """The opening bracket, each entry with its comma, and the end. A note stays with the line it ends."""
    commas = [token.end() for token, depth in tokens(text) if token[0] == "," and depth == 1]
    if len(commas) < count:
        bare = text[:-1]
        for token, _ in tokens(text):
            if token[0].startswith("#"):
                bare = bare[: token.start()] + " " * len(token[0]) + bare[token.end() :]
        end = len(bare.rstrip())
        return _pieces(f"{text[:end]},{text[end:]}", count)
    rest_of_line = re.compile(r"(?:[ \t]*#.*)?")
    cuts = [0, *(next(rest_of_line.finditer(text, place)).end() for place in (1, *commas)), len(text)]
    return [text[start:end] for start, end in pairwise(cuts)]
