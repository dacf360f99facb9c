"""Uploading a lab's own task, what Wary found in it, and removing it."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.console import building
from app.console.access import takes_upload
from app.console.frame import saved_upload
from app.db import log
from app.errors import WaryError
from app.management.building import uploads
from app.settings.archives import MAX_ARCHIVE_BYTES

blueprint = Blueprint("tasks", __name__, url_prefix="/tasks")
blueprint.context_processor(building.context)


@blueprint.route("", methods=["GET", "POST"])
@takes_upload(MAX_ARCHIVE_BYTES)
def show() -> ResponseReturnValue:
    error = None
    if request.method == "POST":
        name, page, keep = (request.form.get(key, "").strip() for key in ("name", "page", "keep"))
        try:
            with saved_upload() as (path, file_name):
                patterns = [pattern.strip() for pattern in keep.split(",") if pattern.strip()]
                name, is_known = uploads.add_task(path, file_name, name.lower(), page, patterns)
            log.commit("task", f"Uploaded the task {name}")
            what = "a new version of" if is_known else "the task"
            flash(f"Uploaded {what} {name}. Read what Wary found below.")
            return redirect(url_for(".show"), 303)
        except WaryError as refusal:
            error = refusal
    return render_template("console/tasks.html", error=error, tasks=uploads.tasks()), 400 if error else 200


@blueprint.post("/<task>/remove")
def remove(task: str) -> ResponseReturnValue:
    uploads.remove_task(task)
    flash(f"The draft no longer has the task {task}, or its steps. The data that it collected stay.")
    return redirect(url_for(".show"), 303)


@blueprint.post("/<task>/remove-summaries")
def remove_summaries(task: str) -> ResponseReturnValue:
    uploads.remove_summaries(task)
    return redirect(url_for(".show"), 303)
