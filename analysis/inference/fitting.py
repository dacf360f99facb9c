"""The engine's entry point."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.inference import mcmc
from analysis.inference.covariates import encode
from analysis.inference.likelihood import CHAINS, Likelihood, stack
from analysis.inference.model import Data, Model
from analysis.inference.population import Group, Population
from analysis.inference.result import Fit
from analysis.inference.sampler import Sampler
from analysis.inference.search import search
from analysis.inference.variational import approximate, corrected_draws
from analysis.inference.whitening import Sites
from app.errors import WaryError

METHODS = ("mcmc", "variational")
MAX_TARGET_ESS = 1500  # The draws that are kept could not show much more.


class NotConvergedError(WaryError):
    """A fit stopped at its cap. `fit` is there to diagnose it, not to report."""

    def __init__(self, unfinished: Fit, target_ess: float) -> None:
        self.fit, found = unfinished, unfinished.diagnostics
        cause = f"The variational fit was still moving after {found.sweeps:,} steps; try the method mcmc."
        if found.method == "mcmc":
            cause = (
                f"After {found.sweeps:,} sweeps the smallest effective sample size is {found.min_ess:.0f}, "
                f"for {found.slowest} ({target_ess:g} is needed). The largest R-hat is {found.max_rhat:.3f} "
                f"for the group ({mcmc.MAX_GROUP_RHAT} is allowed) and {found.max_person_rhat:.3f} for a "
                f"person ({mcmc.MAX_PERSON_RHAT}). Look for people who did not do the task, try a simpler "
                "model, or allow more sweeps."
            )
        super().__init__(f"The fit of {unfinished.model.name} did not converge. {cause}")


def fit(
    model: Model,
    people: Mapping[str, Data],
    *,
    method: str = "mcmc",
    seed: int = 0,
    covariates: pd.DataFrame | None = None,
    progress: Callable[[str, float], None] | None = None,
    target_ess: float = 400,
    max_sweeps: int = 30_000,
    start: Fit | None = None,
) -> Fit:
    """Fit `model` to everyone in `people` at once, or raise `NotConvergedError`.

    `covariates`, indexed by participant, shift the population mean of every personal parameter. `progress`
    is called with the name of a stage and the fraction of it that is done. `start` is an earlier fit of this
    model to the same data, or to more people, and saves time.
    """
    if method not in METHODS:
        raise WaryError(f"There is no method {method!r}. Choose {' or '.join(METHODS)}.")
    if not 0 < target_ess <= MAX_TARGET_ESS or max_sweeps < mcmc.MIN_DRAWS or seed < 0:
        raise WaryError(
            f"The target effective sample size must be between 1 and {MAX_TARGET_ESS}, the cap on sweeps at "
            f"least {mcmc.MIN_DRAWS}, and the seed not negative."
        )
    started, participants, rng = time.perf_counter(), list(people), np.random.default_rng(seed)
    report = progress or (lambda stage, fraction: None)
    likelihood = Likelihood(model, stack(people))
    encoded = encode(covariates, participants)
    population = Population(model, encoded.terms)
    report("Approximating", 0)
    _check_typical_values(likelihood, population, participants)
    if model.total is not None:
        _check_total(likelihood, population, participants)

    # Wild proposals overflow, and are then rejected. BLAS threads would only spin beside matrices this small.
    with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
        first = (
            _resumed(start, model, participants, population) if start else search(likelihood, population, rng)
        )
        approximation = approximate(likelihood, population, first, rng, partial(report, "Approximating"))
        if method == "variational":
            group, personal = corrected_draws(approximation, likelihood, population, rng)
            sample = mcmc.Sample(group, personal, approximation.steps, approximation.settled)
        else:
            sampler = Sampler(likelihood, population, approximation, rng)
            sample = mcmc.sample(sampler, target_ess, max_sweeps, report)
    report("Sampling" if method == "mcmc" else "Approximating", 1)

    seconds = time.perf_counter() - started
    result = Fit(participants, encoded, method, seed, seconds, likelihood, population, approximation, sample)
    if not sample.converged:
        raise NotConvergedError(result, target_ess)
    return result


def _resumed(
    start: Fit, model: Model, participants: list[str], population: Population
) -> tuple[Sites, Group]:
    """What an earlier fit learned about these people's likelihoods, which no covariate changes."""
    if start.model.parameters != model.parameters:
        raise WaryError(f"A fit of {model.name} can't start from one with other parameters or priors.")
    rows = pd.Index(start.participants).get_indexer(participants)
    if (rows < 0).any():
        raise WaryError(f"Participant {participants[rows.argmin()]} is not in the fit to start from.")
    sites, group = start.approximation.sites, start.population.split(start.approximation.group)
    coefficients = np.pad(group.coefficients[:, :1], ((0, 0), (0, len(population.design) - 1)))
    return Sites(sites.precision[..., rows], sites.shift[:, rows]), group._replace(coefficients=coefficients)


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
