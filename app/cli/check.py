from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli._study import opened, study_argument

if TYPE_CHECKING:
    from app.study.protocol import Protocol


@click.command("check")
@study_argument
def command(study: Path) -> None:
    """Say what stands between a study and going live."""
    from app.management.readiness import facts, problems
    from app.study.loading import load_protocol

    protocol = load_protocol(study)
    click.echo("\n".join([protocol.details.title, *facts(protocol), ""]))
    if found := _broken_promises(study, protocol) + problems(protocol):
        click.echo("\n".join(["Before it can go live:", *(f"- {line}" for line in found)]))
        raise SystemExit(1)
    click.echo("Ready to go live.")


def _broken_promises(study: Path, protocol: "Protocol") -> list[str]:
    from app.paths import has_database

    if not has_database(study):  # and checking must not make one
        return []
    from app.db.connections import the_study
    from app.management.edits import broken_promises

    with opened(study):
        return broken_promises(protocol, the_study())
