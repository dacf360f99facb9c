"""The study at a glance, where its visits, steps, rules and conditions are added, moved and removed."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.console.building import saving
from app.console.building.entries import GONE
from app.console.building.fields import fields_of
from app.errors import WaryError
from app.management.building import arranging, differences, draft, starts, structure
from app.management.building.catalogue import ACTIONS, settings_of
from app.management.building.checking import judge
from app.management.building.structure import at, undotted
from app.settings.rewriting import rewrite
from app.steps import Json
from app.study.loading import STUDY_FILE
from app.study.protocol import step_kinds
from app.study.schema import Details

blueprint = Blueprint("outline", __name__)


@blueprint.get("")
def show() -> ResponseReturnValue:
    if starts.is_unstarted() and draft.is_writable():
        return redirect(url_for("console.build.start.show"))
    values = structure.parsed(STUDY_FILE, base := structure.text_of(STUDY_FILE))
    return render_template(
        "console/building/outline.html",
        base=base,
        values=values,
        verdict=judge(),
        fields={one.name: one for one in fields_of(settings_of(Details), values, ())},
        structure=structure,
        differences=differences,
        actions=ACTIONS,
    )


@blueprint.post("")
def arrange() -> ResponseReturnValue:
    base = saving.carried("base")
    values = structure.parsed(STUDY_FILE, base)
    action, _, place = request.form.get("do", "").partition(":")
    label = _arranged(values, action, place)
    try:
        saving.save(label, STUDY_FILE, base, rewrite(base or "", values))
    except saving.Clash as clash:
        flash(f"{clash} Nothing was changed. Here is the draft as it is now.", "warning")
    return redirect(url_for(".show"), 303)


def _arranged(values: Json, action: str, place: str) -> str:
    """Returns what was done."""
    path = undotted(place)
    if action == "remove-condition":
        arranging.rename_condition(values, place, None)
        return f"Removed the condition {place}"
    if action == "remove" and not path and values.get("visits"):
        arranging.remove(values, path)
        return "Removed the first visit"
    if action not in ("remove", *arranging.MOVES) or not path[1:] or path[-2] not in differences.NOUNS:
        raise WaryError(GONE)
    if (entry := at(values, path)) is None:
        raise WaryError(GONE)
    what = f"the {differences.NOUNS[str(path[-2])]} {differences.name_of(path[-2], entry)}"
    if action == "remove":
        arranging.remove(values, path)
        return f"Removed {what}"
    arranging.move(values, path, action)
    return f"Moved {what} {action}"


@blueprint.get("/add")
def add() -> str:
    visits, scope = structure.visits(structure.values_of()), undotted(request.args.get("to", ""))
    if not (visit := next((visit for visit in visits if visit.path == scope), None)):
        raise WaryError(GONE)
    return render_template(
        "console/building/add.html",
        visit=visit,
        is_only=len(visits) == 1,
        kinds=step_kinds().values(),
        structure=structure,
    )
