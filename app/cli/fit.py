"""`wary fit`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli._columns import columns_option
from app.cli._fit_summary import echo_comparison, echo_fit, echo_retest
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
    from analysis.fitting import Result, Trials, VisitsResult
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
@click.option(
    "--step",
    "steps",
    multiple=True,
    help="Which step of an export, if a visit has the task twice. Several are compared as visits are.",
)
@click.option("--visit", "visits", multiple=True, help="Only these visits, in this order. Left out: all.")
@click.option(
    "--joint/--no-joint",
    default=True,
    help="Whether several visits are also fitted in one model, for latent correlations. It is the slow part.",
)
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
    steps: tuple[str, ...],
    visits: tuple[str, ...],
    joint: bool,
    people: Path | None,
    covariates: tuple[str, ...],
    groups: tuple[str, ...],
    predictive_draws: bool,
    max_sweeps: int | None,
    **task_options: Any,
) -> None:
    """Fit a task's model to every participant, or compare models.

    INPUT is an export, a table of trials (CSV, TSV, XLSX or SPSS), or a folder with one such file a person.
    With a `visit` column, each visit is fitted apart, and retest.csv gives each measure's reliability.
    """
    import pandas as pd

    from analysis.fitting import VisitsResult, load_visits
    from analysis.fitting.covariates import grouping, load_covariates
    from analysis.fitting.people import split_columns
    from analysis.fitting.result import clear
    from analysis.fitting.trials import exclusion_lines
    from analysis.fitting.visits import by_visit, visit_folder

    required, shared = split_columns(columns, people)
    loaded = load_visits(source, task, required, steps, visits, if_present=shared, **given(task_options))
    options: dict[str, Any] = {"method": method, "seed": seed}
    options |= given({"max_sweeps": max_sweeps, "with_predictive_draws": predictive_draws})
    tables = {}
    if covariates or groups:
        for visit, found in load_covariates(loaded, source, people, covariates, groups, shared).items():
            loaded[visit], tables[visit] = found
    elif people:
        raise WaryError("Say which columns of --people to use, with --covariate or --group.")
    models = {visit: _models(trials, choices) for visit, trials in loaded.items()}
    several, comparing = len(loaded) > 1, len(set(choices)) > 1 or "all" in choices
    folders = {visit: visit_folder(out, visit) if several else out for visit in loaded}
    for folder in (out, *folders.values()):
        _prepare(folder)
    for line in by_visit({v: [*one.notes, *exclusion_lines(one.excluded)] for v, one in loaded.items()}):
        click.echo(line, err=True)
    if several and not comparing:
        clear(out)

    results = {}
    for visit, trials in loaded.items():
        if several:
            click.secho(f"\nVisit {visit} (n = {trials.frame.participant.nunique():,})", bold=True)
        own = options | {"covariates": tables.get(visit)}
        if comparing:
            _compare(trials, models[visit], folders[visit], own)
        else:
            results[visit] = _fit(trials, models[visit][0], folders[visit], own)
            echo_fit(results[visit])
    if several and comparing:
        click.echo("Models were compared at each visit. For retest reliability, fit one of them.")
    elif several:
        grouped = grouping(loaded, pd.concat(tables.values()).groupby(level=0).first() if tables else None)
        echo_retest(_retest(VisitsResult(results, grouped), loaded, choices, joint, out, options))
    click.echo(f"Wrote {out}")


def _models(trials: "Trials", choices: Sequence[str]) -> list["Model"]:
    names = [name for choice in choices for name in (trials.models() if choice == "all" else [choice])]
    return [trials.model(name) for name in dict.fromkeys(names or [trials.family.default_model])]


def _retest(
    result: "VisitsResult",
    visits: Mapping[str, "Trials"],
    choices: Sequence[str],
    joint: bool,
    out: Path,
    options: Mapping[str, Any],
) -> "VisitsResult":
    from analysis.fitting.run import joint_options
    from analysis.fitting.visits import with_joint

    result.save_overview(out)  # now, in case the joint fit is interrupted
    if joint:
        with progress_bar() as bar:
            progress, model = bar.callback("Fitting the visits jointly"), next(iter(choices), None)
            result = with_joint(result, visits, model, progress=progress, **joint_options(options))
        result.save_overview(out)
    return result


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
