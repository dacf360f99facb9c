"""The fits of a task at several visits, in memory and as a folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis import plotting
from analysis.fitting.icc import FEWEST_PEOPLE
from analysis.fitting.joint import APPROXIMATE, fit_jointly
from analysis.fitting.result import VISIT_FOLDER, Result, clear, write_diagnostics, write_table
from analysis.fitting.retest import Retest, measures_of, retest
from analysis.fitting.retest_plots import reliability_figure
from analysis.fitting.trials import Trials
from analysis.fitting.visit_names import slug
from app.errors import WaryError
from app.tasks.own.names import in_words

STACKED = ("group", "effects", "levels", "checks", "excluded")
NOBODY_TWICE = (
    f"Fewer than {FEWEST_PEOPLE} people came to more than one visit, so there is no retest. Check that "
    "participants have the same ID at every visit."
)
SHARED_COVARIATES = (
    "Each visit's estimates lean on the same covariates, which can inflate their ICCs. For reliability, "
    "fit without --covariate and --group."
)


@dataclass(frozen=True, repr=False, eq=False)
class VisitsResult:
    visits: Mapping[str, Result]  # each fitted apart
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    joint: pd.DataFrame = field(default_factory=pd.DataFrame)
    joint_failure: str = ""

    def __repr__(self) -> str:
        return "\n".join([*self.warnings, self.retest.round(3).to_string(index=False)])

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Indexed by participant and visit."""
        tables = {visit: result.parameters for visit, result in self.visits.items()}
        table = pd.concat(tables, names=["visit"]).swaplevel()
        return table.iloc[np.argsort(table.index.get_level_values("participant"), kind="stable")]

    @property
    def retest(self) -> pd.DataFrame:
        return self._retest.reliability

    @property
    def change(self) -> pd.DataFrame:
        return self._retest.changes

    @property
    def warnings(self) -> list[str]:
        return by_visit({visit: result.warnings for visit, result in self.visits.items()}) + self.own_warnings

    @property
    def own_warnings(self) -> list[str]:
        if self.retest.empty:
            return [NOBODY_TWICE]
        due = {
            SHARED_COVARIATES: any(len(result.effects) for result in self.visits.values()),
            APPROXIMATE: len(self.joint) and self._first.diagnostics["method"] == "variational",
            f"There is no latent correlation. {self.joint_failure}": self.joint_failure,
        }
        return [warning for warning, applies in due.items() if applies]

    @property
    def diagnostics(self) -> dict[str, Any]:
        """Over all visits: each measure's mean reliability, and every check that failed at any."""
        each = {visit: result.diagnostics for visit, result in self.visits.items()}
        table = pd.DataFrame(each.values())
        reliability = pd.DataFrame(list(table.reliability), dtype=float).mean()
        worst = {"min_ess": table.min_ess.min(), "max_rhat": table.max_rhat.max()}
        return {
            "warnings": self.warnings,
            "misfit": list(dict.fromkeys(table.misfit.sum())),
            **{key: self._first.diagnostics[key] for key in ("task", "model", "method", "seed", "converged")},
            "people": self.parameters.index.get_level_values("participant").nunique(),
            "simulated": bool(table.simulated.any()),
            **{key: None if pd.isna(value) else float(value) for key, value in worst.items()},
            "reliability": {name: None if pd.isna(value) else value for name, value in reliability.items()},
            "notes": by_visit({visit: found["notes"] for visit, found in each.items()}),
            "visits": each,
        }

    def plot(self) -> Figure:
        """Each measure's ICC and latent correlation."""
        labels = {name: in_words(name) for name in self.retest.measure}
        labels |= {name: measure.label for name, measure in self._first.measures.items()}
        return reliability_figure(self._first.title("test–retest reliability"), self._retest, labels)

    def save(self, folder: str | Path) -> None:
        """Write a folder for each visit's fit, and beside them the tables of all visits."""
        clear(Path(folder))
        for visit, result in self.visits.items():
            result.save(visit_folder(Path(folder), visit))
        self.save_overview(Path(folder))

    def save_overview(self, folder: Path) -> None:
        tables = {"parameters": self.parameters.reset_index(), "retest": self.retest}
        tables |= {"change": self.change, "joint": self.joint}
        for name in STACKED:
            each = {visit: getattr(result, name) for visit, result in self.visits.items()}
            tables[name] = pd.concat(each, names=["visit", None]).reset_index("visit")
        for name, table in tables.items():
            if len(table) or name in ("retest", "excluded"):
                write_table(folder / f"{name}.csv", table)
        if len(self.retest):
            plotting.save(self.plot(), folder / "retest")
        write_diagnostics(folder, self.diagnostics)

    @property
    def _first(self) -> Result:
        return next(iter(self.visits.values()))

    @cached_property
    def _retest(self) -> Retest:
        measures = {visit: measures_of(result) for visit, result in self.visits.items()}
        return retest(measures, self.groups, self.visits, self.joint)


def with_joint(apart: VisitsResult, trials: Mapping[str, Trials], model: Any, **options: Any) -> VisitsResult:
    """The visits' own fits stand even if the joint one fails."""
    if apart.retest.empty:
        return apart
    try:
        return VisitsResult(apart.visits, apart.groups, fit_jointly(trials, model, apart.groups, **options))
    except WaryError as error:
        return VisitsResult(apart.visits, apart.groups, joint_failure=str(error))


def visit_folder(folder: Path, visit: str) -> Path:
    return folder / f"{VISIT_FOLDER}{slug(visit)}"


def by_visit(lines: Mapping[str, list[str]]) -> list[str]:
    """What is true of every visit is said once."""
    common = [line for line in next(iter(lines.values())) if all(line in own for own in lines.values())]
    return common + [
        f"Visit {visit}: {line}" for visit, own in lines.items() for line in own if line not in common
    ]
