"""Withdrawing: from Help during the study, or later with the receipt code."""

from flask import Blueprint, make_response, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import or_, select

from app.db.codes import tidy_code
from app.db.protocols import stored_protocol
from app.db.tables import Run, db
from app.management import remnants
from app.management.edits import current_protocol
from app.management.erasure import erase
from app.participant.access import remember, remembered_run
from app.participant.pages import own_run
from app.recruiting.links import exit_of

blueprint = Blueprint("withdrawal", __name__)


@blueprint.get("/run/<pseudonym>/withdraw")
def from_run(pseudonym: str) -> str:
    """Its form carries the resume code, which no other site can know."""
    run = own_run(pseudonym)
    return render_template("participant/withdraw.html", protocol=stored_protocol(run.protocol_id), run=run)


@blueprint.route("/withdraw", methods=["GET", "POST"])
def by_code() -> ResponseReturnValue:
    typed = request.form.get("code")
    code = tidy_code(typed or "")
    # People who stopped part-way never saw a receipt code.
    if run := db.session.scalar(select(Run).where(or_(Run.receipt_code == code, Run.resume_code == code))):
        return _withdraw(run)
    page = render_template(
        "participant/withdraw.html", protocol=current_protocol()[1], wrong=typed is not None
    )
    return page, 200 if typed is None else 400


def _withdraw(run: Run) -> ResponseReturnValue:
    # They may be on the last page, and not yet have the code that pays them.
    protocol, way_out = stored_protocol(run.protocol_id), exit_of(run)
    in_this_browser = remembered_run() is run
    kept = erase(run.pseudonym, keep_pay=True, origin="participant")
    remnants.clear_soon()
    page = render_template("participant/withdrawn.html", protocol=protocol, kept=kept, exit=way_out)
    return remember(make_response(page), None) if in_this_browser else page
