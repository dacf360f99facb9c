"""The `--columns` option of every command that reads a table."""

import click


def _parse(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for pair in (pair for value in values for pair in value.split(",") if pair.strip()):
        ours, _, theirs = (part.strip() for part in pair.partition("="))
        if not ours or not theirs:
            raise click.BadParameter(f"“{pair}” is not of the form ours=theirs, as in participant=subjID.")
        if ours in columns or theirs in columns.values():
            raise click.BadParameter(f"“{pair}” names a column for the second time.")
        columns[ours] = theirs
    return columns


columns_option = click.option(
    "--columns",
    metavar="OURS=THEIRS,…",
    multiple=True,
    callback=_parse,
    help="Your file's names for Wary's columns, as in participant=subjID.",
)
