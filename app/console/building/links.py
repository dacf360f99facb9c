"""From a place in the study's files to its name, and to the page that edits it."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from flask import url_for

from app.errors import WaryError
from app.management.building import differences, draft, structure
from app.management.building.places import Note, notes_on
from app.management.building.structure import dotted
from app.questionnaires import wording
from app.questionnaires.custom import FOLDER
from app.steps import Json
from app.study.loading import STUDY_FILE
from app.tasks.own.manifest import MODELS_FOLDER

# The study's details, by the page that has them. Any that is not listed is on the first.
PARTS = {
    "details": ("Title and consent", ()),
    "pay": ("Recruiting and pay", ("recruiter", "quota", "abandon_after_minutes", "pay", "codes", "returns")),
    "groups": ("Groups and order", ("groups", "group_quotas", "counterbalance", "stratify_by")),
}
PAGE_NAMES = {"consent": "Consent page", "debrief": "Debrief page", "support": "Support page"}


def part_of(key: str | int) -> str:
    return next((part for part, (_, keys) in PARTS.items() if key in keys), "details")


def file_label(name: str) -> str:
    path = PurePosixPath(name)
    page, _, visit = name.removesuffix(".md").partition("-")
    if name == STUDY_FILE:
        return "Settings"
    if name == wording.FILE:
        return "Wording"
    if page in PAGE_NAMES and path.suffix == ".md":
        return PAGE_NAMES[page] + f" of visit {visit}" * bool(visit)
    if path.suffix == ".toml" and path.parent.name == FOLDER:
        return f"Questionnaire {path.stem}"
    if path.suffix == ".toml" and path.parent.name == MODELS_FOLDER:
        return f"Summaries of {path.stem}"
    return f"Page {name.removesuffix('.md')}" if path.suffix == ".md" else name


def place_of(note: Note, values: Json) -> str:
    """`values` are those of study.toml."""
    if note.file != STUDY_FILE:
        return ", ".join(filter(None, [file_label(note.file), differences.place_of({}, note.table).lower()]))
    return differences.place_of(values, note.table) or (PARTS[part_of(note.key[0])][0] if note.key else "")


def editor_of(note: Note) -> str:
    field = dotted(note.table + note.key) if note.key else None
    if note.file == wording.FILE:
        return url_for("console.wording.show")
    if note.file.endswith(".md"):
        return url_for("console.build.pages.edit", name=note.file)
    if note.file not in ("", STUDY_FILE):
        return url_for("console.build.questionnaires.edit", name=PurePosixPath(note.file).stem, _anchor=field)
    if "conditions" in note.table:
        name = note.table[note.table.index("conditions") + 1]
        return url_for("console.build.settings.condition", name=name, _anchor=field)
    if note.table and (note.key or note.table[-2] != "visits"):
        return url_for("console.build.settings.entry", path=dotted(note.table), _anchor=field)
    if note.key:
        return url_for("console.build.settings.details", part=part_of(note.key[0]), _anchor=field)
    return url_for("console.build.outline.show")


def by_place(notes: Iterable[Note], values: Json) -> list[tuple[str, str, str]]:
    """Each place with its address and all that is said of it. Advice that is repeated comes once."""
    places: dict[tuple[str, str], list[Note]] = {}
    for note in notes:
        place = place_of(note, values)
        places.setdefault((place, "" if place else note.text), []).append(note)
    found = []
    for (place, _), same in places.items():
        sentences = [part for note in same for part in re.split(r"(?<=[^.]{3}\.) (?=[A-Z“])", note.alone)]
        once = reversed(dict.fromkeys(reversed(sentences)))
        found.append((place, editor_of(same[0]), " ".join(once)))
    return found


def located(lines: list[str]) -> list[tuple[str, str, str]]:
    """As `by_place`, for messages in the terms of the study's files."""
    try:
        values = structure.values_of()
    except WaryError:  # no form can show it
        return [("", "", line) for line in lines]
    return by_place(notes_on(lines, values), values)


def material_of(step: Json) -> str | None:
    """The address at which a step's page or questionnaire is written."""
    names = str(step.get("file")), f"{FOLDER}/{step.get('instrument')}.toml"
    found = (name for name in names if name.endswith(draft.TEXT_SUFFIXES) and draft.is_editable(name))
    return next((editor_of(Note("", name)) for name in found if draft.path_of(name)), None)
