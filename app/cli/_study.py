"""What the commands on a study folder share."""

import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from flask import Flask

FOLDER = click.Path(file_okay=False, path_type=Path)
study_argument = click.argument("study", type=FOLDER)


@contextmanager
def opened(study: Path, rehome: bool = False) -> Iterator["Flask"]:
    """The study's application, with its database open."""
    from sqlalchemy import exc

    from app.db.connections import is_in_place
    from app.db.tables import db
    from app.management.storage import open_study

    # A closed terminal or a `kill` would otherwise skip every `finally`, and leave half-written files.
    for stop in signal.Signals:
        if stop.name in ("SIGHUP", "SIGTERM") and signal.getsignal(stop) == signal.SIG_DFL:
            signal.signal(stop, lambda number, _frame: sys.exit(128 + number))
    try:
        app = open_study(study, rehome)
        with app.app_context():
            try:
                yield app
                if not is_in_place():
                    raise click.ClickException("The database was moved meanwhile. Run the command again.")
            finally:
                db.session.close()
                db.engine.dispose()  # so SQLite empties its log, and workers inherit no connection
    except exc.OperationalError as error:
        raise click.ClickException(
            f"The database failed: {error.orig}. Put that right, then try again."
        ) from None


def study_command(name: str) -> Callable[[Callable[..., None]], click.Command]:
    """A command that takes a study folder, and runs with its database open."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def run(study: Path, **options: object) -> None:
            with opened(study):
                function(**options)

        return click.command(name)(study_argument(run))

    return decorate


def _with_slash(_context: click.Context, _option: click.Parameter, url: str) -> str:
    from app.web.proxy import public_address

    return public_address(url)


url_option = click.option(
    "--url",
    envvar="WARY_URL",
    show_envvar=True,
    default="http://127.0.0.1:8000/",
    show_default=True,
    callback=_with_slash,
    help="The study's address.",
)
kind_option = click.option(
    "--kind",
    type=click.Choice(["live", "pilot", "simulated"]),
    help="Which runs. By default the live ones, or others while there are none.",
)
visit_option = click.option("--visit", help="Only this visit.")


def echo_pending_erasures() -> None:
    from app.management.remnants import pending
    from app.tabular.formats import counted, moment

    people, due_at, problems = pending()
    if problems:
        click.secho("\n- ".join(["An erasure is unfinished, and will be tried again:", *problems]), fg="red")
    elif people:
        click.echo(
            f"Remnants of {counted(people, 'erasure')} will be cleared from the database when nobody is "
            f"playing, and by {moment(due_at)} at the latest."
        )


def echo_columns(rows: Iterable[Sequence[object]]) -> None:
    """Aligned but never wrapped or cut, so that links and IDs can be copied."""
    cells = [[str(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
