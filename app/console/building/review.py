"""The draft's changes in words, and publishing, undoing or discarding them."""

from dataclasses import dataclass, field
from pathlib import Path

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.console.building.links import file_label
from app.db.connections import study_folder, the_study
from app.errors import WaryError
from app.management.building import differences, draft, publishing
from app.management.building.checking import judge
from app.management.building.differences import Difference, Piece
from app.study.loading import STUDY_FILE
from app.tasks.own.manifest import TASKS_FOLDER

blueprint = Blueprint("review", __name__, url_prefix="/changes")
STALE = "The draft has changed since you opened that page, so nothing was done. Here it is as it is now."
UNFIT = "Nothing was published. First put right what is listed here."
PAGES = {
    "outline": "console.build.outline.show",
    "materials": "console.build.materials.show",
    "tasks": "console.tasks.show",
}


@dataclass
class Changed:
    """A file, or all the files of a task."""

    label: str
    kind: str
    names: list[str] = field(default_factory=list)
    values: list[Difference] = field(default_factory=list)
    text: list[Piece] = field(default_factory=list)


def _compared(name: str, before: str | None, new: Path | None) -> Changed:
    kind = "added" if not before else "changed" if new else "removed"
    if name.startswith(f"{TASKS_FOLDER}/"):
        return Changed(f"Task {name.split('/')[1]}", kind, [name])
    if not (new and name.endswith(draft.TEXT_SUFFIXES)):
        return Changed(file_label(name), kind, [name])
    old = draft.stored(before).read_text("utf-8-sig", "replace") if before else ""
    return Changed(
        file_label(name), kind, [name], *differences.of_file(name, old, new.read_text("utf-8-sig", "replace"))
    )


def _changed() -> list[Changed]:
    found: dict[str, Changed] = {}
    for name, change in sorted(draft.changes().items(), key=lambda pair: (pair[0] != STUDY_FILE, pair[0])):
        one = _compared(name, change.before, draft.stored(change.after) if change.after else None)
        if (first := found.setdefault(one.label, one)) is not one:
            first.kind = one.kind if one.kind == first.kind else "changed"
            first.names.append(name)
    return list(found.values())


@blueprint.get("")
def show() -> str:
    version = draft.version()
    clashes = [
        _compared(name, change.before, path if (path := study_folder() / name).is_file() else None)
        for name, change in draft.changes().items()
        if change.clashes
    ]
    return render_template(
        "console/building/review.html", changed=_changed(), clashes=clashes, verdict=judge(), version=version
    )


@blueprint.post("/publish")
def publish() -> ResponseReturnValue:
    try:
        if not publishing.publish(request.form.get("version", "")):
            flash("There was nothing left to publish.")
        elif the_study().status == "pilot":
            flash("Published. You can now try it as a pilot, and go live, on the Launch page.")
        else:
            flash("Published. New arrivals get this version, and people in progress keep theirs.")
    except WaryError as error:
        flash(UNFIT if judge().obstacles else f"{error!s:.1000}", "warning")
    return redirect(url_for(".show"), 303)


@blueprint.post("/<any(undo, discard, give_way):action>")
def change(action: str) -> ResponseReturnValue:
    with draft.locked():
        if request.form.get("version") != draft.version():
            flash(STALE, "warning")
        elif action == "undo":
            flash(f"Undone: {draft.last_done()}.")
            draft.undo()
        elif action == "give_way":
            draft.give_way()
        elif label := request.form.get("label"):
            names = [name for one in _changed() if one.label == label for name in one.names]
            draft.discard(f"Discarded the changes to “{label}”", names)
        else:
            draft.discard("Discarded the draft", draft.changes())
    return redirect(url_for(PAGES.get(request.form.get("from", ""), ".show")), 303)
