"""What `wary fit` and `wary recover` share: options, and tables on the terminal."""

from collections.abc import Iterable, Sequence

import click

from analysis.models import task_names

METHODS = click.Choice(["mcmc", "variational"])

task_option = click.option(
    "--task", required=True, type=click.Choice(task_names()), help="Which task's models."
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**31 - 1),
    default=0,
    show_default=True,
    help="Fixes the random numbers.",
)


def echo_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = [Column(heading, justify="right" if n else "left") for n, heading in enumerate(headings)]
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False, width=120).print(table)


def figure(value: float | None, digits: int = 2) -> str:
    return "" if value is None or value != value else f"{value:,.{digits}f}"
