"""A task that the pipeline has never heard of: throws scatter around each person's aim."""

from functools import cache
from typing import ClassVar

import numpy as np
import pandas as pd

from analysis.family import Check, Curve, Family, Measure, Statistic
from analysis.inference import Model, Parameter

AIM, QUIRK = Parameter("aim", "Where throws centre"), Parameter("quirk", "Has almost no effect")


@cache
def swaying(name, sway):
    def log_likelihood(values, data):
        centre = values["aim"] + (sway + 0.1 * values["quirk"]) * data["side"]
        return -((data["throw"] - centre) ** 2) / 2

    def simulate(values, data, rng):
        return {"throw": rng.normal(values["aim"][:, None] + sway * data["side"])}

    return Model(name, (AIM, QUIRK), log_likelihood, simulate=simulate)


class Darts(Family):
    task, title, table, default_model = "darts", "Darts game", "task-darts", "steady"
    measures: ClassVar = {
        "aim": Measure("Aim", AIM.meaning, anxiety_sign=-1),
        "quirk": Measure("Quirk", QUIRK.meaning),
        "best": Measure("Best throw", "The highest throw"),
    }
    columns = ("throw",)
    key_measures, outcomes, pls_outcomes = ("aim",), ("aim", "quirk", "best"), ("aim", "quirk")
    designs, step_kinds = ("plain",), ()

    def read(self, table, **options):
        return pd.DataFrame({"participant": table.text("participant"), "throw": table.numbers("throw")})

    def exclusions(self, trials):
        spread = trials.groupby("participant").throw.std()
        return dict.fromkeys(spread.index[spread == 0], "never varied")

    def models(self, trials):
        return {name: swaying(name, sway) for name, sway in (("steady", 0), ("swaying", 5), ("lurching", 9))}

    def people(self, trials, model):
        return {
            person: {
                "throw": throws.to_numpy(),
                "side": (-1.0) ** np.arange(len(throws)),
                "observed": throws.notna().to_numpy(),
            }
            for person, throws in trials.groupby("participant").throw
        }

    def describe(self, trials):
        return trials.groupby("participant").throw.max().to_frame("best")

    def curves(self, trials, fit):
        means = trials.groupby(trials.groupby("participant").cumcount()).throw.mean()
        return [Curve("Everyone", "Throw", "Height", means.index, means, fit.people.aim.mean())]

    def statistics(self, trials):
        means = trials.groupby(trials.groupby("participant").cumcount()).throw.mean()
        return [Statistic("throws", "Height by throw", "Throw", "Height", means, tolerance=0.5)]

    def checks(self, people):
        return [Check.of("People aim below the floor", "depth", -people.best.head(7))]

    def population(self, model, design):
        return {"aim": lambda z: z, "quirk": lambda z: z}

    def simulate(self, model, design, people, rng):
        aims = people.aim.repeat(4)
        return pd.DataFrame({"participant": aims.index, "throw": rng.normal(aims)})

    def player(self, step, parameters, rng):
        raise NotImplementedError


FAMILY = Darts()
