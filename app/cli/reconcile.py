from pathlib import Path

import click

from app.cli._columns import columns_option
from app.cli._managing import echo_columns
from app.cli._study import opened, study_argument


@click.command("reconcile")
@study_argument
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@columns_option
def command(study: Path, file: Path, columns: dict[str, str]) -> None:
    """Compare Prolific's demographic export with the study's records."""
    from app.payments import reconciliation

    with opened(study), file.open("rb") as source:
        found = reconciliation.compare(source.read(reconciliation.MAX_BYTES + 1), file.name, columns)
    for note in found.notes:
        click.echo(note, err=True)
    click.echo(f"People in the file: {found.submissions}. With a record here: {found.matched}.")
    for problem, mismatches in found.mismatches.items():
        title, advice = reconciliation.PROBLEMS[problem]
        click.secho(f"\n{title} ({len(mismatches)})", bold=True)
        click.echo(advice)
        echo_columns((f"  {one.person_id}", one.pseudonym or "–", one.detail) for one in mismatches)
    if not found.mismatches:
        click.echo("There are no mismatches.")
