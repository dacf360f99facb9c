"""The free-choice task's models, plots and simulated players."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from analysis.family import Check, Curve, Family, Measure, Statistic
from analysis.inference import Data, Fit, Model
from analysis.models._choices import parameters
from analysis.models._choices.playing import play_all
from analysis.models.free_choice import reading
from analysis.models.free_choice.chooser import Chooser
from analysis.models.free_choice.learning import BIAS, ETA, LOSS_LEARNING, PERSEVERATION
from analysis.models.free_choice.offers import offers, reveals
from analysis.models.free_choice.rules import RULES, shown_arms
from analysis.population import Spread
from app.steps import Player, Step
from app.tabular import Table
from app.tasks.free_choice.columns import TABLE
from app.tasks.free_choice.designs import ARMS, DESIGNS
from app.tasks.free_choice.step import FreeChoice

SHARE = 0.05  # A share of choices that is out by less would not change how anyone reads the data.
STAGES = 5
FIXED_EDGE = "Fixed arm − free arms' average"


class FreeChoiceFamily(Family):
    task = "free-choice"
    title = "Free-choice task"
    default_model = "pessimism"
    key_measures = ("w",)
    measures: ClassVar = {
        **parameters.MEASURES,
        "eta": Measure("Learning rate (η)", ETA.meaning),
        "bias": Measure("Bias toward choosing", BIAS.meaning),
        "loss_learning": Measure("Learning from losses", LOSS_LEARNING.meaning),
        "perseveration": Measure("Perseveration", PERSEVERATION.meaning),
        "premium": Measure(
            "Free-choice premium",
            "The share of free choices, less one half, where all three arms pay alike",
            anxiety_sign=-1,
        ),
        "free_share": Measure("Free choices", "The share of all trials on which the free option was taken"),
        "better_arm_share": Measure(
            "Better arm", "The share of free choices that took the better of unequal arms"
        ),
    }
    outcomes = ("w", "bias", "premium")

    table = TABLE
    columns = ("trial", "block", "arm", "reward")
    designs = tuple(DESIGNS)
    step_kinds = (FreeChoice.kind,)

    def read(self, table: Table, **options: Any) -> pd.DataFrame:
        return reading.read(table)

    def models(self, trials: pd.DataFrame) -> Mapping[str, Model]:
        return {name: rule.model for name, rule in RULES.items()}

    def people(self, trials: pd.DataFrame, model: Model) -> dict[str, Data]:
        columns = {"same_block": _in_block(trials) > 0, "free": trials.free, "took_a": trials.arm == "a"}
        for arm, offer in zip(ARMS, offers(trials).T, strict=True):
            reward = trials[f"reward_{arm}"]
            columns |= {
                f"shown_{arm}": reward.notna(),
                f"reward_{arm}": reward.fillna(0),
                f"offer_{arm}": offer,
            }
        arrays = {name: np.asarray(column, float) for name, column in columns.items()}
        arrays["observed"] = np.stack([np.full(len(trials), True), trials.free == 1])
        design = {"reveals": reveals(trials)}
        return {
            person: {name: array[..., rows] for name, array in arrays.items()} | design
            for person, rows in trials.groupby("participant", sort=False).indices.items()
        }

    def describe(self, trials: pd.DataFrame) -> pd.DataFrame:
        better = _better(trials, trials.arm == "a")
        return _free_choices(trials, trials.free).assign(
            better_arm_share=better.groupby(trials.participant).mean()
        )

    def assess(self, trials: pd.DataFrame, fit: Fit) -> pd.DataFrame:
        if "p_free" not in fit.latents:
            return pd.DataFrame()
        return _free_choices(trials, self.latents(trials, fit).p_free).add_prefix("predicted_")

    def latents(self, trials: pd.DataFrame, fit: Fit) -> pd.DataFrame:
        where = (fit.people.index.get_indexer(trials.participant), trials.groupby("participant").cumcount())
        held = {name: values[where] for name, values in fit.latents.items() if values.ndim == len(where)}
        return trials[["participant", "block", "trial"]].assign(**held)

    def curves(self, trials: pd.DataFrame, fit: Fit) -> list[Curve]:
        if not {"p_free", "p_a", "q_free_option", "q_fixed_option"} <= fit.latents.keys():
            return []
        held = self.latents(trials, fit)
        free = pd.DataFrame({"observed": trials.free, "predicted": held.p_free})
        better = pd.DataFrame(
            {"observed": _better(trials, trials.arm == "a"), "predicted": _better(trials, held.p_a)}
        )
        gap = held.q_free_option - held.q_fixed_option
        tenths = gap.groupby(np.ceil(10 * gap.rank(pct=True))).transform("mean")
        panels = (
            (
                "Against the fixed arm",
                FIXED_EDGE,
                "Share of free choices",
                free,
                _fixed_edge(trials),
            ),
            ("By learnt value", "Value of free − fixed, by decile", "Share of free choices", free, tenths),
            (
                "Within the free option",
                "Trial in block",
                "Share on the better arm",
                better,
                _in_block(trials) + 1,
            ),
        )
        curves = []
        for panel, x_label, y_label, shares, x in panels:
            if len(means := shares.groupby(x).mean().dropna()):
                curves.append(Curve(panel, x_label, y_label, means.index, means.observed, means.predicted))
        return curves

    def checks(self, people: pd.DataFrame) -> list[Check]:
        above_chance = people.better_arm_share - 0.5
        return [Check.of("People learn which free arm is better", "share above one half", above_chance)]

    def statistics(self, trials: pd.DataFrame) -> list[Statistic]:
        by_block = trials.groupby(["participant", "block"], sort=False)
        stage = 1 + STAGES * by_block.cumcount() // by_block.free.transform("size")
        last = by_block[["free", "reward"]].shift()
        switched = (trials.free != last.free).groupby((last.reward > 0).where(last.free.notna())).mean()
        shares = {
            "free_by_fixed_arm": (
                ("Against the fixed arm", FIXED_EDGE, "Share of free choices"),
                trials.free.groupby(_fixed_edge(trials)).mean(),
            ),
            "free_over_time": (
                ("Free choices over time", "Fifth of the block", "Share of free choices"),
                trials.free.groupby(stage).mean(),
            ),
            "switching": (
                ("Switching", "The trial before", "Share who change option"),
                switched.rename({False: "no gain", True: "gain"}),
            ),
            "better_arm": (
                ("Learning the better arm", "Fifth of the block", "Share on the better arm"),
                _better(trials, trials.arm == "a").groupby(stage).mean().dropna(),
            ),
        }
        return [
            Statistic(name, *words, values, SHARE) for name, (words, values) in shares.items() if len(values)
        ]

    def replayed(self, trials: pd.DataFrame, responses: Mapping[str, np.ndarray]) -> pd.DataFrame:
        again, paid = super().replayed(trials, responses), offers(trials)
        free, took_a = again.free.to_numpy(bool), again.pop("took_a").to_numpy(bool)
        played = np.where(free, 1 - took_a, 2)
        shown = shown_arms(free, took_a, reveals(trials))
        rewards = {
            f"reward_{arm}": np.where(shown[arm], paid[:, place], np.nan) for place, arm in enumerate(ARMS)
        }
        return again.assign(arm=pd.Index(ARMS).take(played), reward=np.choose(played, paid.T), **rewards)

    def responses(self, trials: pd.DataFrame, names: Sequence[str]) -> dict[str, np.ndarray]:
        return super().responses(trials.assign(took_a=(trials.arm == "a").astype(int)), names)

    def population(self, model: str, design: str) -> Mapping[str, Spread]:
        return parameters.named(RULES, model, design).population

    def simulate(
        self, model: str, design: str, people: pd.DataFrame, rng: np.random.Generator
    ) -> pd.DataFrame:
        settings = FreeChoice.Settings.model_validate({"design": design})
        return self.read(
            play_all(
                people,
                lambda seed: FreeChoice(settings, {}, seed, simulated=True),
                lambda step, values: self.player(step, {**values, **RULES[model].fixed}, rng),
                TABLE,
                rng,
            )
        )

    def player(
        self, step: Step[Any, Any], parameters: Mapping[str, float], rng: np.random.Generator
    ) -> Player:
        return Chooser(parameters, rng)


def _in_block(trials: pd.DataFrame) -> pd.Series:
    """Each trial's place in its block, from 0."""
    return trials.groupby(["participant", "block"]).cumcount()


def _even(trials: pd.DataFrame) -> pd.Series:
    """Where neither option is better. A file that gives no means is taken to be like that throughout."""
    means = trials[[f"mean_{arm}" for arm in ARMS]]
    return ~(means.max(axis=1) > means.min(axis=1))


def _fixed_edge(trials: pd.DataFrame) -> pd.Series:
    """How much more the fixed arm pays than the free arms' average, where the arms are not all alike."""
    return (trials.mean_fixed - (trials.mean_a + trials.mean_b) / 2).round(1).mask(_even(trials))


def _better(trials: pd.DataFrame, took_a: pd.Series) -> pd.Series:
    """Taking arm a (or its chance) as taking the better arm, on free choices between unequal arms."""
    gap, took_a = (trials.mean_a - trials.mean_b).fillna(0), took_a.astype(float)
    return took_a.where(gap > 0, 1 - took_a).where((gap != 0) & (trials.free == 1))


def _free_choices(trials: pd.DataFrame, free: pd.Series) -> pd.DataFrame:
    measures = pd.DataFrame({"premium": free.where(_even(trials)) - 0.5, "free_share": free})
    return measures.groupby(trials.participant).mean()


FAMILY = FreeChoiceFamily()
