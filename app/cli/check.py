from pathlib import Path

import click

from app.cli._study import study_argument


@click.command("check")
@study_argument
def command(study: Path) -> None:
    """Say what stands between a study and going live."""
    from app.study.loading import load_protocol
    from app.study.readiness import facts, problems

    protocol = load_protocol(study)
    click.echo("\n".join([protocol.details.title, *facts(protocol), ""]))
    if found := problems(protocol):
        click.echo("\n".join(["Before it can go live:", *(f"- {line}" for line in found)]))
        raise SystemExit(1)
    click.echo("Ready to go live.")
