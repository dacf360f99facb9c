from pathlib import Path

import click

from app.cli._study import study_argument


@click.command("init")
@study_argument
@click.option("--demo", is_flag=True, help="Write the short demo instead of the full protocol.")
def command(study: Path, demo: bool) -> None:
    """Start a study folder with the full published protocol."""
    from app.study.scaffold import write_study

    write_study(study, demo)
    click.echo(f"Wrote study.toml, consent.md and debrief.md in {study}.")
    click.echo(f"Try it with `wary serve {study}`. `wary check {study}` lists what to fill in.")
