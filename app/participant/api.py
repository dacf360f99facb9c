"""The two calls that a step's page makes."""

from flask import Blueprint, Response, render_template, request
from pydantic import Field, ValidationError
from pydantic_core import to_json

from app.db.connections import the_study
from app.db.tables import db
from app.participant import recording, throttle
from app.participant.place import Numbered, Place, explain
from app.steps import Json, Schema
from app.web.responses import Refusal
from app.web.signatures import unsign

blueprint = Blueprint("api", __name__, url_prefix="/api")
MAX_RECORDS = 200


class Upload(Schema):
    step: int = Field(ge=0, le=1000)
    writer: str = Field(pattern=r"^[A-Za-z0-9-]{1,64}$")
    records: list[Numbered] = Field([], max_length=MAX_RECORDS)


def read_upload() -> Upload:
    body = request.get_data()
    if len(body) < (request.content_length or 0):
        # Not "malformed", on which a page would set a good record aside.
        raise Refusal(408, "cut_short", "Cut short", "Only part of the upload arrived. Send it again.")
    try:
        return Upload.model_validate_json(body)
    except ValidationError as error:
        raise Refusal(400, "malformed", "Malformed", explain(error)) from None


def acknowledgement(place: Place) -> Json:
    step = place.step
    view = step.view(place.state)
    if step.template and not place.done:
        view = view | {"html": render_template(step.template, view=view, setup=step.setup())}
    return {
        "next_seq": place.next_seq,
        "author": place.author,
        "view": view,
        "progress": step.progress(place.state),
        "done": place.done,
    }


def _pseudonym() -> str:
    token = request.headers.get("Wary-Token", "")
    if not (pseudonym := unsign("run", token)):
        the_study()  # re-reads the secret
        db.session.close()
        pseudonym = unsign("run", token)
    if not pseudonym:
        raise Refusal(403, "forbidden", "Forbidden", "This request does not belong to a run of this study.")
    throttle.admit(pseudonym)
    return pseudonym


@blueprint.post("/open")
def open_step() -> Json:
    pseudonym, upload = _pseudonym(), read_upload()
    recording.claim(pseudonym, upload.step, upload.writer)
    return acknowledgement(recording.record(pseudonym, upload.step, upload.writer, ()))


@blueprint.post("/records")
def records() -> Response:
    pseudonym, upload = _pseudonym(), read_upload()
    place = recording.record(pseudonym, upload.step, upload.writer, upload.records)
    return Response(to_json(acknowledgement(place)), content_type="application/json")
