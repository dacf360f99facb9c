"""`wary power`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.cli._fitting import FOLDER, METHODS, TASKS, echo_table, figure, seed_option
from app.cli._progress import progress_bar
from app.errors import WaryError

if TYPE_CHECKING:
    import pandas as pd

SIZES = "50,100,150,200,300,400,600,800"
RELIABILITY = click.FloatRange(0, 1, min_open=True)
SMALLEST, LARGEST = 20, 1_000_000
SIMULATED_PEOPLE = 200


def _sizes(context: click.Context, option: click.Parameter, text: str) -> list[int]:
    return [click.IntRange(SMALLEST, LARGEST)(part, option, context) for part in text.split(",")]


def _finite(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value != value:
        raise click.BadParameter("it must be a number.")
    return value


@click.command("power", context_settings={"show_default": True})
@click.option(
    "--effect",
    type=click.FloatRange(-0.99, 0.99),
    default=0.2,
    callback=_finite,
    help="The true correlation.",
)
@click.option(
    "--participants", "sizes", metavar="N,N,…", default=SIZES, callback=_sizes, help="Sample sizes."
)
@click.option("--task", type=TASKS, help="Simulate and fit it, to learn its measures' reliability.")
@click.option("--design", help="The task's design, as for `wary recover`.")
@click.option(
    "--measure", help="One of the task's parameters. Left out: those that the report relates to symptoms."
)
@click.option(
    "--method",
    type=METHODS,
    default="mcmc",
    help="How to fit the task. variational is quicker, and can understate reliability.",
)
@click.option(
    "--reliability",
    type=RELIABILITY,
    callback=_finite,
    help="The measure's, in place of --task. Left out: 0.7.",
)
@click.option(
    "--symptom-reliability", type=RELIABILITY, default=0.9, callback=_finite, help="The questionnaire's."
)
@click.option("--covariates", type=click.IntRange(0, 10), default=3, help="How many the regression has.")
@click.option("--tests", type=click.IntRange(1, 10_000), default=1, help="How many tests to correct for.")
@click.option(
    "--power",
    "target",
    type=click.FloatRange(0.1, 0.99),
    default=0.8,
    callback=_finite,
    help="The power to plan for.",
)
@click.option("--out", type=FOLDER, help="Where to write power.csv and its plot.")
@seed_option
def command(
    effect: float,
    sizes: list[int],
    task: str | None,
    design: str | None,
    measure: str | None,
    method: str,
    reliability: float | None,
    symptom_reliability: float,
    covariates: int,
    tests: int,
    target: float,
    out: Path | None,
    seed: int,
) -> None:
    """How many people it takes to find a link between a symptom and a task measure."""
    if task and reliability is not None:
        raise WaryError("Give --task or --reliability, not both: simulating the task finds the reliability.")
    if not task and (design or measure):
        raise WaryError("--design and --measure need --task.")
    import pandas as pd

    from analysis.symptoms.power import Scenario, power_curve, smallest_sample

    if task:
        reliabilities = _simulated_reliabilities(task, design, measure, method, seed)
    else:
        reliabilities = {"The measure": reliability or 0.7}
        if reliability is None:
            click.echo(
                "Assuming a reliability of 0.7. Give --reliability, or --task to find it by simulation.\n"
            )

    curves = []
    for name, value in reliabilities.items():
        scenario = Scenario(effect, value, symptom_reliability, covariates, tests)
        curve = power_curve(scenario, sizes, seed=seed)
        curves.append(curve.assign(measure=name, reliability=value, effect=effect, tests=tests))
        click.echo(
            f"{name}: with reliability {value:.2f}, and {symptom_reliability:.2f} for the symptom, "
            f"a true correlation of {effect:g} shows as {scenario.observed_effect:.2f}."
        )
        rows = ((f"{row.n:,}", f"{row.power:.0%}", figure(row.hpdi_width, 3)) for row in curve.itertuples())
        echo_table(("People", "Power" + f" ({tests} tests)" * (tests > 1), "95% HPDI width"), rows)
        needed = smallest_sample(scenario, target, seed=seed)
        click.echo(
            f"{target:.0%} power takes {f'about {needed:,}' if needed else 'over a million'} people.\n"
        )
    if out:
        _save(pd.concat(curves, ignore_index=True), target, out)
        click.echo(f"Wrote {out}")


def _simulated_reliabilities(
    task: str, design: str | None, measure: str | None, method: str, seed: int
) -> dict[str, float]:
    """The squared correlation of estimates with the simulated truth."""
    from analysis.recovery.parameters import recover_parameters, recoverable
    from analysis.recovery.simulation import Simulator

    simulator = Simulator(task, design, [None])
    if measure and measure not in (known := recoverable(simulator)):
        raise WaryError(f"{task} has no fitted measure “{measure}”. Choose from: {', '.join(known)}.")
    with progress_bar() as bar:
        progress = bar.callback(f"Simulating and fitting {SIMULATED_PEOPLE} people")
        found = recover_parameters(task, None, design, SIMULATED_PEOPLE, method, seed, progress=progress)
    reliability = found.summary.r.clip(lower=0) ** 2
    click.echo(
        "Simulated people have habits like real ones, but follow the model. Expect real reliabilities to "
        "be lower.\n"
    )
    wanted = [measure] if measure else simulator.family.outcomes or reliability.index
    return reliability.filter(wanted).to_dict()


def _save(curves: "pd.DataFrame", target: float, out: Path) -> None:
    from analysis.plotting import save
    from analysis.report.drawings import power_curves
    from app.tabular.safe_csv import write_frame

    save(power_curves(curves, target), out / "power")
    write_frame(out / "power.csv", curves)
