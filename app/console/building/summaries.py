"""Writing the summaries of a lab's task, beside the columns that it saves."""

from collections.abc import Iterable
from typing import Any

from flask import Blueprint
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from app.console.building.editor import Check, Editor, Section
from app.console.building.entries import GONE
from app.console.building.fields import fields_of
from app.errors import WaryError
from app.management.building import summaries, uploads
from app.management.building.catalogue import settings_of
from app.management.building.checking import Verdict
from app.management.building.places import Note
from app.management.building.rows import rows_in
from app.management.building.structure import entries
from app.management.building.summaries import KINDS_BY_KEY, Entry, Whole
from app.settings.editing import Contents
from app.settings.mistakes import suggestion
from app.steps import Json
from app.tabular import column_key
from app.tasks.own.summaries import MOST_SUMMARIES, Summary, summaries_file, summaries_in

blueprint = Blueprint("summaries", __name__)
FORM = "_form"  # while the form is open, its texts are in this table


@blueprint.route("/summaries/<task>", methods=["GET", "POST"])
def edit(task: str) -> ResponseReturnValue:
    return SummariesEditor(task).respond()


class SummariesEditor(Editor):
    template = "console/building/summaries.html"
    home = "console.tasks.show"

    def __init__(self, task: str) -> None:
        if task not in uploads.task_names():
            raise WaryError(GONE)
        self.task, self.file = task, summaries_file(task)

    def opened(self, values: Json) -> None:
        if not values:
            values[FORM] = {"summaries": [{}]}
            return
        try:
            summaries_in(values, self.file)
        except WaryError as error:
            raise WaryError(
                f"{error}\nThe form can't show that. Put it right in the file, or remove the summaries on "
                "the Own tasks page and write them anew."
            ) from None
        values[FORM] = summaries.as_form(values)

    def heading(self, values: Json) -> str:
        return f"Summaries of {self.task}"

    def sections(self, values: Json) -> list[Section]:
        """That of the whole, then one for each summary."""
        return [
            Section("", list(fields_of(settings_of(model), values, path)))
            for path, model, _ in self.checks(values)
        ]

    def act(self, values: Json, action: str) -> None:
        written = values[FORM]["summaries"]
        if action == "add" and len(written) < MOST_SUMMARIES:
            written.append({})
        kept = [entry for place, entry in enumerate(written) if action != f"remove:{place}"]
        for entry in kept:  # what was typed for another kind of summary is hidden, and goes
            for key in (key for key, kinds in KINDS_BY_KEY.items() if entry.get("kind", "mean") not in kinds):
                entry.pop(key, None)
        values[FORM]["summaries"] = kept or [{}]

    def checks(self, values: Json) -> Iterable[Check]:
        yield (FORM,), Whole, {key: value for key, value in values[FORM].items() if key != "summaries"}
        for path, entry in entries(values[FORM], (FORM,), "summaries"):
            yield path, Entry, entry

    def mistakes(self, values: Json) -> Iterable[Note]:
        yield from super().mistakes(values)
        taken = []
        for path, entry in entries(values[FORM], (FORM,), "summaries"):
            if entry.get("name", "") in taken:
                yield Note("Another summary has that name.", self.file, path, ("name",))
            taken.append(entry.get("name"))

    def refusal(self, mistakes: list[Note]) -> str:
        """The file could not hold a text that can't be read."""
        return "what is marked in red must be put right first." * bool(mistakes)

    def finished(self, base: Json, values: Json) -> Contents:
        form = values[FORM]
        values.clear()
        values.update(summaries.as_file(form, base))
        return {}

    def context(self, values: Json, verdict: Verdict) -> dict[str, Any]:
        columns = summaries.saved_columns(self.task)
        known = [column_key(column.name) for column in columns]
        try:
            of_rows = list(map(column_key, rows_in(values[FORM].get("rows", ""))))
        except ValueError:
            of_rows = []
        sound = list(map(_as_declared, values[FORM]["summaries"]))
        named = [of_rows, *(one.columns if one else [] for one in sound)]
        return {
            "columns": columns,
            "kinds_by_key": KINDS_BY_KEY,
            "meanings": [one and one.meaning for one in sound],
            "doubts": [_doubts(names, known) for names in named],
            "is_full": len(sound) >= MOST_SUMMARIES,
        }


def _as_declared(entry: Json) -> Summary | None:
    try:
        Entry.model_validate(entry | {"name": "any"})
    except ValidationError:
        return None
    return Summary.model_validate(summaries.as_summary(entry))


def _doubts(names: list[str], known: list[str]) -> list[str]:
    """They are no mistakes, since a newer version of the task may save other columns."""
    unknown = (name for name in dict.fromkeys(names) if known and name not in known)
    return [f"The latest run saved no column “{name}”. {suggestion(name, known)}" for name in unknown]
