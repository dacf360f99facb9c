from pathlib import Path
from typing import Any

import click

from app.cli._study import opened, study_argument


@click.command("launch")
@study_argument
@click.argument("status", type=click.Choice(["pilot", "live", "paused", "closed"]))
def command(study: Path, status: Any) -> None:
    """Go live, pause, close, or go back to pilot."""
    from app.management.launch import STATUSES, set_status

    with opened(study):
        set_status(status)
    click.echo(f"Status: {status}. {STATUSES[status]}")
