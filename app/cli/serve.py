from pathlib import Path

import click

from app.cli._study import FOLDER, opened

DEMO_FOLDER = Path("wary-demo")


@click.command("serve")
@click.argument("study", type=FOLDER, required=False)
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
def command(study: Path | None, port: int, host: str) -> None:
    """Serve a study. With no folder, a five-minute demo kept in ./wary-demo."""
    from app.database import the_study
    from app.management.account import has_password, password_link
    from app.participant.entry import recruitment_link
    from app.protocols import current_protocol
    from app.serving import serve
    from app.study.scaffold import write_study

    if study is None:
        study = DEMO_FOLDER
        if not (study / "study.toml").exists():
            write_study(study, demo=True)
    address = f"http://{host}:{port}/"
    with opened(study) as app:
        status = the_study().status
        lines = [
            f"{current_protocol()[1].details.title} ({status}); data in {study}",
            f"  Take part:  {recruitment_link(address, 'plain', pilot=status != 'pilot')}",
            f"  Console:    {address}console/"
            if has_password()
            else f"  Console:    {password_link(address)}\n              (works once, to set your password)",
            "Press Ctrl+C to stop.",
        ]
    serve(app, host, port, lambda: click.echo("\n".join(lines)))
