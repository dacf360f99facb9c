"""Assemble the Flask application for one study folder."""

from pathlib import Path

from flask import Flask

from app import console, participant
from app.management.storage import open_study
from app.web import assets, health, language, responses

MAX_BODY_BYTES = 256 * 1024


def create_app(folder: Path) -> Flask:
    return with_routes(open_study(folder))


def with_routes(app: Flask) -> Flask:
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    common = language.blueprint, responses.blueprint, health.blueprint, assets.blueprint
    for blueprint in (*common, *participant.BLUEPRINTS):
        app.register_blueprint(blueprint)
    console.install(app)
    return app
