"""`wary figures`."""

from pathlib import Path

import click


@click.command()
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for the figures and their numbers.",
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="For the simulated learners."
)
def command(out: Path, seed: int) -> None:
    """Draw the figures of the pessimism paper, and its untested predictions.

    Writes each as PDF, SVG and PNG, with the numbers in figures.json and predictions.json.
    """
    from analysis.pessimism.drawing import write_figures

    for name in write_figures(out, seed):
        click.echo(f"  {name}")
    click.echo(f"Wrote the figures to {out}")
