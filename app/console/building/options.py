"""The choices of a setting whose schema names a source of them, as in {"options": "groups"}."""

from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from app.languages.catalogue import SHIPPED
from app.languages.language import Language
from app.management.building import draft, structure, uploads
from app.management.building.catalogue import LABELS
from app.questionnaires.custom import FOLDER
from app.questionnaires.instruments import INSTRUMENTS
from app.settings.statements import KeyPath
from app.steps import Json

Options = dict[str, str]  # labels by value

FRAMING_PAGES = ("consent", "debrief", "support")
SCHEDULES_FOLDER = "schedules"


def own_questionnaires() -> list[str]:
    return [PurePosixPath(name).stem for name in draft.names(f"{FOLDER}/*.toml")]


def own_pages() -> list[str]:
    """Those that can be steps."""
    names = (*draft.names("*.md"), *draft.names("pages/*.md"))
    return [name for name in names if name.removesuffix(".md").partition("-")[0] not in FRAMING_PAGES]


def schedules() -> list[str]:
    return draft.names(f"{SCHEDULES_FOLDER}/*.json")


def languages() -> Options:
    return {code: Language(code=code).name for code in ("en", *SHIPPED)}


def _plain(names: Iterable[object]) -> Options:
    return {str(name): str(name) for name in names}


def _earlier_visits(values: Json, table: KeyPath) -> Options:
    paths = [visit.path for visit in structure.visits(values)]
    return _plain(visit.name for visit in structure.visits(values)[: paths.index(table)])


SOURCES: dict[str, Callable[[Json, KeyPath], Options]] = {
    "blocks": lambda values, table: _plain(map(structure.block_name, structure.steps_within(values, table))),
    "conditions": lambda values, _: _plain(structure.condition_names(values)),
    "groups": lambda values, _: _plain(structure.listed(values.get("groups"))),
    "instruments": lambda *_: (
        {name: instrument.label for name, instrument in INSTRUMENTS.items()}
        | {name: f"Your own: {name}" for name in own_questionnaires()}
    ),
    "languages": lambda *_: languages(),
    "pages": lambda *_: _plain(own_pages()),
    "schedules": lambda *_: _plain(schedules()),
    "tasks": lambda *_: _plain(uploads.uploaded_tasks()),
    "visits": _earlier_visits,
}


def options_of(schema: Json, values: Json, table: KeyPath) -> Options | None:
    """None where anything may be typed."""
    if source := schema.get("options"):
        return LABELS[source] if source in LABELS else SOURCES[source](values, table)
    fixed = schema.get("items", schema).get("enum")
    return fixed and _plain(fixed)
