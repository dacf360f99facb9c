"""What the console's pages share: their template helpers, downloads, and the page for a refusal."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from flask import Blueprint, Response, render_template, request, send_file
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import RequestEntityTooLarge

from app.db.connections import the_study
from app.db.tables import db
from app.errors import IN_CONSOLE, WaryError
from app.management import people, remnants
from app.management.edits import current_protocol
from app.payments import batches, rules
from app.recruiting.platforms import RECRUITERS
from app.tabular import formats
from app.web.responses import Refusal, refuse

ABOUT_A_FIELD = re.compile(r"- |study\.toml[:,] ")


def attach(blueprint: Blueprint) -> None:
    blueprint.before_request(_enter)
    blueprint.teardown_request(_leave)
    blueprint.context_processor(_context)
    blueprint.register_error_handler(WaryError, _refuse)
    blueprint.register_error_handler(RequestEntityTooLarge, _refuse_size)
    for helper in (formats.duration, formats.money, formats.moment, formats.counted):
        blueprint.add_app_template_filter(helper)
    blueprint.add_app_template_global(generate_csrf, "csrf_token")


def _leave(_error: BaseException | None) -> None:
    IN_CONSOLE.set(False)  # the thread goes on to other requests


def _enter() -> None:
    IN_CONSOLE.set(True)


def _context() -> dict[str, Any]:
    study = current_protocol()[1]
    return {
        "details": study.details,
        "visit_names": [protocol.visit.name for protocol in study.visits],
        "symbol": study.details.pay.symbol,
        "study_status": the_study().status,
        "pending_erasures": remnants.pending,
        "FLAGS": study.flags,
        "STATUSES": people.STATUSES,
        "RECRUITERS": RECRUITERS,
        "PURPOSES": rules.PURPOSES,
        "LIST_STATES": batches.STATES,
    }


def _refuse(error: Exception) -> ResponseReturnValue:
    db.session.rollback()
    lines = str(error).splitlines()
    first = next((n for n, line in enumerate(lines) if ABOUT_A_FIELD.match(line)), len(lines))
    return render_template("console/refused.html", error="\n".join(lines[:first]), to_do=lines[first:]), 400


def _refuse_size(_error: Exception) -> ResponseReturnValue:
    megabytes = (request.max_content_length or 0) / 10**6
    message = f"This page takes uploads of up to {megabytes:.3g} MB. Is it the right file?"
    return refuse(Refusal(413, "too_large", "That file is too large", message))


def download(content: bytes | Path | IO[bytes], name: str) -> Response:
    """A path is sent from disk a piece at a time, and its download can be resumed."""
    source = io.BytesIO(content) if isinstance(content, bytes) else content
    response = send_file(source, as_attachment=True, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response


def _chosen_file() -> FileStorage:
    if not (file := request.files.get("file")):
        raise WaryError("Choose a file first.")
    return file


@contextmanager
def saved_upload() -> Iterator[tuple[Path, str]]:
    """Where the form's file lies for now, and its name. For one too large to hold in memory."""
    file = _chosen_file()
    with TemporaryDirectory() as scratch:
        file.save(path := Path(scratch, "upload"))
        yield path, str(file.filename)


def upload() -> tuple[bytes, str]:
    """The content and name of the form's file."""
    file = _chosen_file()
    return file.read(), str(file.filename)
