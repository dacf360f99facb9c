"""A route for load balancers and uptime monitors."""

import shutil

from flask import Blueprint

from app.db.connections import study_folder, the_study
from app.web.responses import Refusal

blueprint = Blueprint("health", __name__)
LEAST_FREE_BYTES = 50 * 10**6


@blueprint.get("/health")
def health() -> dict[str, str]:
    the_study()
    if shutil.disk_usage(study_folder()).free < LEAST_FREE_BYTES:
        raise Refusal(503, "disk_full", "The disk is nearly full", "Free some space on the study's disk.")
    return {"status": "ok"}
