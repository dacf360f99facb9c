from pathlib import Path

import click

from app.cli._study import opened, study_argument
from app.errors import WaryError


def _correlations(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float]:
    planted = {}
    for text in given:
        name, _, number = text.partition("=")
        if "." not in name or not number:
            raise click.BadParameter(f"{text} should look like asteroids.tau_danger=0.3")
        planted[name] = click.FloatRange(-1, 1)(number, _option, _context)
    return planted


@click.command("simulate")
@study_argument
@click.option("--participants", type=click.IntRange(1, 100_000), required=True)
@click.option("--url", help="A running server of this study. Without it, the routes are called in process.")
@click.option(
    "--plant",
    multiple=True,
    metavar="TASK.PARAMETER=R",
    callback=_correlations,
    help="Make a parameter correlate with anxiety, such as asteroids.tau_danger=0.3. May be repeated.",
)
@click.option(
    "--truth", type=click.Path(dir_okay=False, path_type=Path), help="A CSV for the true parameters."
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    help="By default the number of simulated runs so far, so that a second call adds new people.",
)
def command(
    study: Path,
    participants: int,
    url: str | None,
    plant: dict[str, float],
    truth: Path | None,
    seed: int | None,
) -> None:
    """Send model-driven participants through the study's real routes."""
    import httpx
    from rich.console import Console
    from rich.progress import track

    from app.cli._population import Population
    from app.management.edits import adopt_folder, current_protocol
    from app.simulation.playing import in_process_client, simulate_run, simulated_so_far
    from app.tabular.safe_csv import write_frame

    with opened(study) as app:
        adopt_folder()
        steps = [plan.build() for plan in current_protocol()[1].all_plans]
        people = Population(steps, participants, plant, simulated_so_far() if seed is None else seed)
        console = Console(stderr=True)
        everyone = track(range(participants), "Simulating", console=console, disable=not console.is_terminal)
        try:
            with httpx.Client(base_url=url, timeout=60) if url else in_process_client(app) as client:
                names = [
                    simulate_run(client, people.seeds[person], people.players(person)) for person in everyone
                ]
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise WaryError(
                f"The server{f' at {url}' if url else ''} did not take the data: {error}"
            ) from None
    if truth:
        truth.parent.mkdir(parents=True, exist_ok=True)
        write_frame(truth, people.truth_table(names))
    click.echo(f"Added {participants} simulated runs. `wary export --include-simulated` exports them.")
