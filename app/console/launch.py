"""The launch page: checks, previews, links and the study's status."""

from urllib.parse import urlsplit

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.db.connections import study_folder
from app.db.tables import StudyStatus
from app.management import launch
from app.management.building import draft
from app.management.edits import current_protocol
from app.management.prolific import following
from app.management.readiness import facts
from app.recruiting.links import doors

blueprint = Blueprint("launch", __name__, url_prefix="/launch")


@blueprint.get("")
def show() -> str:
    protocol = current_protocol()[1]
    return render_template(
        "console/launch.html",
        protocol=protocol,
        folder=study_folder(),
        readiness=launch.readiness(),
        has_draft=bool(draft.changes()),
        trial_link=doors(protocol)[0].link(request.url_root, "plain", pilot=True),
        facts=facts(protocol),
        statuses=launch.STATUSES,
        links=launch.links(request.url_root),
        previews=[(visit, launch.previews(request.url_root, visit)) for visit in protocol.visits],
        only_here=urlsplit(request.url_root).hostname in ("localhost", "127.0.0.1", "::1"),
    )


@blueprint.post("/<any(pilot, live, paused, closed):status>")
def set_status(status: StudyStatus) -> ResponseReturnValue:
    there = following.set_status(status)
    flash(
        f"The study is now {'in pilot' if status == 'pilot' else status}. {launch.STATUSES[status]} {there}"
    )
    return redirect(url_for(".show"), 303)
