from pathlib import Path

import click

from app.cli._study import opened, study_argument


@click.command("restore")
@study_argument
@click.argument("backup", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--discard-newer", is_flag=True, help="Go ahead although later work would be discarded.")
def command(study: Path, backup: Path, discard_newer: bool) -> None:
    """Replace the database with a backup. Erased people stay erased."""
    from app.db.restore import restore

    with opened(study):
        replaced = restore(backup, discard_newer)
    click.echo(f"Restored {backup}. What it replaced is in {replaced}.")
