"""Each task's measures as columns of the table of people, with what is known of their quality."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.family import label_of
from analysis.fitting.run import POOR_RELIABILITY
from analysis.pipeline.dataset import Task
from analysis.pipeline.fits import Fits
from analysis.symptoms.hierarchical import PersonDraws


@dataclass(frozen=True)
class TaskMeasure:
    task: Task
    name: str
    reliability: float | None = None  # unknown for model-free measures

    @property
    def label(self) -> str:
        return label_of(self.name, self.task.family.measures)

    @property
    def unreliable(self) -> bool:
        return self.reliability is not None and self.reliability < POOR_RELIABILITY

    @property
    def anxiety_sign(self) -> int:
        known = self.task.family.measures.get(self.name)
        return known.anxiety_sign if known else 0


def spellings(
    tasks: Sequence[Task], taken: Container[str]
) -> tuple[dict[str, tuple[Task, str]], dict[str, list[str]]]:
    """Every name that a formula may use for a measure, and the short names that several tasks share."""
    full = {task.column(name): (task, name) for task in tasks for name in sorted(task.measure_names())}
    short: dict[str, list[str]] = {}
    for column, (_, name) in full.items():
        short.setdefault(name, []).append(column)
    unique = {name: full[found[0]] for name, found in short.items() if len(found) == 1 and name not in taken}
    return full | unique, {name: found for name, found in short.items() if len(found) > 1}


def estimates(fits: Fits) -> pd.DataFrame:
    """Model-free measures stand even when the fit did not converge."""
    return fits.result.parameters if fits.result else fits.task.family.describe(fits.task.trials.frame)


def add_measures(
    people: pd.DataFrame, names: dict[str, tuple[Task, str]], fitted: Sequence[Fits]
) -> tuple[pd.DataFrame, dict[str, TaskMeasure]]:
    """A measure that no fit gave is an empty column, so that its regressions are reported as left out."""
    values = {fits.task: estimates(fits) for fits in fitted}
    reliability = {fits.task: fits.result.diagnostics["reliability"] for fits in fitted if fits.result}
    columns, measures = {}, {}
    for column, (task, name) in names.items():
        columns[column] = values.get(task, {}).get(name, np.nan)
        measures[column] = TaskMeasure(task, name, reliability.get(task, {}).get(name))
    added = pd.DataFrame(columns, index=people.index, dtype=float)
    return pd.concat([people.drop(columns=list(names), errors="ignore"), added], axis=1), measures


def person_draws(fits: Fits) -> PersonDraws | None:
    if fits.result is None:
        return None
    derived = fits.result.draws["derived"].to_dataset()
    posterior = fits.result.draws["posterior"].to_dataset().sel(draw=derived.draw)
    personal = fits.task.trials.model(fits.task.model).personal

    def draws(name: str) -> np.ndarray:
        """[person, draw], or [draw] for the group."""
        values = (derived if name in derived else posterior)[name].to_numpy().astype(float)
        return values.reshape(-1, *values.shape[2:]).T

    def unbounded(suffix: str) -> np.ndarray:
        # Single precision can round a draw onto its bound.
        inside = (draws(p.name + suffix).clip(p.lower + 1e-12, p.upper - 1e-7) for p in personal)
        return np.stack([p.unconstrain(values) for p, values in zip(personal, inside, strict=True)], axis=-1)

    sds = np.stack([draws(f"{p.name}_spread") for p in personal], axis=-1)
    return PersonDraws(
        participants=pd.Index(posterior.participant.to_numpy()),
        scores=((unbounded("") - unbounded("_median")) / sds).astype(np.float32, order="C"),
        measures={name: draws(name) for name in [*(p.name for p in personal), *map(str, derived)]},
    )
