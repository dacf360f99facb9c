"""The engine's entry points."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.inference.convergence import TARGET_ESS, limits
from analysis.inference.covariates import encode
from analysis.inference.diagnostics import Run
from analysis.inference.likelihood import Likelihood, Target, stack
from analysis.inference.mcmc import starts
from analysis.inference.mcmc.adaptation import AdaptiveSampler
from analysis.inference.mcmc.checkpoint import Checkpoint
from analysis.inference.mcmc.run import HOPELESS_RHAT, MIN_SWEEPS, Chains, samples
from analysis.inference.model import Data, Model
from analysis.inference.model_checks import check_model
from analysis.inference.population import Population
from analysis.inference.result import Fit
from analysis.inference.sample import Sample
from analysis.inference.variational.approximation import Approximation, corrected_draws
from analysis.inference.variational.natural_gradient import approximate
from analysis.inference.visits import VisitsPopulation, join_visits
from analysis.inference.visits_result import VisitsFit
from analysis.progress import Progress, unreported
from app.errors import WaryError

METHODS = ("mcmc", "variational", "nuts")
MAX_TARGET_ESS = 1500  # The draws that are kept could not show much more.
MAX_SWEEPS = 30_000

Found = TypeVar("Found", Fit, VisitsFit)


class NotConvergedError(WaryError):
    """A fit gave up. `fit` is there to diagnose it, not to report."""

    def __init__(self, unfinished: Fit | VisitsFit) -> None:
        self.fit: Any = unfinished
        found = unfinished.diagnostics
        cause = f"The variational fit was still moving after {found.sweeps:,} steps; try the method mcmc."
        if found.max_group_rhat is not None:
            group, person = limits(unfinished.run.target_ess)
            cause = (
                f"After {found.sweeps:,} sweeps the slowest quantity is {found.slowest}. The smallest "
                f"effective sample size is {found.min_ess:.0f} ({group.ess:g} is needed), and "
                f"{found.min_tail_ess:.0f} in a tail. The largest R-hat is {found.max_group_rhat:.3f} for "
                f"the group ({group.rhat:g} is allowed) and {found.max_person_rhat:.3f} for a person "
                f"({person.rhat:g}). "
            ) + (
                "The chains disagree, so the data may support two different answers, or say too little for "
                "this model. Try a simpler one, or bounds that leave only one answer."
                if found.max_group_rhat > HOPELESS_RHAT
                else "Look for people who did not do the task, try a simpler model, or allow more sweeps."
            )
        super().__init__(f"The fit of {unfinished.model.name} did not converge. {cause}")


def fit(
    model: Model,
    people: Mapping[str, Data],
    *,
    method: str = "mcmc",
    seed: int = 0,
    covariates: pd.DataFrame | None = None,
    progress: Progress | None = None,
    target_ess: float = TARGET_ESS,
    max_sweeps: int = MAX_SWEEPS,
    start: Fit | Checkpoint | None = None,
) -> Fit:
    """Fit `model` to everyone in `people` at once, or raise `NotConvergedError`.

    `covariates`, indexed by participant, shift the population mean of every personal parameter. `progress`
    is called with the name of a stage and the fraction of it that is done. `start` is an earlier fit of this
    model to the same data or to more people, or its `checkpoint`: if both are by MCMC, its chains carry on.
    """
    fitting = _Fitting(method, seed, progress or unreported, target_ess, max_sweeps)
    participants, likelihood = list(people), Likelihood(model, stack(people))
    encoded = encode(covariates, participants)
    population = Population(model, encoded.terms)
    check_model(likelihood, participants)
    checkpoint = start.checkpoint if isinstance(start, Fit) else start
    resumed = checkpoint and checkpoint.resume(model, participants, population)
    build = partial(Fit, participants, encoded, likelihood, population)
    return fitting.run(build, likelihood, population, resumed)


def fit_visits(
    model: Model,
    visits: Mapping[str, Mapping[str, Data]],
    *,
    method: str = "mcmc",
    seed: int = 0,
    covariates: pd.DataFrame | None = None,
    progress: Progress | None = None,
    target_ess: float = TARGET_ESS,
    max_sweeps: int = MAX_SWEEPS,
) -> VisitsFit:
    """As `fit`, for the people of several visits, in which each person's parameters are correlated."""
    fitting = _Fitting(method, seed, progress or unreported, target_ess, max_sweeps)
    if method == "nuts":
        raise WaryError("The method nuts fits one visit at a time. Fit several together by mcmc.")
    participants = list(dict.fromkeys(person for people in visits.values() for person in people))
    likelihood, sessions = join_visits(model, visits, participants)
    encoded = encode(covariates, participants)
    population = VisitsPopulation(model, encoded.terms, len(visits))
    check_model(likelihood.sessions, sessions)
    build = partial(VisitsFit, list(visits), participants, encoded, likelihood, population)
    return fitting.run(build, likelihood, population)


@dataclass(frozen=True)
class _Fitting:
    method: str
    seed: int
    progress: Progress
    target_ess: float
    max_sweeps: int

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise WaryError(f"There is no method {self.method!r}. Choose from: {', '.join(METHODS)}.")
        if not 0 < self.target_ess <= MAX_TARGET_ESS or self.max_sweeps < MIN_SWEEPS or self.seed < 0:
            raise WaryError(
                f"The target effective sample size must be between 1 and {MAX_TARGET_ESS}, the cap on sweeps "
                f"at least {MIN_SWEEPS}, and the seed not negative."
            )

    def run(
        self,
        build: Callable[[Sample, Run], Found],
        likelihood: Target,
        population: Population,
        start: starts.Start | None = None,
    ) -> Found:
        """The sampler watches parameters. Only a whole fit can tell whether derived measures have settled."""
        started = time.perf_counter()
        # Wild proposals overflow, and are then rejected. BLAS threads would only spin beside small matrices.
        with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
            for sample, guide, used in self._samples(likelihood, population, start):
                seconds = time.perf_counter() - started
                found = build(sample, Run(self.method, self.seed, seconds, self.target_ess, guide, used))
                if found.diagnostics.converged:
                    break
        self.progress("Sampling" if found.run.has_chains else "Approximating", 1)
        if not found.diagnostics.converged:
            raise NotConvergedError(found)
        return found

    def _samples(
        self, likelihood: Target, population: Population, start: starts.Start | None
    ) -> Iterator[tuple[Sample, Approximation, starts.Start | None]]:
        rng, approximating = np.random.default_rng(self.seed), partial(self.progress, "Approximating")
        approximating(0)
        if self.method == "variational":
            guide = approximate(likelihood, population, population.centre.vector(), rng, approximating)
            yield Sample(*corrected_draws(guide, likelihood, rng), guide.steps), guide, None
            return

        start = start or starts.search(rng, likelihood, population, approximating)
        chains: Chains
        if self.method == "nuts":
            from analysis.inference.mcmc.nuts import Nuts  # NumPyro is slow to import.

            assert isinstance(likelihood, Likelihood)
            chains = Nuts(rng, likelihood, start)
        else:
            chains = AdaptiveSampler(rng, likelihood, start)
        chains.warm_up(partial(self.progress, "Warming up"))
        for sample in samples(chains, self.target_ess, self.max_sweeps, partial(self.progress, "Sampling")):
            yield sample, chains.learned.guide, chains.learned
