from pathlib import Path

import click

from app.cli._managing import echo_columns, url_option
from app.cli._study import opened, study_argument


@click.command("links")
@study_argument
@url_option
@click.option("--all", "every", is_flag=True, help="Also for platforms that study.toml does not list.")
def command(study: Path, url: str, every: bool) -> None:
    """Print the recruitment links, and where each outcome leads."""
    from app.management.launch import links

    with opened(study):
        found = [link for link in links(url) if link.accepted or every]
    for link in found:
        click.secho(link.label + ("" if link.accepted else " (not in study.toml's recruiter)"), bold=True)
        exits = [
            (f"  {outcome}", "  ".join(filter(None, (way.code, way.url))) or "–")
            for outcome, way in link.exits.items()
        ]
        echo_columns([("  Study link", link.entry), ("  Pilot link", link.pilot), *exits])
