"""The pages of a run that has begun."""

from dataclasses import asdict

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from app.db.connections import the_study
from app.db.protocols import stored_protocol
from app.db.runs import plans_of, step_of
from app.db.tables import Run
from app.management.edits import current_protocol
from app.participant.access import remembered_run, run_token
from app.recruiting.links import exit_of
from app.steps import Json
from app.study.protocol import AnyStep, Protocol
from app.web.responses import Refusal, markdown

blueprint = Blueprint("pages", __name__, url_prefix="/run/<pseudonym>")


def own_run(pseudonym: str) -> Run:
    """The address names the run too, so a tab can't slip into the run of a later visitor."""
    the_study()  # re-reads the secret that the cookie is checked with
    run = remembered_run()
    if run and run.pseudonym == pseudonym:
        return run
    message = (
        "This browser has no cookie for your run: cookies may be blocked, or someone else has started here "
        "since. Allow cookies for this site, then open your study link again or enter your resume code. "
        "Your progress is safe."
    )
    contact = current_protocol()[1].details.contact
    raise Refusal(403, "no_cookie", "We can't tell that it's you", message, contact=contact, resume=True)


@blueprint.get("/begin")
def begin(pseudonym: str) -> str:
    run = own_run(pseudonym)
    return render_template("participant/begin.html", run=run, protocol=stored_protocol(run.protocol_id))


@blueprint.get("")
def current(pseudonym: str) -> ResponseReturnValue:
    run = own_run(pseudonym)
    protocol = stored_protocol(run.protocol_id)
    if run.status == "screened_out":
        return redirect(url_for(".finish", pseudonym=pseudonym))
    if run.status == "complete":
        return render_template("participant/debrief.html", run=run, protocol=protocol)
    if the_study().status == "closed" and run.kind != "simulated":
        message = "What you did is saved. Please get in touch to be paid for your time."
        raise Refusal(403, "closed", "This study has closed", message, contact=protocol.details.contact)

    minutes = [plan.minutes for plan in plans_of(run)]
    link = {
        "open": url_for("api.open_step"),
        "records": url_for("api.records"),
        "token": run_token(run),
        "step": run.step_index,
        "outbox": f"wary:{run.pseudonym}:{run.step_index}",
    }
    return step_page(
        protocol,
        step_of(run, run.step_index),
        link,
        span=(sum(minutes[: run.step_index]) / sum(minutes), minutes[run.step_index] / sum(minutes)),
        position=f"Part {run.step_index + 1} of {len(minutes)}",
        run=run,
    )


def step_page(
    protocol: Protocol, step: AnyStep, link: Json, span: tuple[float, float], position: str, run: Run | None
) -> str:
    """`span` is where the step starts on the progress bar, and its share of it."""
    briefing = step.briefing()
    page = {
        "title": step.title(),
        "link": link,
        "span": span,
        "setup": step.setup(),
        "currency": protocol.details.pay.symbol,
        "briefing": briefing
        and {
            "pages": [markdown(protocol.fill(text)) for text in briefing.pages],
            "questions": [asdict(question) for question in briefing.questions],
        },
    }
    return render_template(
        "participant/step.html", protocol=protocol, step=step, page=page, position=position, run=run
    )


@blueprint.get("/finish")
def finish(pseudonym: str) -> ResponseReturnValue:
    run = own_run(pseudonym)
    if run.status == "in_progress":
        return redirect(url_for(".current", pseudonym=pseudonym))
    protocol = stored_protocol(run.protocol_id)
    return render_template("participant/exit.html", protocol=protocol, run=run, exit=exit_of(run))
