"""Exporting the data, and keeping them safe."""

from pathlib import Path

import click

from app.cli._study import FOLDER, echo_columns, opened, study_argument, study_command


@study_command("export")
@click.option("--out", type=FOLDER, required=True, help="A new folder, or an earlier export to replace.")
@click.option("--include-simulated", is_flag=True, help="Add runs made by `wary simulate`.")
@click.option("--include-pilot", is_flag=True, help="Add pilot runs although the study has live ones.")
@click.option("--include-free-text", is_flag=True, help="Add typed answers, which may identify people.")
@click.option("--include-wording", is_flag=True, help="Put questionnaire wording in the codebook.")
@click.option("--last-run", type=int, hidden=True)  # for the console's jobs
def export(out: Path, last_run: int | None, **options: bool) -> None:
    """Write the study's data as a Psych-DS dataset with a codebook."""
    from app.db import log
    from app.export import ExportOptions, export_dataset
    from app.tabular.formats import counted

    summary = export_dataset(out, ExportOptions(**options), last_run=last_run)
    added = "".join(f", with {name}" for name in ExportOptions(**options).additions)
    log.commit("export", f"A dataset of {counted(summary.participants)}{added}")
    click.echo("\n".join([f"Exported to {out}.", *summary.notes]))


@study_command("id-key")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), required=True, help="A .csv or .xlsx."
)
def write_id_key(out: Path) -> None:
    """Write the key from pseudonyms to recruiters' IDs."""
    from app.management.id_key import id_key

    out.touch(mode=0o600)
    out.write_bytes(id_key("xlsx" if out.suffix.lower() == ".xlsx" else "csv"))
    click.echo(f"Wrote {out}. Keep it apart from the data, and never share it.")


@study_command("log")
def show_log() -> None:
    """Print the log of exports, erasures, payments and changes."""
    from app.db import log
    from app.tabular.formats import moment

    echo_columns((moment(e.at), e.origin, e.action, e.detail) for e in reversed(log.entries()))


@study_command("backup")
def backup() -> None:
    """Copy the database into the backups folder. Safe while serving."""
    from app.db.backups import back_up

    click.echo(back_up())


@study_command("restore")
@click.argument("backup", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--discard-newer", is_flag=True, help="Go ahead although later work would be discarded.")
def restore_backup(backup: Path, discard_newer: bool) -> None:
    """Replace the database with a backup. Erased people stay erased."""
    from app.management.storage import restore

    replaced = restore(backup, discard_newer)
    click.echo(f"Restored {backup}. What it replaced is in {replaced}.")


@click.command("rehome")
@study_argument
def rehome(study: Path) -> None:
    """Tell a study's PostgreSQL database that its folder has moved here."""
    with opened(study, rehome=True):
        click.echo(f"The study is now run from {study.resolve()}.")
