"""The dataset, the ID key, analyses, and the log of who took what."""

from dataclasses import fields
from typing import Literal

from flask import Blueprint, Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.console.frame import download
from app.db import log
from app.errors import WaryError
from app.export import ExportOptions
from app.management import jobs, people
from app.management.id_key import id_key

blueprint = Blueprint("data", __name__)

LOG_PAGE_SIZE = 200
# A report is one file with its styles inside. Sandboxed, it can't act as the signed-in researcher.
REPORT_POLICY = (
    "sandbox; default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
)
SHELF = "<any(downloads, analyses):shelf>"


def _options() -> ExportOptions:
    return ExportOptions(**{field.name: field.name in request.form for field in fields(ExportOptions)})


@blueprint.get(f"/{SHELF}")
def show(shelf: jobs.Shelf) -> str:
    return render_template(
        f"console/{shelf}.html", shelf=shelf, jobs=jobs.jobs(shelf), kinds=people.kind_counts()
    )


@blueprint.post(f"/{SHELF}")
def start(shelf: jobs.Shelf) -> ResponseReturnValue:
    if shelf == "downloads":
        jobs.start_export(_options())
    else:
        jobs.start_analysis(_options(), quick=request.form.get("method") == "quick")
    return redirect(url_for(".show", shelf=shelf), 303)


@blueprint.post(f"/{SHELF}/<name>/discard")
def discard(shelf: jobs.Shelf, name: str) -> ResponseReturnValue:
    jobs.discard(jobs.get_job(shelf, name))
    return redirect(url_for(".show", shelf=shelf), 303)


def _finished(shelf: jobs.Shelf, name: str) -> jobs.Job:
    job = jobs.get_job(shelf, name)
    if job.state != "done":
        raise WaryError("That has not finished.")
    return job


@blueprint.get(f"/{SHELF}/<name>/zip")
def archive(shelf: jobs.Shelf, name: str) -> Response:
    job, what = _finished(shelf, name), "dataset" if shelf == "downloads" else "analysis"
    log.commit("export", ", ".join([f"Downloaded the {what} {job.name}", *job.notes]))
    return download(job.folder / jobs.ARCHIVE, f"{what}-{job.name}.zip")


@blueprint.get("/analyses/<name>/report")
def report(name: str) -> ResponseReturnValue:
    page = (_finished("analyses", name).folder / jobs.REPORT).read_bytes()
    return page, {"Content-Security-Policy": REPORT_POLICY}


@blueprint.post("/id-key.<any(xlsx, csv):kind>")
def key(kind: Literal["xlsx", "csv"]) -> Response:
    return download(id_key(kind), f"id-key.{kind}")


@blueprint.get("/log")
def audit() -> str:
    page = min(max(request.args.get("page", 1, type=int), 1), 10**6)
    entries = log.entries(LOG_PAGE_SIZE + 1, (page - 1) * LOG_PAGE_SIZE)
    more = len(entries) > LOG_PAGE_SIZE
    return render_template("console/log.html", entries=entries[:LOG_PAGE_SIZE], page=page, pages=page + more)
