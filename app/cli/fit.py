"""`wary fit`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli._columns import columns_option
from app.cli._fit_summary import echo_comparison, echo_fit
from app.cli._fitting import (
    WithTaskOptions,
    given,
    method_option,
    out_option,
    people_option,
    seed_option,
    task_option,
)
from app.cli._progress import progress_bar
from app.errors import WaryError

if TYPE_CHECKING:
    from analysis.fitting import Result, Trials
    from analysis.inference import Model


@click.command("fit", cls=WithTaskOptions)
@click.argument("source", metavar="INPUT", type=click.Path(exists=True, path_type=Path))
@task_option
@click.option(
    "--model",
    "choices",
    metavar="NAME|all|FILE.py",
    multiple=True,
    help="Left out: the task's default. Give `all`, or the option several times, to compare models.",
)
@method_option
@out_option
@seed_option
@columns_option
@click.option("--step", help="Which step of an export, if the task was run more than once.")
@people_option
@click.option(
    "--covariate",
    "covariates",
    metavar="COLUMN",
    multiple=True,
    help="A number or category, from the export or --people, whose effects are fitted inside the model.",
)
@click.option(
    "--group",
    "groups",
    metavar="COLUMN",
    multiple=True,
    help="The same, for groups even if they are numbered.",
)
@click.option(
    "--predictive-draws",
    is_flag=True,
    help="Add simulated games and log-likelihoods to draws.nc, for ArviZ. They take 8 kB a trial.",
)
@click.option("--max-sweeps", type=click.IntRange(min=1), help="When to give up on convergence.")
def command(
    source: Path,
    task: str,
    choices: tuple[str, ...],
    method: str,
    out: Path,
    seed: int,
    columns: dict[str, str],
    step: str | None,
    people: Path | None,
    covariates: tuple[str, ...],
    groups: tuple[str, ...],
    predictive_draws: bool,
    max_sweeps: int | None,
    **task_options: Any,
) -> None:
    """Fit a task's model to every participant, or compare models.

    INPUT is an export, a table of trials (CSV, TSV or XLSX), or a folder with one such file a person.
    """
    from analysis.fitting import load_trials
    from analysis.fitting.covariates import load_covariates
    from analysis.fitting.trials import exclusion_lines

    trials = load_trials(source, task, columns, step, **given(task_options))
    options: dict[str, Any] = {"method": method, "seed": seed}
    options |= given({"max_sweeps": max_sweeps, "with_predictive_draws": predictive_draws})
    if covariates or groups:
        trials, options["covariates"] = load_covariates(trials, source, people, covariates, groups)
    elif people:
        raise WaryError("Say which columns of --people to use, with --covariate or --group.")
    names = [name for choice in choices for name in (trials.models() if choice == "all" else [choice])]
    models = [trials.model(name) for name in dict.fromkeys(names or [trials.family.default_model])]
    _prepare(out)
    for line in (*trials.notes, *exclusion_lines(trials.excluded)):
        click.echo(line, err=True)
    if len(models) > 1 or "all" in choices:
        _compare(trials, models, out, options)
    else:
        echo_fit(_fit(trials, models[0], out, options))
    click.echo(f"Wrote {out}")


def _prepare(out: Path) -> None:
    """Find out now, rather than after the fit, whether the results can go there."""
    from analysis.fitting.result import DIAGNOSTICS, FILES

    out.mkdir(parents=True, exist_ok=True)
    taken = [name for name in FILES if (out / name).exists()]
    if taken and DIAGNOSTICS not in taken:
        raise WaryError(
            f"{out / taken[0]} is not from a finished fit, and would be lost. Choose another --out."
        )


def _fit(trials: "Trials", model: "Model", folder: Path, options: dict[str, Any]) -> "Result":
    from analysis.fitting import fit_trials
    from analysis.fitting.result import clear, write_diagnostics
    from analysis.fitting.run import diagnostics
    from analysis.inference import NotConvergedError

    with progress_bar() as bar:
        progress = bar.callback(f"Fitting {model.name} (n = {trials.frame.participant.nunique():,})")
        try:
            result = fit_trials(trials, model, progress=progress, **options)
        except NotConvergedError as error:
            clear(folder)  # or an earlier fit's estimates would pass for this one's
            write_diagnostics(folder, diagnostics(trials, error.fit))
            raise
        progress("writing", 1)
        result.save(folder)
    return result


def _compare(trials: "Trials", models: list["Model"], out: Path, options: dict[str, Any]) -> None:
    from xarray import DataTree

    from analysis.fitting.comparison import COMPARISON_FILES, compare_results, save_comparison
    from analysis.inference import NotConvergedError

    if len({model.name for model in models}) < len(models):
        raise WaryError("Two of the models have the same name. Rename your own.")
    for name in COMPARISON_FILES:
        (out / name).unlink(missing_ok=True)
    results, failures = {}, []
    for model in models:
        try:
            result = _fit(trials, model, out / model.name, {**options, "with_accuracy": True})
            # They are on disk now, and for thousands of people every model's would fill the memory.
            results[model.name] = replace(result, draws=DataTree(), latents=result.latents.head(0).copy())
            del result
        except NotConvergedError as error:
            failures.append(f"{model.name} is left out of the comparison. {error}")
    if results:
        table = compare_results(results.values())
        save_comparison(table, results, out)
        echo_comparison(table, results, trials.family.default_model)
    if failures:
        raise WaryError("\n".join(failures))
