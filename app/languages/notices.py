"""What a researcher should know about the study's language."""

from collections import Counter

from app.errors import advice
from app.languages import catalogue
from app.languages.language import Language, known_locale


def _where() -> str:
    return advice("with `wary translate`, or under Translation in the console", "on the Translation page")


def problems(language: Language) -> list[str]:
    """What must be put right before the study goes live."""
    if language.messages or catalogue.is_english(language.code):
        return []
    return [
        f'study.toml: language is "{language.code}", for which Wary has no text. It comes in en, '
        f"{', '.join(catalogue.SHIPPED)}. Add another {_where()}."
    ]


def notices(language: Language) -> list[str]:
    found = []
    if language.machine_translated:
        whole = language.unchecked == len(language.messages)
        share = "" if whole else f" in {language.unchecked} of its {len(language.messages)} strings"
        found.append(
            f"Wary's {language.name} text is machine-translated{share}, and has not been checked. "
            f"Read it through and mark it as checked {_where()}."
        )
    if language.messages and (parts := untranslated(language)):
        counts = ", ".join(f"{part} ({count})" for part, count in parts.items())
        found.append(
            f"Some strings are still in English: {counts}. Translate the parts that you use {_where()}."
        )
    if language.messages and not known_locale(language.code):
        found.append(f"Wary doesn't know how {language.name} writes numbers, so they are as in English.")
    return found


def untranslated(language: Language) -> Counter[str]:
    """How many strings each part of a study lacks."""
    if catalogue.is_english(language.code):
        return Counter()
    return Counter(string.part for string in catalogue.editable() if not language.forms(string.key))
