"""The pages that build a study. They change its draft, and only the review page publishes that."""

from typing import Any

from flask import Blueprint

from app.console.building import (
    links,
    materials,
    outline,
    pages,
    questionnaires,
    review,
    settings,
    start,
    summaries,
)
from app.management.building import draft

blueprint = Blueprint("build", __name__, url_prefix="/build")
for module in (materials, outline, pages, questionnaires, review, settings, start, summaries):
    blueprint.register_blueprint(module.blueprint)
blueprint.add_app_template_global(links.located)


@blueprint.context_processor
def context() -> dict[str, Any]:
    return {"draft": draft, "links": links}
