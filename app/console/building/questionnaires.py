"""Writing a questionnaire of one's own, beside what participants will see of it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from app.console.building.editor import Check, Editor, Section
from app.console.building.fields import fields_of, stray_fields
from app.console.building.materials import step_to_add
from app.languages import speaking
from app.management.building import arranging, structure
from app.management.building.catalogue import ANSWERS, settings_of
from app.management.building.checking import Verdict
from app.management.building.places import Note
from app.questionnaires import custom
from app.questionnaires.custom import KEYS_BY_TYPE, Definition, Question
from app.questionnaires.form import MAX_TEXT, Item
from app.settings.editing import Contents
from app.steps import Json

blueprint = Blueprint("questionnaires", __name__)
TYPES_BY_KEY = {
    key: [kind for kind, keys in KEYS_BY_TYPE.items() if key in keys]
    for keys in KEYS_BY_TYPE.values()
    for key in keys
}
SEEN = ("text", "type", "options", "min", "max", "ends", "decimals", "units")


@blueprint.route("/questionnaire/<name>", methods=["GET", "POST"])
def edit(name: str) -> ResponseReturnValue:
    return QuestionnaireEditor(name).respond()


class QuestionnaireEditor(Editor):
    template = "console/building/questionnaire.html"

    def __init__(self, name: str) -> None:
        custom.require_usable_name(name)
        self.name, self.file = name, f"{custom.FOLDER}/{name}.toml"

    def opened(self, values: Json) -> None:
        if not values:
            values["title"] = request.args.get("title", self.name)

    def heading(self, values: Json) -> str:
        return f"Questionnaire {self.name}"

    def sections(self, values: Json) -> list[Section]:
        """That of the whole, then one for each question."""
        whole = {key: setting for key, setting in settings_of(Definition).items() if key != ("items",)}
        questions = [(path, settings_of(Question)) for path, _ in structure.entries(values, (), "items")]
        return [
            Section(
                "", [*fields_of(settings, values, path), *stray_fields(settings, values, path, ["items"])]
            )
            for path, settings in [((), whole), *questions]
        ]

    def act(self, values: Json, action: str) -> None:
        items = values.setdefault("items", [])
        for item in items:  # what was set for another kind of answer is hidden, and goes
            for key in item.keys() & TYPES_BY_KEY.keys():
                if item.get("type", "likert") not in TYPES_BY_KEY[key]:
                    del item[key]
        verb, _, place = action.partition(":")
        if len(path := structure.undotted(f"items.{place}")) == 2 and structure.at(values, path) is not None:
            arranging.move(values, path, verb) if verb in arranging.MOVES else items.pop(path[1])
        kind = request.form.get("new_type", "likert")
        for line in filter(None, map(str.strip, request.form.get("new_questions", "").splitlines())):
            items.append({"text": line} | ({} if kind == "likert" else {"type": kind}))
        if not items:
            del values["items"]

    def checks(self, values: Json) -> Iterable[Check]:
        """The second finds a question's mistakes again, as the same notes."""
        yield from ((path, Question, item) for path, item in structure.entries(values, (), "items"))
        yield (), Definition, values

    def mistakes(self, values: Json) -> Iterable[Note]:
        for note in super().mistakes(values):
            is_empty = note.key == ("items",) and "items" not in values
            yield replace(note, text="Add at least one question.") if is_empty else note

    def finished(self, base: Json, values: Json) -> Contents:
        return step_to_add({"kind": "questionnaire", "instrument": self.name})

    def address(self, values: Json) -> str:
        return url_for(".edit", name=self.name)

    def context(self, values: Json, verdict: Verdict) -> dict[str, Any]:
        setup = {"title": str(values.get("title", "")), "max_text": MAX_TEXT}
        questions = [item.shown() for entry in values.get("items", ()) for item in _as_seen(values, entry)]
        view = {"instructions": str(values.get("instructions", "")), "questions": questions}
        with speaking(verdict.last_sound.language):
            preview = render_template("console/building/preview.html", setup=setup, view=view)
        return {"preview": preview, "types_by_key": TYPES_BY_KEY, "answers": ANSWERS}


def _as_seen(values: Json, entry: Json) -> list[Item]:
    """A question is shown as soon as what people see of it is sound, whatever is wrong with its scoring."""
    seen = {key: value for key, value in entry.items() if key in SEEN}
    for options in (values.get("options"), ["(first option)", "(last option)"]):
        with suppress(ValidationError):
            return (
                Definition.model_validate({"title": "…", "items": [seen], "options": options}).form("").items
            )
    return []
