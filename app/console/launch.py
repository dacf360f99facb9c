"""The launch page: checks, previews, links and the study's status."""

from urllib.parse import urlsplit

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.database import study_folder
from app.management import launch
from app.protocols import current_protocol
from app.study.readiness import facts
from app.tables import StudyStatus

blueprint = Blueprint("launch", __name__, url_prefix="/launch")


@blueprint.get("")
def show() -> str:
    protocol = current_protocol()[1]
    return render_template(
        "console/launch.html",
        protocol=protocol,
        folder=study_folder(),
        readiness=launch.readiness(),
        facts=facts(protocol),
        statuses=launch.STATUSES,
        links=launch.links(request.url_root),
        previews=launch.previews(request.url_root, protocol),
        only_here=urlsplit(request.url_root).hostname in ("localhost", "127.0.0.1", "::1"),
    )


@blueprint.post("/<any(pilot, live, paused, closed):status>")
def set_status(status: StudyStatus) -> ResponseReturnValue:
    launch.set_status(status)
    flash(f"The study is now {'in pilot' if status == 'pilot' else status}. {launch.STATUSES[status]}")
    return redirect(url_for(".show"), 303)
