"""Approvals, bonuses, and the comparison with Prolific's records."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.console.frame import download, upload
from app.errors import WaryError
from app.management import people
from app.payments import batches, payees, reconciliation

blueprint = Blueprint("pay", __name__, url_prefix="/pay")


@blueprint.get("")
def show() -> str:
    kind = people.kind_to_show(request.args.get("kind"))
    everyone, listed = payees.payees(), payees.ledger()
    dues = batches.dues(kind, everyone)
    return render_template(
        "console/pay.html",
        kind=kind,
        kinds=people.kind_counts(),
        purposes=payees.PURPOSES,
        dues=dues,
        inattentive=batches.inattentive(dues),
        unpaid_pilots=sum(p.kind == "pilot" and bool(p.due(listed[p.fingerprint])) for p in everyone),
        has_ids=any(payee.kind == kind for payee in everyone),
        held=[payee for payee in everyone if payee.held and not payee.withdrawn],
        withdrawn=[(p, p.is_unpaid(listed[p.fingerprint])) for p in everyone if p.withdrawn],
        history=batches.history(),
    )


@blueprint.post("/<any(approvals, bonuses, partial):purpose>")
def make(purpose: str) -> ResponseReturnValue:
    only = request.form.get("recruiter", ""), request.form.get("study_id", "")
    [made] = batches.make_batches(people.kind_to_show(request.form.get("kind")), purpose, only)
    return redirect(url_for(".batch", number=made.id), 303)


@blueprint.get("/lists/<int:number>")
def batch(number: int) -> str:
    found = batches.get_batch(number)
    lines = batches.lines_of(found)
    listed = next(count for other, count, _ in batches.history() if other is found)
    return render_template(
        "console/batch.html",
        batch=found,
        lines=lines,
        erased=listed - len(lines),
        text=batches.file_text(found, lines),
        purposes=payees.PURPOSES,
    )


@blueprint.post("/lists/<int:number>/file")
def file(number: int) -> Response:
    found = batches.get_batch(number)
    return download(batches.fetch(found).encode(), batches.file_name(found))


@blueprint.post("/lists/<int:number>/<any(paid, unpaid):state>")
def mark(number: int, state: str) -> ResponseReturnValue:
    batches.mark_paid(batches.get_batch(number), state == "paid")
    flash(f"List {number} is marked as {state}.")
    return redirect(url_for(".show"), 303)


@blueprint.route("/prolific", methods=["GET", "POST"])
def compare() -> ResponseReturnValue:
    comparison = error = None
    if request.method == "POST":
        try:
            comparison = reconciliation.compare(*upload())
        except WaryError as refusal:
            error = refusal
    page = render_template(
        "console/prolific.html", comparison=comparison, error=error, problems=reconciliation.PROBLEMS
    )
    return page, 400 if error else 200
