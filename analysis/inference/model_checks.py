"""Mistakes in a model that would otherwise show only as a failed or wrong fit."""

from dataclasses import replace

import numpy as np

from analysis.inference.likelihood import CHAINS, Likelihood
from analysis.inference.population import Population
from app.errors import WaryError


def check_model(likelihood: Likelihood, participants: list[str]) -> None:
    population = Population(likelihood.model, np.empty((0, likelihood.count)))
    with np.errstate(all="ignore"):
        _check_typical_values(likelihood, population, participants)
        if likelihood.model.total is not None:
            _check_total(likelihood, population, participants)


def _check_typical_values(likelihood: Likelihood, population: Population, participants: list[str]) -> None:
    personal = population.centre.coefficients @ population.design
    totals = likelihood(*(np.stack([part] * CHAINS) for part in (personal, population.centre.shared)))[0][0]
    if np.isinf(totals).any():
        raise WaryError(
            f"Model {likelihood.model.name} has no finite log-likelihood and gradient for participant "
            f"{participants[totals.argmin()]} at its parameters' typical values. Check that person's "
            "data, and that the model stays finite where `observed` is False."
        )


def _check_total(likelihood: Likelihood, population: Population, participants: list[str]) -> None:
    """A model made from another, or data that were masked afterwards, may have left `total` behind."""
    model, centre, rng = likelihood.model, population.centre, np.random.default_rng(0)
    # Away from the typical values, at which a new parameter often does nothing.
    personal = centre.coefficients @ population.design
    personal = rng.normal(personal, population.spread[:, None] / 4, (CHAINS, *personal.shape))
    shared = rng.normal(centre.shared, population.scale.shared / 4, (CHAINS, len(centre.shared)))
    sums = Likelihood(replace(model, total=None), likelihood.data).totals(personal, shared)
    agrees = np.isclose(likelihood.totals(personal, shared), sums, rtol=1e-4, atol=1e-2).all(axis=0)
    if not agrees.all():
        raise WaryError(
            f"Model {model.name}: `total` is not the sum of the observed log-likelihoods for participant "
            f"{participants[agrees.argmin()]}. Correct it, or set it to None."
        )
