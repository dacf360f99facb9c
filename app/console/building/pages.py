"""Writing a page in Markdown, beside what participants will see of it."""

import re

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from app.console.building import saving
from app.console.building.editor import Editor, Marks
from app.console.building.links import file_label
from app.console.building.materials import media_names, step_to_add
from app.errors import WaryError
from app.languages import _, speaking
from app.management.building import draft, structure
from app.management.building.checking import judge
from app.management.building.places import in_form_terms
from app.management.building.view import draft_folder
from app.management.edits import current_protocol
from app.study.pages.markup import render
from app.study.pages.media import Media, find_media
from app.study.pages.placeholders import STANDARD_SUPPORT
from app.study.pages.written import SUPPORT_FILE
from app.study.protocol import Protocol

blueprint = Blueprint("pages", __name__)

PLACEHOLDERS = {
    "title": "The study's title",
    "contact": "Your contact",
    "minutes": "How many minutes it takes",
    "payment": "Sentences on pay",
    "activities": "What people will do",
    "explanation": "What the steps measure",
    "support": "The support page",
}


@blueprint.route("/page/<path:name>", methods=["GET", "POST"])
def edit(name: str) -> ResponseReturnValue:
    if not name.endswith(".md"):
        raise WaryError("A page's file ends in .md.")
    draft.require_editable(name)
    with saving.in_turn():
        return _answer(name)


def _answer(name: str) -> ResponseReturnValue:
    base = saving.carried("base") if request.form else structure.text_of(name)
    text = _typed(base) if request.form else _first_text(name) if base is None else base
    others, clash = step_to_add({"kind": "page", "file": name}), None
    unsaved = {name: text.encode(), **others} if text != base or others else None
    verdict = judge(unsaved)
    with draft_folder(unsaved) as folder:
        media = find_media(folder, {name: text})
    wrong = [in_form_terms(problem.removeprefix(f"{name}: ")) for problem in media.problems]
    if request.form.get("do") == "save":
        try:
            saving.save(f"Saved “{file_label(name)}”", name, base, text, others)
            saving.say_saved(bool(wrong))
            return redirect(url_for(".edit", name=name) if wrong else url_for(Editor.home), 303)
        except saving.Clash as found:
            clash = found
    to_do = [note.text for note in verdict.to_do if note.file == name and note.text not in wrong]
    page = render_template(
        "console/building/page.html",
        heading=file_label(name),
        home=Editor.home,
        base=base,
        text=text,
        is_saved=not unsaved,
        marks=Marks({"text": wrong} if wrong else {}, {"text": to_do}),
        clash=clash,
        preview=_preview(name, text, media, verdict.last_sound),
        placeholders=PLACEHOLDERS,
        media=media_names(),
    )
    return page, 409 if clash else 200


def _typed(base: str | None) -> str:
    """With the file's own line ends."""
    text = request.form.get("text", "").replace("\r\n", "\n")
    return text.replace("\n", "\r\n") if "\r\n" in (base or "") else text


def _first_text(name: str) -> str:
    """A visit's own consent or debrief page begins as the common one."""
    if common := re.fullmatch(r"(consent|debrief)-.*\.md", name):
        return structure.text_of(f"{common[1]}.md") or ""
    with speaking(current_protocol()[1].language):
        return (
            f"{_(STANDARD_SUPPORT)}\n" if name == SUPPORT_FILE else f"# {request.args.get('title', '')}\n\n"
        )


def _preview(name: str, text: str, media: Media, study: Protocol) -> str:
    """With the length and pay of the visit that the page was opened from, or is named after."""
    visit = request.args.get("visit") or name.removesuffix(".md").partition("-")[2]
    protocol = study.visit_named(visit) or study
    addresses = {file: url_for("console.build.materials.medium", name=file) for file in media.keys}
    with speaking(protocol.language):
        return render_template(
            "console/building/preview.html",
            html=Markup(render(protocol.fill(text), addresses)),
            statements=protocol.details.consent_statements if name.startswith("consent") else (),
        )
