"""What the commands that mirror the console share."""

from collections.abc import Iterable, Sequence

import click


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


def echo_columns(rows: Iterable[Sequence[object]]) -> None:
    """Aligned but never wrapped or cut, so that links and IDs can be copied."""
    cells = [[str(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
