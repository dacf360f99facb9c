"""The language of a study folder: what Wary ships, under the strings that the study has made its own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated
from unicodedata import bidirectional

from pydantic import AfterValidator, TypeAdapter, ValidationError

from app.errors import WaryError
from app.languages import catalogue
from app.languages.catalogue import OTHER, Forms
from app.languages.language import Language, known_locale


def _complete(forms: Forms) -> Forms:
    if OTHER not in forms:
        raise ValueError(OTHER)
    return forms


_STORE = TypeAdapter(dict[str, Annotated[Forms, AfterValidator(_complete)]])


def load_language(folder: Path, code: str, currency: str = "GBP") -> Language:
    shipped, own = shipped_strings(code), own_strings(folder, code)
    messages = shipped | own
    return Language(
        code=code,
        currency=currency,
        right_to_left=_is_right_to_left(code, messages),
        messages=messages,
        changed=[key for key, forms in own.items() if forms != shipped.get(key)],
        unchecked=len(catalogue.translations(code).keys() - own.keys()),
    )


def shipped_strings(code: str) -> dict[str, Forms]:
    if catalogue.is_english(code):
        return {key: string.forms for key, string in catalogue.originals().items()}
    return catalogue.translations(code)


def own_file(folder: Path, code: str) -> Path:
    """Named for the language, so that a study which changes language doesn't mix two."""
    return folder / f"translation-{code}.json"


def own_strings(folder: Path, code: str) -> dict[str, Forms]:
    """Those that the researcher wrote or checked, under today's keys."""
    if not (path := own_file(folder, code)).is_file():
        return {}
    try:
        stored = _STORE.validate_json(path.read_bytes())
    except ValidationError:
        raise WaryError(f"{path.name} is damaged. Delete it, and install your sheet again.") from None
    return {key: forms for key in catalogue.originals() if (forms := catalogue.find(key, stored))}


def save_own_strings(folder: Path, code: str, strings: dict[str, Forms]) -> None:
    """In one move, since a running server may be reading the file."""
    path = own_file(folder, code)
    draft = path.with_suffix(".new")
    draft.write_bytes(_STORE.dump_json(strings, indent=1))
    draft.replace(path)


def mark_checked(folder: Path, code: str) -> None:
    """The study adopts what was read, so a later release's translations can't pass as checked."""
    if not catalogue.translations(code):
        raise WaryError(f"Wary ships no machine translation into “{code}”, so there is none to check.")
    save_own_strings(folder, code, load_language(folder, code).messages)


def _is_right_to_left(code: str, messages: Mapping[str, Forms]) -> bool:
    if locale := known_locale(code):
        return locale.text_direction == "rtl"
    directions = [bidirectional(letter) for forms in messages.values() for letter in forms[OTHER]]
    return directions.count("R") + directions.count("AL") > directions.count("L")
