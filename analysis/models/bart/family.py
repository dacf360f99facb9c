"""The BART's models, plots and simulated players."""

from collections.abc import Sequence
from fnmatch import fnmatch
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from analysis.family import Curve, Measure
from analysis.models._choices.ladder_family import MEASURES, LadderFamily
from analysis.models._choices.ladders import Ladders, Rule
from analysis.models._choices.planner import SIZE
from analysis.models.bart import reading
from analysis.models.bart.balloons import CONDITIONS, SERVED, Balloons, balloons, balloons_of
from analysis.models.bart.ewmv import ewmv_rule
from app.steps import Json
from app.tabular import Table
from app.tasks.bart.columns import BALLOONS
from app.tasks.bart.step import Bart

if TYPE_CHECKING:
    from analysis.inference import Fit

PANELS = {"paper": "Bursts near {:g} pumps", "classic": "Up to {:g} pumps", "constant": "{:.0%} risk a pump"}
BIDS_FILES = ("*task-bart*_events.tsv", "*task-balloon*_events.tsv", "*_events.tsv")


class BartFamily(LadderFamily):
    task = "bart"
    title = "Balloon task"
    unit, failure = "pumps", "burst"
    measures: ClassVar = {
        **MEASURES,
        "size": Measure("Believed size", SIZE.meaning),
        "adjusted_pumps": Measure(
            "Adjusted pumps", "Mean pumps on balloons that did not burst", anxiety_sign=-1
        ),
    }
    outcomes = ("w", "loss_aversion", "adjusted_pumps")

    table = BALLOONS
    columns = ("trial", "pumps", "burst", "block", "cash", "action", "onset")
    aliases: ClassVar = {
        "participant": ("subj_id",),
        "trial": ("trial_number",),
        "pumps": ("nPumps", "n_pumps"),
        "burst": ("explosion", "popped", "exploded"),
    }

    designs = tuple(SERVED)
    step_kinds = (Bart.kind,)

    def file_pattern(self, names: Sequence[str]) -> str:
        return next((pattern for pattern in BIDS_FILES if any(fnmatch(name, pattern) for name in names)), "*")

    def read(self, table: Table, **options: Any) -> pd.DataFrame:
        return reading.read(table, **options)

    def ladders(self, trials: pd.DataFrame) -> tuple[Balloons, np.ndarray]:
        return balloons_of(trials)

    def rules(self, ladders: Ladders) -> dict[str, Rule]:
        # The probe shows its risks, so there is nothing to learn.
        if isinstance(ladders, Balloons) and ladders.design == "probe":
            return super().rules(ladders)
        return super().rules(ladders) | {"ewmv": ewmv_rule(ladders)}

    def curves(self, trials: pd.DataFrame, fit: "Fit") -> list[Curve]:
        kinds, rates = balloons_of(trials)[0], self.rates(trials, fit)
        if kinds.design != "probe":
            return [
                self.curve(PANELS[kinds.design].format(*kinds.conditions[kind]), "Pumps so far", rows)
                for kind, rows in rates.groupby("kind")
            ]
        probes = pd.DataFrame(kinds.conditions, columns=CONDITIONS["probe"])
        first = rates[rates.rung == 0].join(probes, on="kind")
        first = first.assign(
            sequel=first.probe_type.str.replace("_", " "), loss=(first.probe_risk * first.probe_pot).round(2)
        )
        axes = {
            "sequel": ("First pump, by what follows", "Type of balloon"),
            "probe_gain": ("By what can be gained", "Points"),
            "loss": ("By what can be lost", "Risk × pot, in points"),
        }
        return [self.curve(*labels, first, x) for x, labels in axes.items() if len(first)]

    def served_ladders(self, design: str) -> Balloons:
        return balloons(design, SERVED[design])

    def served_step(self, design: str, seed: int) -> Bart:
        return Bart(Bart.Settings.model_validate({"design": design}), {}, seed, simulated=True)

    def record(self, step: Bart, presses: Sequence[tuple[bool, float]]) -> Json:
        first, *queued = (
            {"action": "pump" if go else "bank", "rt": rt} for go, rt in presses[: 1 + step.design.lookahead]
        )
        return first | {"later": queued} if queued else first


FAMILY = BartFamily()
