"""Proof that a request belongs to a run: a cookie for pages, and the same token in a header for uploads.

A page keeps the token it was served with, so its uploads stay with its run whatever the cookie becomes.
"""

from flask import request
from sqlalchemy import select
from werkzeug import Response

from app.db.tables import Run, db
from app.web.signatures import sign, signature, unsign

COOKIE_DAYS = 30


def run_token(run: Run) -> str:
    return sign("run", run.pseudonym)


def _cookie_name() -> str:
    # Cookies ignore ports, so studies that share a host need names of their own.
    return f"wary_run_{signature('cookie')[:8]}"


def remember(response: Response, run: Run | None) -> Response:
    response.set_cookie(
        _cookie_name(),
        run_token(run) if run else "",
        max_age=COOKIE_DAYS * 86400 if run else 0,
        path=request.script_root or "/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


def remembered_run() -> Run | None:
    pseudonym = unsign("run", request.cookies.get(_cookie_name(), ""))
    return db.session.scalar(select(Run).filter_by(pseudonym=pseudonym)) if pseudonym else None
