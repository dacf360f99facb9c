"""Fitting, describing and playing any task whose trials are ladders."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from analysis.family import Check, Curve, Family, Measure, Statistic
from analysis.inference import Data, Model
from analysis.models._choices import ladder_statistics, parameters
from analysis.models._choices.climber import Climber, Press
from analysis.models._choices.ladders import Ladders
from analysis.models._choices.planner import BIAS, FORESIGHT, RECOIL, told_rules
from analysis.models._choices.playing import play_all
from analysis.models._choices.rule import Rule
from analysis.population import Spread
from app.steps import Json, Player, Step

if TYPE_CHECKING:
    from analysis.inference import Fit

MEASURES = {
    **parameters.MEASURES,
    "loss_aversion": Measure("Loss aversion (λ)", "How heavily failing weighs. Read it together with w"),
    "bias": Measure("Bias to go on", BIAS.meaning),
    "foresight": Measure("Foresight", FORESIGHT.meaning),
    "recoil": Measure("Recoil", RECOIL.meaning),
    "w_loss_aversion_r": Measure(
        "Overlap of w and λ",
        "Their posterior correlation in this person: near ±1, one stands in for the other",
    ),
    "discernment": Measure(
        "Discernment",
        "How much more often a person went on when that step paid on average than when it did not",
    ),
}
FEW_CHOICES = 10  # a rung with fewer is left out of the plot


class LadderFamily(Family):
    """`unit` and `failure` name the columns that hold a trial's steps, and whether it failed."""

    default_model = "pessimism"
    key_measures = ("w",)
    unit: ClassVar[str]
    failure: ClassVar[str]
    trial_word: ClassVar[str]
    failure_word: ClassVar[str]

    @abstractmethod
    def ladders(self, trials: pd.DataFrame) -> tuple[Ladders, np.ndarray]:
        """The kinds of ladder, and the kind of each row."""

    @abstractmethod
    def served_ladders(self, design: str) -> Ladders: ...

    @abstractmethod
    def served_step(self, design: str, seed: int) -> Step[Any, Any]: ...

    @abstractmethod
    def record(self, step: Any, presses: Sequence[Press]) -> Json:
        """What to send next, given the presses still planned for this trial."""

    def one_row_a_trial(self, trials: pd.DataFrame) -> pd.DataFrame:
        return trials

    def rules(self, ladders: Ladders) -> dict[str, Rule]:
        return {rule.name: rule for rule in told_rules(ladders)}

    # Fitting

    def models(self, trials: pd.DataFrame) -> Mapping[str, Model]:
        return {name: rule.model for name, rule in self.rules(self.ladders(trials)[0]).items()}

    def people(self, trials: pd.DataFrame, model: Model) -> dict[str, Data]:
        ladders, played = self._played(trials)
        place = played.person.to_numpy(), played.groupby("person").cumcount().to_numpy()
        arrays = {}
        for name in ("kind", "steps", "failed", "last_rung", "stopped"):
            arrays[name] = np.zeros([index.max() + 1 for index in place], played[name].dtype)
            arrays[name][place] = played[name]
        counts = np.bincount(played.person)
        history = self.rules(ladders)[self.default_model].history(ladders, len(counts))
        arrays |= history.through(arrays["kind"], arrays["steps"], arrays["failed"])
        stakes = {name: getattr(ladders, name) for name in ("pot", "gain", "risk", "open")}
        stakes["risk_found"] = ladders.risk_found(*played[["kind", "steps", "failed"]].to_numpy().T)
        people: dict[str, Data] = {}
        for person, (name, count) in enumerate(zip(played.participant.unique(), counts, strict=True)):
            data = {key: array[person, ..., :count] for key, array in arrays.items()}
            data |= stakes | {"observed": np.ones(count, bool)}
            people[name] = data | ladders.tally(data)
        return people

    def describe(self, trials: pd.DataFrame) -> pd.DataFrame:
        ladders, played = self._played(trials)
        pays = ((1 - ladders.risk) * ladders.gain > ladders.risk * ladders.pot)[:, played.kind]
        faced, went = _choices(ladders, played)

        def rate(where: np.ndarray) -> pd.Series:
            sums = pd.DataFrame({"went": (went & where).sum(0), "faced": (faced & where).sum(0)})
            sums = sums.groupby(played.participant).sum()
            return sums.went / sums.faced

        by_person = played.groupby("participant")
        return pd.DataFrame(
            {
                f"adjusted_{self.unit}": played[played.failed == 0].groupby("participant").steps.mean(),
                "trials": by_person.size(),
                f"{self.failure}_count": by_person.failed.sum(),
                "discernment": rate(pays) - rate(~pays),
            }
        )

    def assess(self, trials: pd.DataFrame, fit: "Fit") -> pd.DataFrame:
        draws = fit.draws["posterior"]
        if "w" not in draws or "loss_aversion" not in draws:
            return pd.DataFrame()
        w, loss = (
            pd.DataFrame(draws[name].to_numpy().reshape(-1, len(fit.participants)), columns=fit.people.index)
            for name in ("w", "loss_aversion")
        )
        return w.corrwith(loss).to_frame("w_loss_aversion_r")

    def checks(self, people: pd.DataFrame) -> list[Check]:
        return [Check.of("People go on more often when it pays", "discernment", people.discernment)]

    def rates(self, trials: pd.DataFrame, fit: "Fit") -> pd.DataFrame:
        """By kind and rung: the choices `faced`, and how many `went` on and were `expected` to."""
        ladders, played = self._played(trials)
        shape = (len(ladders.rung), np.bincount(played.person).max())
        if "going" not in fit.latents or fit.latents["going"].shape[1:] != shape:  # a user's own model
            return pd.DataFrame(columns=["kind", "rung", "faced", "went", "expected"])
        faced, went = _choices(ladders, played)
        column = played.groupby("person").cumcount()
        going = fit.latents["going"][fit.people.index.get_indexer(played.participant), :, column].T
        counts = {"faced": faced, "went": went, "expected": faced * going}
        table = pd.DataFrame(
            {name: pd.DataFrame(count.T).groupby(played.kind).sum().stack() for name, count in counts.items()}
        )
        return table.rename_axis(["kind", "rung"]).reset_index()

    def curve(self, panel: str, x_label: str, rates: pd.DataFrame, x: str = "rung") -> Curve:
        sums = rates.groupby(x)[["faced", "went", "expected"]].sum()
        sums = sums[sums.faced >= max(1, min(FEW_CHOICES, sums.faced.max()))]
        observed, predicted = sums.went / sums.faced, sums.expected / sums.faced
        return Curve(panel, x_label, "Share who go on", sums.index, observed, predicted)

    def statistics(self, trials: pd.DataFrame) -> list[Statistic]:
        return self.statistics_of(*self._played(trials))

    def statistics_of(self, ladders: Ladders, played: pd.DataFrame) -> list[Statistic]:
        return [
            ladder_statistics.distribution(ladders, played, self.trial_word),
            *self.courses(ladders, played),
            ladder_statistics.after_failure(ladders, played, self.trial_word, self.failure_word),
        ]

    def courses(self, ladders: Ladders, played: pd.DataFrame) -> list[Statistic]:
        return [ladder_statistics.over_time(ladders, played, self.trial_word)]

    def _played(self, trials: pd.DataFrame) -> tuple[Ladders, pd.DataFrame]:
        trials = self.one_row_a_trial(trials)
        ladders, kind = self.ladders(trials)
        steps, failed = trials[self.unit].to_numpy(int), trials[self.failure].to_numpy(int)
        stopped = (failed == 0) & (steps < ladders.top[kind])  # the top pays without a choice
        played = {"kind": kind, "steps": steps, "failed": failed, "stopped": stopped}
        last_rung = np.where(stopped, steps, steps - 1)
        people = {"participant": trials.participant.array, "person": pd.factorize(trials.participant)[0]}
        return ladders, pd.DataFrame(played | people | {"last_rung": last_rung})

    # Simulating

    def population(self, model: str, design: str) -> Mapping[str, Spread]:
        return parameters.named(self.rules(self.served_ladders(design)), model, design).population

    def simulate(
        self, model: str, design: str, people: pd.DataFrame, rng: np.random.Generator
    ) -> pd.DataFrame:
        rule = self.rules(self.served_ladders(design))[model]
        return self.read(
            play_all(
                people,
                lambda seed: self.served_step(design, seed),
                lambda step, values: self._player(step, rule, values, rng),
                self.table,
                rng,
            )
        )

    def player(
        self, step: Step[Any, Any], parameters: Mapping[str, float], rng: np.random.Generator
    ) -> Player:
        ladders = self.served_ladders(self.design(getattr(step.settings, "design", None)))
        return self._player(step, self.rules(ladders)[self.default_model], parameters, rng)

    def _player(self, step: Any, rule: Rule, values: Mapping[str, float], rng: np.random.Generator) -> Player:
        climber = Climber(step, rule, values, rng)
        return lambda view: self.record(step, climber.presses(view))


def _choices(ladders: Ladders, played: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """(rungs, trials): where a choice was faced, and where it was to go on."""
    return ladders.rung <= played.last_rung.to_numpy(), ladders.rung < played.steps.to_numpy()
