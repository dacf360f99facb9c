"""`wary fit`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli._columns import columns_option
from app.cli._fitting import METHODS, echo_table, figure, seed_option, task_option
from app.cli._progress import progress_bar
from app.errors import WaryError

if TYPE_CHECKING:
    import pandas as pd

    from analysis.fitting import Result, Trials
    from analysis.inference import Model

TOLERATED_UNRELIABLE_SHARE = 0.01


class WithTaskOptions(click.Command):
    """Adds each task's own options. They load the models, so this waits until the command is used."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        from analysis.models import families

        own = {option.name: option for family in families() for option in family.options}
        *common, help_option = super().get_params(ctx)
        return [*common, *own.values(), help_option]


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
@click.option(
    "--method",
    type=METHODS,
    default="mcmc",
    show_default=True,
    help="mcmc is exact; variational takes seconds.",
)
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Where to write."
)
@seed_option
@columns_option
@click.option("--step", help="Which step of an export, if the task was run more than once.")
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
    max_sweeps: int | None,
    **task_options: Any,
) -> None:
    """Fit a task's model to every participant, or compare models.

    INPUT is an export, a table of trials (CSV, TSV or XLSX), or a folder with one such file a person.
    """
    from analysis.fitting import load_trials
    from analysis.fitting.trials import exclusion_lines

    given = {name: value for name, value in task_options.items() if value is not None and value is not False}
    trials = load_trials(source, task, columns, step, **given)
    names = [name for choice in choices for name in (trials.models() if choice == "all" else [choice])]
    models = [trials.model(name) for name in dict.fromkeys(names or [trials.family.default_model])]
    _prepare(out)
    for line in (*trials.notes, *exclusion_lines(trials.excluded)):
        click.echo(line, err=True)
    options = {"method": method, "seed": seed} | ({"max_sweeps": max_sweeps} if max_sweeps else {})
    if len(models) > 1 or "all" in choices:
        _compare(trials, models, out, options)
    else:
        _echo_fit(_fit(trials, models[0], out, options))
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

    from analysis.fitting.run import COMPARISON_FILES, compare_results, save_comparison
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
        save_comparison(table, out)
        _echo_warnings(results.get(trials.family.default_model, results[table.model.iloc[0]]))
        _echo_comparison(table)
        _echo_method(results[table.model.iloc[0]])
    if failures:
        raise WaryError("\n".join(failures))


def _echo_warnings(result: "Result") -> None:
    for warning in result.warnings:
        click.secho(warning, fg="yellow", bold=True)


def _echo_fit(result: "Result") -> None:
    _echo_warnings(result)
    people, reliability = result.parameters, result.diagnostics["reliability"]
    group = result.group[result.group.quantity != "sd"].set_index("parameter")[["mean", "low", "high"]]
    alone = len(people) == 1
    rows = []
    for name in dict.fromkeys([*group.index, *reliability]):
        if alone and name in people:  # one person says little about a group
            value, low, high = people[[name, f"{name}_low", f"{name}_high"]].iloc[0]
        else:
            value, low, high = group.loc[name] if name in group.index else (people[name].median(), None, None)
        interval = "" if low is None else f"{figure(low, 3)} to {figure(high, 3)}"
        rows.append((name, figure(value, 3), interval, figure(reliability.get(name))))
    echo_table((result.model, "Estimate" if alone else "Group median", "95% interval", "Reliability"), rows)
    for check in result.checks.itertuples():
        evidence = f"{check.quantity} {check.mean:.2f}, {check.low:.2f} to {check.high:.2f}"
        click.echo(f"{check.claim}: {'yes' if check.low > 0 else 'not shown'} ({evidence}).")
    _echo_method(result)


def _echo_comparison(table: "pd.DataFrame") -> None:
    columns = ("waic", "waic_difference", "waic_difference_se", "elpd_loo", "people_best")
    rows = ((row["model"], *(figure(row[name], 0) for name in columns)) for _, row in table.iterrows())
    echo_table(("Model", "WAIC", "Difference", "SE", "LOO", "People best fitted"), rows)
    click.echo("Both criteria judge how well a model predicts further trials of these same people.")
    for row in table[table.unreliable_share > TOLERATED_UNRELIABLE_SHARE].itertuples():
        click.echo(f"For {row.model}, LOO is unreliable on {row.unreliable_share:.0%} of the observations.")


def _echo_method(result: "Result") -> None:
    found = result.diagnostics
    if found["method"] == "variational":
        click.echo("This fit is approximate. Before you report it, fit again with --method mcmc.")
    else:
        click.echo(
            f"Converged: effective sample size {found['min_ess']:,.0f}, R-hat {found['max_rhat']:.3f}."
        )
