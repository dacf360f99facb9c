"""The two calls that a step's page makes."""

from flask import Blueprint, render_template, request
from pydantic import Field, ValidationError

from app.database import the_study
from app.participant import recording
from app.participant.access import unsign
from app.participant.place import Numbered, Place, explain
from app.responses import Refusal
from app.steps import Json, Schema

blueprint = Blueprint("api", __name__, url_prefix="/api")
MAX_RECORDS = 200


class Upload(Schema):
    step: int = Field(ge=0, le=1000)
    writer: str = Field(pattern=r"^[A-Za-z0-9-]{1,64}$")
    records: list[Numbered] = Field([], max_length=MAX_RECORDS)


def read_upload() -> Upload:
    try:
        return Upload.model_validate_json(request.get_data())
    except ValidationError as error:
        raise Refusal(400, "malformed", "Malformed", explain(error)) from None


def acknowledgement(place: Place) -> Json:
    step = place.step
    view = step.view(place.state)
    if step.template and not place.done:
        view = view | {"html": render_template(step.template, view=view, setup=step.setup())}
    return {
        "next_seq": place.next_seq,
        "view": view,
        "progress": step.progress(place.state),
        "done": place.done,
    }


def _pseudonym() -> str:
    token = request.headers.get("Wary-Token", "")
    if pseudonym := unsign("run", token) or (the_study() and unsign("run", token)):  # with the secret re-read
        return pseudonym
    raise Refusal(403, "forbidden", "Forbidden", "This request does not belong to a run of this study.")


@blueprint.post("/open")
def open_step() -> Json:
    pseudonym, upload = _pseudonym(), read_upload()
    recording.claim(pseudonym, upload.step, upload.writer)
    return acknowledgement(recording.record(pseudonym, upload.step, upload.writer, ()))


@blueprint.post("/records")
def records() -> Json:
    pseudonym, upload = _pseudonym(), read_upload()
    return acknowledgement(recording.record(pseudonym, upload.step, upload.writer, upload.records))
