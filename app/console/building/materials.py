"""The study's pages, questionnaires, media and schedules: listing, beginning, uploading and removing them."""

import re
import unicodedata
from pathlib import PurePath, PurePosixPath, PureWindowsPath
from posixpath import normpath

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import FileStorage

from app.console.access import takes_upload
from app.console.building import options
from app.console.frame import saved_upload
from app.errors import WaryError
from app.management.building import arranging, draft, structure
from app.participant.media import SVG_POLICY
from app.questionnaires import custom
from app.settings.editing import Contents
from app.steps import Json
from app.study.pages import markup
from app.study.pages.markup import MEDIA_TYPES, media_type
from app.study.pages.media import MAX_FILE_BYTES, MAX_TOTAL_BYTES
from app.study.pages.written import SUPPORT_FILE
from app.tabular.formats import counted
from app.tasks.asteroids.schedule import read_schedule

blueprint = Blueprint("materials", __name__)
MEDIA_FOLDER = "media"
NEEDED = ("consent.md", "debrief.md")


def media_names() -> list[str]:
    names = (*draft.names(f"{MEDIA_FOLDER}/**/*"), *draft.names("*.*"))
    return [name for name in names if media_type(name) and draft.is_editable(name)]


def step_to_add(step: Json) -> Contents:
    """A page or questionnaire that was begun from a visit becomes its last step."""
    return arranging.with_step(step, structure.undotted(request.args["to"])) if "to" in request.args else {}


def _used(values: Json, pages: list[str]) -> set[str]:
    """The files that a visit, step or condition names, and the media of the pages among them."""
    tables = list(structure.steps_within(values, ()))
    for _, scope in structure.scopes(values):
        tables += [changes for steps in scope.get("conditions", {}).values() for changes in steps.values()]
    used = {*NEEDED, SUPPORT_FILE}
    used |= {
        f"{page}-{visit.name}.md" for visit in structure.visits(values) for page in arranging.VISIT_PAGES
    }
    used |= {normpath(str(table.get(key))) for table in tables for key in ("file", "schedule")}
    used |= {f"{custom.FOLDER}/{table.get('instrument')}.toml" for table in tables}
    texts = [(draft.read(page) or b"").decode(errors="replace") for page in pages if page in used]
    return used | {normpath(name) for text in texts for name, _ in markup.references(text)}


@blueprint.get("/materials")
def show() -> str:
    pages = list(dict.fromkeys([*NEEDED, SUPPORT_FILE, *draft.names("*.md"), *options.own_pages()]))
    return render_template(
        "console/building/materials.html",
        pages=pages,
        questionnaires={name: f"{custom.FOLDER}/{name}.toml" for name in options.own_questionnaires()},
        media={name: path.stat().st_size for name in media_names() if (path := draft.path_of(name))},
        schedules=options.schedules(),
        used=_used(structure.values_of(), pages),
        needed=NEEDED,
        medium_of=markup.medium,
        suffixes=list(MEDIA_TYPES),
        limit=MAX_FILE_BYTES,
    )


@blueprint.get("/new/<any(page, questionnaire):kind>")
def begin(kind: str) -> ResponseReturnValue:
    """Its file is named after its title, and exists once it is saved."""
    title, to = request.args.get("title", "").strip(), request.args.get("to")
    letters = unicodedata.normalize("NFKD", title.casefold()).encode("ascii", "ignore").decode()
    stem = "_".join(re.findall(r"[a-z0-9]+", letters)[:3])[:30].lstrip("0123456789_") or kind
    if kind == "page":
        taken = [name.removesuffix(".md").lower() for name in draft.names("*.md")]
        name = arranging.free_name(stem, [*taken, *options.FRAMING_PAGES, "wary"])
        return redirect(url_for("console.build.pages.edit", name=f"{name}.md", title=title, to=to))
    name = arranging.free_name(stem, [*options.own_questionnaires(), *custom.BUILT_IN])
    return redirect(url_for("console.build.questionnaires.edit", name=name, title=title, to=to))


@blueprint.post("/media")
@takes_upload(MAX_TOTAL_BYTES)
def upload() -> ResponseReturnValue:
    given = list(filter(None, request.files.getlist("file")))
    files = dict(map(_as_medium, given))
    if not files or len(files) < len(given):
        raise WaryError("Two of these files have the same name." if files else "Choose a file first.")
    replaced = [name for name, content in files.items() if draft.read(name) not in (None, content)]
    draft.save(f"Uploaded {counted(len(files), 'file')}", files)
    flash(
        f"Put {counted(len(files), 'file')} in the draft."
        + f" {len(replaced)} had the name of an older one, which it replaces." * bool(replaced)
    )
    return redirect(url_for(".show", _anchor="media"), 303)


def _as_medium(file: FileStorage) -> tuple[str, bytes]:
    """Under a name that needs no escaping in a page."""
    given, content = PureWindowsPath(str(file.filename)), file.read(MAX_FILE_BYTES + 1)
    if not media_type(given.name):
        raise WaryError(f"“{given.name:.80}” is not a file that pages can use ({' '.join(MEDIA_TYPES)}).")
    if not 0 < len(content) <= MAX_FILE_BYTES:
        limit = f"over the limit of {MAX_FILE_BYTES // 10**6} MB. Compress or shorten it"
        raise WaryError(f"“{given.name:.80}” is {limit if content else 'empty'}.")
    return f"{MEDIA_FOLDER}/{_plain_stem(given)}{given.suffix.lower()}", content


def _plain_stem(given: PurePath) -> str:
    return re.sub(r"[^\w-]+", "-", unicodedata.normalize("NFC", given.stem)).strip("-")[:60] or "file"


@blueprint.post("/schedule")
def upload_schedule() -> ResponseReturnValue:
    with saved_upload() as (path, file_name):
        given = PureWindowsPath(file_name)
        try:
            read_schedule(path)
        except WaryError as error:
            raise WaryError(str(error).replace(str(path), given.name[:80])) from None
        name = f"{options.SCHEDULES_FOLDER}/{_plain_stem(given)}.json"
        draft.save(f"Uploaded {name}", {name: path.read_bytes()})
    flash(f"Put {name} in the draft. To use it, choose it in a step of the asteroid game.")
    return redirect(url_for(".show", _anchor="schedules"), 303)


@blueprint.get("/media/<path:name>")
def medium(name: str) -> Response:
    if not (media_type(name) and draft.is_editable(name) and (path := draft.path_of(name))):
        abort(404)
    response = send_file(path, media_type(name), download_name=PurePosixPath(name).name)
    if media_type(name) == "image/svg+xml":
        response.headers["Content-Security-Policy"] = SVG_POLICY
    return response


@blueprint.post("/materials")
def remove() -> ResponseReturnValue:
    name = request.form.get("remove", "")
    folders = f"{custom.FOLDER}/", f"{options.SCHEDULES_FOLDER}/"
    if name in NEEDED or not (name.endswith(".md") or name.startswith(folders) or media_type(name)):
        raise WaryError(f"“{name:.80}” can't be removed here.")
    draft.save(f"Removed {name}", {name: None})
    return redirect(url_for(".show"), 303)
