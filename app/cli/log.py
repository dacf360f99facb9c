from pathlib import Path

import click

from app.cli._managing import echo_columns
from app.cli._study import opened, study_argument


@click.command("log")
@study_argument
def command(study: Path) -> None:
    """Print the log of exports, erasures, payments and changes."""
    from app.db import log
    from app.tabular.formats import moment

    with opened(study):
        echo_columns((moment(e.at), e.origin, e.action, e.detail) for e in reversed(log.entries()))
