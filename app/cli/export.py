from pathlib import Path

import click

from app.cli._study import FOLDER, opened, study_argument


@click.command("export")
@study_argument
@click.option("--out", type=FOLDER, required=True, help="A new folder, or an earlier export to replace.")
@click.option("--include-simulated", is_flag=True, help="Add runs made by `wary simulate`.")
@click.option("--include-pilot", is_flag=True, help="Add pilot runs although the study has live ones.")
@click.option("--include-free-text", is_flag=True, help="Add typed answers, which may identify people.")
@click.option("--include-wording", is_flag=True, help="Put questionnaire wording in the codebook.")
@click.option("--last-run", type=int, hidden=True)  # for the console's jobs
def command(study: Path, out: Path, last_run: int | None, **options: bool) -> None:
    """Write the study's data as a Psych-DS dataset with a codebook."""
    from app.db import log
    from app.db.tables import db
    from app.export import ExportOptions, export_dataset
    from app.tabular.formats import counted

    with opened(study):
        summary = export_dataset(out, ExportOptions(**options), last_run=last_run)
        added = "".join(f", with {name}" for name in ExportOptions(**options).additions)
        log.record("export", f"A dataset of {counted(summary.participants)}{added}")
        db.session.commit()
    click.echo("\n".join([f"Exported to {out}.", *summary.notes]))
