"""A finished fit of several visits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.inference.covariates import Covariates, whole_sd
from analysis.inference.diagnostics import Diagnostics, Run, diagnose, group_table
from analysis.inference.model import Model
from analysis.inference.population import Population
from analysis.inference.result import Fit
from analysis.inference.sample import Sample
from analysis.inference.visits import VisitsLikelihood, VisitsPopulation


@dataclass(frozen=True, repr=False)
class VisitsFit:
    names: list[str]  # Of the visits
    participants: list[str]
    encoded: Covariates
    likelihood: VisitsLikelihood
    population: VisitsPopulation
    sample: Sample
    run: Run

    def __repr__(self) -> str:
        return f"<Fit of {self.model.name} to {len(self.participants)} people at {len(self.names)} visits>"

    @property
    def model(self) -> Model:
        return self.likelihood.sessions.model

    @cached_property
    def visits(self) -> dict[str, Fit]:
        """Each visit's part of the posterior, as an ordinary fit of the people who came to it."""
        values, fits = self.likelihood.values(self.sample.personal), {}
        for visit, name in enumerate(self.names):
            people = np.flatnonzero(self.likelihood.attended[visit])
            encoded = replace(self.encoded, terms=self.encoded.terms[:, people])
            group = self.population.at_visit(self.sample.group, visit).vector()
            fits[name] = Fit(
                [self.participants[person] for person in people],
                encoded,
                self.likelihood.at_visit(visit, people),
                Population(self.model, encoded.terms),
                replace(self.sample, group=group, personal=values[..., visit, people]),
                self.run,
            )
        return fits

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Of people's true values between visits, on the unbounded scale."""
        labels = pd.DataFrame({"parameter": [parameter.name for parameter in self.model.personal]})
        return group_table(labels, self.population.correlations(self.sample.group), self.run)

    @cached_property
    def changes(self) -> pd.DataFrame:
        """From the first visit to each later one, in the first's SDs: of the mean, and of each effect."""
        first, *later = (self.population.at_visit(self.sample.group, one) for one in range(len(self.names)))
        sd = whole_sd(first.coefficients[..., 1:], np.exp(2 * first.spreads), self.encoded.terms)
        draws = np.stack([(one.coefficients - first.coefficients) / sd[..., None] for one in later], axis=2)
        labels = pd.DataFrame(
            [
                (visit, parameter.name, covariate)
                for visit in self.names[1:]
                for parameter in self.model.personal
                for covariate in (None, *self.encoded.names)
            ],
            columns=["visit", "parameter", "covariate"],
        )
        draws *= np.r_[1, self.encoded.units]
        return group_table(labels, draws.reshape(*draws.shape[:2], -1), self.run)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """Of everything in every visit. Each visit's own have its reliabilities."""
        group = [
            self.correlations.set_axis("the correlation between visits of " + self.correlations.parameter),
            self.changes.set_axis("a change between visits in " + self.changes.parameter),
        ]
        people = []
        for name, fit in self.visits.items():
            of_group, of_people = (
                table.add_suffix(f" at visit {name}", axis=0) for table in fit.checks_in_words()
            )
            group.append(of_group)
            people.append(of_people)
        return diagnose(self.run, self.sample, pd.concat(group), pd.concat(people), {})
