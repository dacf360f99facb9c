"""What the commands on a study folder share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from flask import Flask

FOLDER = click.Path(file_okay=False, path_type=Path)
study_argument = click.argument("study", type=FOLDER)


@contextmanager
def opened(study: Path) -> Iterator["Flask"]:
    """The study's application, with its database open."""
    from sqlalchemy import exc

    from app.db.tables import db
    from app.factory import create_app

    try:
        app = create_app(study)
        with app.app_context():
            try:
                yield app
            finally:
                db.session.close()
                db.engine.dispose()  # so SQLite empties its log, and workers inherit no connection
    except exc.OperationalError as error:
        raise click.ClickException(
            f"The database failed: {error.orig}. Put that right, then try again."
        ) from None
