"""Model recovery: which model wins the comparison when each of them generated the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis import inference, plotting
from analysis.fitting.result import write_table
from analysis.recovery.plots import confusion_figure
from analysis.recovery.simulation import Simulator


@dataclass(frozen=True, eq=False)
class ModelRecovery:
    title: str
    comparisons: pd.DataFrame  # the comparison table of every simulated study, by `generated_by` and `study`

    def __repr__(self) -> str:
        return f"{self.title}\n{self.confusion.round(2)}"

    @property
    def confusion(self) -> pd.DataFrame:
        """The share of each model's studies (rows) that each model won by WAIC (columns)."""
        return self._shares(self.comparisons.groupby(["generated_by", "study"]).cumcount() == 0)

    @property
    def confusion_by_person(self) -> pd.DataFrame:
        """The same for the share of people whom each model fitted best."""
        return self._shares(self.comparisons.people_best)

    def _shares(self, counts: pd.Series) -> pd.DataFrame:
        table = self.comparisons
        names = table.generated_by.unique()
        totals = counts.groupby([table.generated_by, table.model]).sum().unstack().loc[names, names]
        return totals.div(totals.sum(axis=1), axis=0)

    def plot(self) -> Figure:
        return confusion_figure(self.title, self.confusion, self.confusion_by_person)

    def save(self, folder: str | Path) -> None:
        folder = Path(folder)
        plotting.save(self.plot(), folder / "confusion")
        write_table(folder / "confusion.csv", self.confusion.reset_index())
        write_table(folder / "confusion_people.csv", self.confusion_by_person.reset_index())
        write_table(folder / "confusion_comparisons.csv", self.comparisons)


def recover_models(
    task: str,
    models: Sequence[Any] = (),
    design: str | None = None,
    participants: int = 100,
    studies: int = 1,
    method: str = "variational",
    seed: int = 0,
    progress: Callable[[str, float], None] | None = None,
    **engine_options: Any,
) -> ModelRecovery:
    """Simulate `studies` from each model, and fit every model to each of them."""
    simulator = Simulator(task, design, models)
    names = [model.name for model in simulator.models]
    rng = np.random.default_rng(seed)
    tables = {}
    for done, (generator, study) in enumerate(product(names, range(1, studies + 1))):
        _, trials = simulator.study(generator, participants, rng)
        accuracies = {}
        for number, model in enumerate(map(trials.model, names)):
            if progress:
                progress(f"data from {generator}", (done + number / len(names)) / (len(names) * studies))
            found = inference.fit(model, trials.people(model), method=method, seed=seed, **engine_options)
            accuracies[model.name] = found.accuracy
        tables[generator, study] = inference.compare(accuracies)
    title = (
        f"{simulator.family.title} ({simulator.design}): {studies} × {participants:,} simulated people "
        f"from each model, {method}"
    )
    comparisons = pd.concat(tables, names=["generated_by", "study", None]).droplevel(-1).reset_index()
    return ModelRecovery(title, comparisons)
