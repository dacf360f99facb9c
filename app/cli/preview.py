from pathlib import Path

import click

from app.cli._managing import echo_columns, url_option
from app.cli._study import opened, study_argument


@click.command("preview")
@study_argument
@url_option
def command(study: Path, url: str) -> None:
    """Print links that play each step and save nothing.

    The study must be served, and they ask for the console's password.
    """
    from app.management.edits import current_protocol
    from app.management.launch import previews

    with opened(study):
        echo_columns((step.name, step.condition, step.url) for step in previews(url, current_protocol()[1]))
