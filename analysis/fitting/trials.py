"""Checked trials of the people who can be fitted, with an account of everyone else."""

import runpy
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.family import Family
from analysis.fitting.groups import as_categories
from analysis.fitting.visit_names import ONLY_VISIT
from analysis.inference import Data, Model
from app.errors import WaryError
from app.tabular.header import listed

SIMULATED = "SIMULATED DATA"


class NobodyLeft(WaryError):
    def __init__(self, excluded: Mapping[str, str], notes: list[str]) -> None:
        super().__init__("\n".join(["Nobody is left to fit.", *notes, *exclusion_lines(excluded)]))
        self.excluded = excluded


@dataclass(frozen=True)
class Trials:
    family: Family
    frame: pd.DataFrame
    excluded: Mapping[str, str] = field(default_factory=dict)  # participant to reason
    notes: list[str] = field(default_factory=list)
    simulated: bool = False  # some or all of the people
    visit: str = ONLY_VISIT
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)  # memberships, by participant
    unread: Mapping[str, str] = field(default_factory=dict)  # a folder's other files, and why each was left
    read: Sequence[str] = ()  # the files that had rows, as they are named within a folder

    def models(self) -> Mapping[str, Model]:
        return self.family.models(self.frame)

    def model(self, choice: Any = None) -> Model:
        """The default model, one by name, the `MODEL` of a Python file, or such a definition itself."""
        if own := own_model(choice):
            return own
        name, known = choice or self.family.default_model, self.models()
        if name not in known:
            raise WaryError(
                f"There is no model “{name}” for these {self.family.task} data. "
                f"Choose from: {', '.join(known)}; or give a .py file of your own."
            )
        return known[name]

    def people(self, model: Model) -> dict[str, Data]:
        return self.family.people(self.frame, model)


def groups_of(visits: Mapping[str, Trials]) -> pd.DataFrame:
    return as_categories([trials.groups for trials in visits.values()])


def without(trials: Trials, skipped: Mapping[str, str]) -> Trials:
    frame = trials.frame[~trials.frame.participant.isin(skipped)].reset_index(drop=True)
    excluded = {**trials.excluded, **skipped}
    if frame.empty:
        raise NobodyLeft(excluded, trials.notes)
    return replace(trials, frame=frame, excluded=excluded)


def own_model(choice: Any) -> Model | None:
    """A user's own model, or None if `choice` names one of ours. A file is run, as any Python script is."""
    if choice is None or (isinstance(choice, str) and not choice.endswith(".py")):
        return None
    definition = choice
    if isinstance(choice, str | Path):
        try:
            definition = runpy.run_path(str(choice)).get("MODEL")
        except Exception as error:
            raise WaryError(f"{choice} could not be run. {type(error).__name__}: {error}") from error
    if not isinstance(model := getattr(definition, "model", definition), Model):
        raise WaryError(f"{choice} is not a model. A model's file must set MODEL = Model(…).")
    return model


def exclusion_lines(excluded: Mapping[str, str]) -> list[str]:
    people = defaultdict(list)
    for person, reason in excluded.items():
        people[reason].append(person)
    return [f"Left out {len(who):,}, {reason}: {listed(who, 8)}." for reason, who in people.items()]
