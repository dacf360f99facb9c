from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli._study import opened, study_argument
from app.errors import WaryError

if TYPE_CHECKING:
    from app.simulation.people import Way


def _planting(name: str, metavar: str, limits: tuple[int, int], text: str) -> Callable[[Any], Any]:
    """An option that may be repeated, and gives numbers by name."""

    def parse(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
        planted = {}
        for pair in given:
            key, _, number = pair.rpartition("=")
            if not (key or metavar.startswith("[")) or number.strip("+-").lower() in ("", "nan"):
                raise click.BadParameter(f"{pair} should look like {metavar}")
            planted[key] = click.FloatRange(*limits)(number, option, context)
        return planted

    return click.option(name, multiple=True, metavar=metavar, callback=parse, help=text)


@contextmanager
def _through_server(url: str) -> Iterator["Way"]:
    import httpx

    from app.simulation.playing import take_part

    try:
        with httpx.Client(base_url=url, timeout=60) as client:
            yield partial(take_part, client)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise WaryError(f"The server at {url} did not take the data: {error}") from None


@click.command("simulate")
@study_argument
@click.option("--participants", type=click.IntRange(1, 100_000), required=True)
@click.option("--url", help="A running server of this study. They then take part as a browser would.")
@_planting(
    "--plant",
    "TASK.PARAMETER[:QUESTIONNAIRE]=R",
    (-1, 1),
    "Make a parameter correlate with anxiety, as in asteroids.tau_danger=0.3, or with a questionnaire of "
    "your own, as in bart.w:sleep=0.3.",
)
@_planting(
    "--retest",
    "[TASK.PARAMETER=]R",
    (0, 1),
    "The true correlation between visits, of every parameter or of one. Left out: 0.7.",
)
@_planting(
    "--difference",
    "NAME:GROUP=SDS",
    (-5, 5),
    "Shift a group's parameter, anxiety or own questionnaire, as in bart.w:patient=-0.5.",
)
@_planting(
    "--change",
    "TASK.PARAMETER[:GROUP]=SDS",
    (-5, 5),
    "Shift a parameter after its first visit, for everyone or in one group, as in bart.w:patient=0.5.",
)
@click.option(
    "--truth", type=click.Path(dir_okay=False, path_type=Path), help="A CSV for the true parameters."
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    help="By default the number of simulated people so far, so that a second call adds new people.",
)
def command(
    study: Path,
    participants: int,
    url: str | None,
    plant: dict[str, float],
    retest: dict[str, float],
    difference: dict[str, float],
    change: dict[str, float],
    truth: Path | None,
    seed: int | None,
) -> None:
    """Send model-driven participants through the study.

    Each option that plants an effect may be repeated.
    """
    from rich.console import Console
    from rich.progress import track

    from app.cli._population import Planted, Population, own_models
    from app.management.edits import adopt_folder, current_protocol
    from app.simulation import direct
    from app.simulation.people import simulate_person, simulated_so_far
    from app.tabular.safe_csv import write_frame

    with opened(study):
        adopt_folder()
        protocol = current_protocol()[1]
        steps = [plan.build() for plan in protocol.plans_of_every_visit]
        planted, seed = (
            Planted(plant, retest, difference, change),
            simulated_so_far() if seed is None else seed,
        )
        if (retest or change) and len(protocol.visits) == 1:
            raise WaryError("--retest and --change need a study with several visits.")
        own, lines = own_models(study, steps)
        for line in lines:
            click.echo(line, err=True)
        people = Population(steps, participants, planted, seed, protocol.details.groups, own)
        linked = cycle(protocol.linked_groups or [""])
        console = Console(stderr=True)
        everyone = track(range(participants), "Simulating", console=console, disable=not console.is_terminal)
        with _through_server(url) if url else nullcontext(direct.take_part) as way:
            names = [
                simulate_person(way, protocol, people.seeds[person], people.players(person), next(linked))
                for person in everyone
            ]
    if truth:
        truth.parent.mkdir(parents=True, exist_ok=True)
        write_frame(truth, people.truth_table(names))
    click.echo(f"Added {participants} simulated people. `wary export --include-simulated` exports them.")
