from pathlib import Path

import click

from app.cli._study import FOLDER, opened

DEMO_FOLDER = Path("wary-demo")


@click.command("serve")
@click.argument("study", type=FOLDER, required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--url",
    envvar="WARY_URL",
    show_envvar=True,
    help="Behind a proxy, the address that participants use, such as https://lab.example.org/study/.",
)
@click.option(
    "--trust-proxy",
    is_flag=True,
    help="Without --url, take the address from a proxy's X-Forwarded-Proto, -Host and -Prefix headers.",
)
def command(study: Path | None, port: int, host: str, url: str | None, trust_proxy: bool) -> None:
    """Serve a study. With no folder, a short demo kept in ./wary-demo.

    A folder that is empty or missing gets a new study, to build in the console.
    """
    from app.web.server import listen, local_address, serve

    listener = listen(host, port)

    from app.db.connections import the_study
    from app.factory import with_routes
    from app.management import upkeep
    from app.management.account import has_password, password_link
    from app.management.building.starts import is_empty, write_blank
    from app.management.edits import current_protocol
    from app.recruiting.links import recruitment_link
    from app.study.scaffold import write_study
    from app.web.logs import keep_logs_private
    from app.web.proxy import behind_proxy, public_address

    keep_logs_private()
    address = public_address(url) if url else local_address(listener)
    if study is None:
        study = DEMO_FOLDER
        if not (study / "study.toml").exists():
            write_study(study, demo=True)
    is_new = is_empty(study)
    if is_new:
        write_blank(study)
    with opened(study) as app:
        status = the_study().status
        lines = [
            f"{current_protocol()[1].details.title} ({status}); data in {study}",
            f"  {study} had no study, so this is a new one. Open the console to build it."
            if is_new
            else f"  Take part:  {recruitment_link(address, 'plain', pilot=status != 'pilot')}",
            f"  Console:    {address}console/"
            if has_password()
            else f"  Console:    {password_link(address)}\n              (works once, to set your password)",
            "Press Ctrl+C to stop.",
        ]
    serve(
        behind_proxy(with_routes(app), url, trust_proxy),
        listener,
        lambda: click.echo("\n".join(lines)),
        lambda: upkeep.start(app),
    )
