"""What the commands on a study folder share."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from flask import Flask

OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at the default, a tenth of imports and exports goes on collecting
FOLDER = click.Path(file_okay=False, path_type=Path)
study_argument = click.argument("study", type=FOLDER)


@contextmanager
def opened(study: Path) -> Iterator["Flask"]:
    """The study's application, with its database open."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    from sqlalchemy import exc

    from app.factory import create_app

    try:
        app = create_app(study)
        with app.app_context():
            yield app
    except exc.OperationalError as error:
        raise click.ClickException(
            f"The database failed: {error.orig}. Put that right, then try again."
        ) from None
