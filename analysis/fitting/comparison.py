"""Several models of the same trials, compared."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from analysis import inference, plotting
from analysis.fitting.loading import load_trials
from analysis.fitting.plots import comparison_figure
from analysis.fitting.result import Result, write_table
from analysis.fitting.run import fit_trials, reading_options
from analysis.own_task.finding import TaskChoice, find_family
from app.errors import WaryError

COMPARISON_FILES = ("comparison.csv", "comparison.svg", "comparison.png")


def compare_results(results: Iterable[Result]) -> pd.DataFrame:
    """WAIC and PSIS-LOO, best first, for fits of the same trials."""
    fits = list(results)
    accuracies = {result.model: result.accuracy for result in fits if result.accuracy is not None}
    if len(accuracies) < len(fits):
        raise WaryError("To be compared, models need different names and must be fitted with_accuracy=True.")
    return inference.compare(accuracies)


def save_comparison(table: pd.DataFrame, results: Mapping[str, Result], folder: Path) -> None:
    descriptions = {name: result.diagnostics.get("description", "") for name, result in results.items()}
    title = next(iter(results.values())).title("models compared")
    plotting.save(comparison_figure(title, table, descriptions), folder / "comparison")
    write_table(folder / "comparison.csv", table)


@dataclass(frozen=True, eq=False)
class Comparison:
    table: pd.DataFrame
    results: Mapping[str, Result]

    def __repr__(self) -> str:
        return self.table.round(2).to_string(index=False)

    def save(self, folder: str | Path) -> None:
        for name, result in self.results.items():
            result.save(Path(folder) / name)
        save_comparison(self.table, self.results, Path(folder))


def compare(
    data: str | Path | pd.DataFrame, task: TaskChoice, models: Sequence[Any] | None = None, **options: Any
) -> Comparison:
    """`wary fit --model all` for notebooks, or the same for the given models."""
    family = find_family(task)
    trials = load_trials(data, family, **reading_options(family, options))
    chosen = [trials.model(model) for model in models or trials.models()]
    results = [fit_trials(trials, model, with_accuracy=True, **options) for model in chosen]
    return Comparison(compare_results(results), {result.model: result for result in results})
