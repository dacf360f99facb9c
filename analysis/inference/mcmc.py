"""The exact fit: tune the moves during warm-up, then sample until converged or out of sweeps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from analysis.inference.convergence import ess_and_rhat
from analysis.inference.likelihood import CHAINS, Likelihood
from analysis.inference.moves import Chains, Softened, Tuning
from analysis.inference.population import Population
from analysis.inference.variational import Approximation
from analysis.inference.whitening import Frame, Sites, curvature, times

MAX_GROUP_RHAT = 1.01
MAX_PERSON_RHAT = 1.05
MIN_DRAWS, MAX_DRAWS = 250, 1000  # Kept for each chain. Longer runs are thinned.
WINDOWS = (20, 30, 50, 100)  # Sweeps of warm-up. Sites and scales are learned again after each window.
SETTLING = 40  # Further sweeps, for the step sizes alone
JUMP_EVERY = 4
PERSON_ACCEPTANCE, GROUP_ACCEPTANCE = 0.85, 0.85
MAX_ANGLE = 1.2
MIN_GROUP_STEP = 0.05  # Below this, rejections come from rounding, which shorter steps do not cure.


@dataclass(frozen=True)
class Sample:
    """Draws on the unbounded scale. MCMC adds the ESS and R-hat of each quantity."""

    group: np.ndarray  # (chain, draw, group entry)
    personal: np.ndarray  # (chain, draw, parameter, person)
    sweeps: int
    converged: bool
    group_diagnostics: tuple[np.ndarray, np.ndarray] | None = None
    person_diagnostics: tuple[np.ndarray, np.ndarray] | None = None


def warm_up(
    likelihood: Likelihood,
    population: Population,
    approximation: Approximation,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> tuple[Chains, Tuning]:
    chains = Chains(likelihood, population, approximation.sites, approximation.draw(population, rng), rng)
    log_sds, variance = population.log_sds, np.diag(np.linalg.inv(approximation.information))
    axes = Softened(log_sds, np.exp(approximation.group[log_sds]) * np.sqrt(variance[log_sds]))
    stretch = axes.stretch(axes.position(approximation.group))
    information = approximation.information * np.outer(stretch, stretch)
    tuning = Tuning(np.full(likelihood.count, 0.5), 0.2, axes, _scale(information), chains.values)
    done = 0
    for length in (*WINDOWS, SETTLING):
        values, slopes, gradients = [], [], []
        for index in range(length):
            person_chance, group_chance, gradient = _sweep(chains, tuning, index)
            rate = 1.5 / np.sqrt(1 + index)
            tuning.person_step *= np.exp(rate * (person_chance - PERSON_ACCEPTANCE))
            tuning.person_step.clip(max=MAX_ANGLE, out=tuning.person_step)
            tuning.group_step *= np.exp(rate * (group_chance - GROUP_ACCEPTANCE))
            tuning.group_step = max(tuning.group_step, MIN_GROUP_STEP)
            values.append(chains.values)
            slopes.append(chains.slope[:, : chains.values.shape[1]])
            gradients.append(gradient)
            done += 1
            progress(done / (sum(WINDOWS) + SETTLING))
        if done <= sum(WINDOWS):
            tuning.visited = np.concatenate(values)
            sites = _relearn(chains.frame, tuning.visited, np.concatenate(slopes))
            chains.frame = Frame(population, sites, chains.frame.group)
            tuning.group_scale = _scale(_mass(np.concatenate(gradients[length // 4 :]), information))
    return chains, tuning


def _sweep(chains: Chains, tuning: Tuning, index: int) -> tuple[np.ndarray, float, np.ndarray]:
    if index % JUMP_EVERY == 0:
        chains.jump_people(tuning.visited)
        chains.redraw_group()
    person_chance = chains.move_people(tuning.person_step)
    return person_chance, *chains.move_group(tuning.group_step, tuning.group_axes, tuning.group_scale)


def _relearn(frame: Frame, values: np.ndarray, slopes: np.ndarray) -> Sites:
    """Sites that match the gradients met in a window."""
    mean, slope = values.mean(axis=0), slopes.mean(axis=0)
    # A few points made up from the old sites keep the regression sound for a person who hardly moved.
    anchors = frame.factor[0]
    offsets = np.concatenate([values - mean, anchors])
    changes = np.concatenate([slopes - slope, -times(frame.sites.precision, anchors)])
    return Sites.through(mean, slope, curvature(offsets, changes), np.exp(frame.log_sd.mean(axis=0)))


def _mass(gradients: np.ndarray, information: np.ndarray) -> np.ndarray:
    """The covariance of gradients is the average curvature. A short window leans on the variational fit's."""
    measured = np.cov(gradients, rowvar=False)
    ratio = np.sqrt(np.diag(measured) / np.diag(information))
    trust = len(gradients) / (len(gradients) + 2 * len(measured))
    return trust * measured + (1 - trust) * information * np.outer(ratio, ratio)


def _scale(mass: np.ndarray) -> np.ndarray:
    return np.linalg.inv(np.linalg.cholesky(mass)).T


def sample(
    chains: Chains, tuning: Tuning, target_ess: float, max_sweeps: int, progress: Callable[[float], None]
) -> Sample:
    group = np.empty((CHAINS, MAX_DRAWS, chains.frame.group.shape[1]))
    personal = np.empty((CHAINS, MAX_DRAWS, *chains.values.shape[1:]), np.float32)
    sweeps, kept, thinning, goal, shown = 0, 0, 1, MIN_DRAWS, 0.0
    expected = 4 * goal
    while True:
        while sweeps < goal:
            _sweep(chains, tuning, sweeps)
            if sweeps % thinning == 0:
                if kept == MAX_DRAWS:
                    kept, thinning = kept // 2, thinning * 2
                    for chain in (*group, *personal):
                        chain[:kept] = chain[::2]
                group[:, kept], personal[:, kept] = chains.frame.group, chains.values
                kept += 1
            sweeps += 1
            shown += (1 - shown) / (expected - sweeps + 2)
            progress(shown)

        # The group is usually the slowest, and checking it is nearly free.
        of_group = ess_and_rhat(group[:, :kept])
        shortfall = _shortfall(*of_group, target_ess, MAX_GROUP_RHAT)
        if shortfall <= 1 or sweeps >= max_sweeps:
            of_people = ess_and_rhat(personal[:, :kept])
            shortfall = max(shortfall, _shortfall(*of_people, target_ess, MAX_PERSON_RHAT))
            if shortfall <= 1 or sweeps >= max_sweeps:
                return Sample(
                    group[:, :kept], personal[:, :kept], sweeps, shortfall <= 1, of_group, of_people
                )
        goal = min(max_sweeps, int(sweeps * np.clip(shortfall, 1.1, 1.5)))
        expected = max(goal, min(max_sweeps, int(sweeps * shortfall)))


def _shortfall(ess: np.ndarray, rhat: np.ndarray, target_ess: float, max_rhat: float) -> float:
    """About how many times longer the run must be. At most 1 when it has converged."""
    return float(max(target_ess / ess.min(), (rhat.max() - 1) / (max_rhat - 1)))
