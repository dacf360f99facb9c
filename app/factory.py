"""Assemble the Flask application for one study folder."""

from pathlib import Path

from flask import Flask

from app import console, participant
from app.management.startup import open_database
from app.participant import shortcut, withdrawal
from app.paths import TEMPLATES
from app.study.loading import require_study
from app.web import assets, health, responses

MAX_BODY_BYTES = 256 * 1024


def create_app(folder: Path) -> Flask:
    require_study(folder)
    folder = folder.resolve()
    app = Flask("wary", static_folder=None, template_folder=TEMPLATES, instance_path=str(folder))
    app.config.update(STUDY_FOLDER=folder, MAX_CONTENT_LENGTH=MAX_BODY_BYTES)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    open_database(app, folder)
    for blueprint in (responses.blueprint, assets.blueprint, *participant.BLUEPRINTS, withdrawal.blueprint):
        app.register_blueprint(blueprint)
    app.register_blueprint(health.blueprint)
    console.install(app)
    shortcut.install(app)
    return app
