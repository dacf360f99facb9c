from pathlib import Path

import click

from app.cli._study import opened, study_argument


@click.command("backup")
@study_argument
def command(study: Path) -> None:
    """Copy the database into the backups folder. Safe while serving."""
    from app.db.backups import back_up
    from app.management.erasure import ledger, scrub_backups

    with opened(study):
        scrub_backups(ledger())  # of people erased through another server
        click.echo(back_up())
