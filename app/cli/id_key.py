from pathlib import Path

import click

from app.cli._study import opened, study_argument


@click.command("id-key")
@study_argument
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="A .csv or .xlsx."
)
def command(study: Path, out: Path) -> None:
    """Write the key from pseudonyms to recruiters' IDs."""
    from app.management.id_key import id_key

    with opened(study):
        out.touch(mode=0o600)
        out.write_bytes(id_key("xlsx" if out.suffix.lower() == ".xlsx" else "csv"))
    click.echo(f"Wrote {out}. Keep it apart from the data, and never share it.")
