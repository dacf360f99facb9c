"""Independent proposals for people whose posterior is a curved ridge or has several modes.

Everybody gets one try from their own mixture. Those who have had to wait longest for a success get many at
once (multiple-try Metropolis; Liu, Liang & Wong 2000), so effort goes to those who hold the fit back.
"""

import math

import numpy as np

from analysis.inference.convergence import evenly_spaced
from analysis.inference.likelihood import CHAINS
from analysis.inference.mixtures import Mixture, fit_components
from analysis.inference.moves import Chains
from analysis.inference.whitening import times

DRAWS = 200  # From each chain, to fit a mixture to
EXTRA_TRIES, MIN_EXTRA_TRIES = 0.5, 48  # For each person, and in all
REFITTED = 0.05  # The share of people whose mixtures are fitted again at each refocus
MEMORY = 0.8  # How much of the record of waits outlasts a refocus


class Leaps:
    """`group` and `personal` are past draws (chain, draw, …)."""

    def __init__(self, chains: Chains, group: np.ndarray, personal: np.ndarray) -> None:
        self.chains, count = chains, chains.likelihood.count
        self.waiting = np.zeros((CHAINS, count))  # Tries since the last success
        self.waited = np.ones(count)
        self.refit(group, personal)

    def __call__(self) -> None:
        chains, tries = self.chains, self.tries
        frame, rng = chains.frame, chains.rng
        origin = self._origin(frame.expected)
        values = origin[..., tries] + (offsets := self.mixture.draw(rng))
        log_likelihood, slope = self.likelihood(values, frame.shared)
        # Importance weights, relative to that of where the person is now.
        there = log_likelihood - (frame.weight * (values - frame.expected[..., tries]) ** 2).sum(axis=1) / 2
        here = chains.log_likelihood + frame.log_population(chains.values)
        here -= self.own_mixture.log_density(chains.values - origin)
        weight = np.exp((there - self.mixture.log_density(offsets) - here[:, tries]).clip(-300, 300))

        score = weight / rng.exponential(size=weight.shape)
        chosen = score == np.maximum.reduceat(score, self.starts, axis=1)[:, tries]
        total = np.add.reduceat(weight, self.starts, axis=1)[:, tries]
        chain, slot = np.nonzero(chosen & (rng.random(weight.shape) * (total - weight + 1) < total))
        person = tries[slot]
        chains.values, chains.slope = chains.values.copy(), chains.slope.copy()
        chains.values[chain, :, person] = values[chain, :, slot]
        chains.slope[chain, :, person] = slope[chain, :, slot]
        chains.log_likelihood[chain, person] = log_likelihood[chain, slot]

        self.waiting += self.allowance
        self.waiting[chain, person] = 0
        self.waited += self.waiting.sum(axis=0)

    def refit(self, group: np.ndarray, personal: np.ndarray) -> None:
        """Fit everybody's mixture."""
        frame = self.chains.frame
        # A person follows the population's mean only in the directions that their data leave open.
        self.anchor = frame.expected.mean(axis=0)
        self.follow = np.einsum("kin,kjn->ijn", frame.factor[0], frame.factor[0]) * frame.weight[0]
        self.components = fit_components(*self._past(group, personal, np.arange(len(self.waited))))
        self._share_out()

    def refocus(self, group: np.ndarray, personal: np.ndarray) -> None:
        """Fit the slowest people's mixtures again, and share out the tries again."""
        slowest = np.argsort(-self.waited)[: math.ceil(REFITTED * len(self.waited))]
        fitted = fit_components(*self._past(group, personal, slowest))
        for part, new in zip(self.components, fitted, strict=True):
            part[slowest] = new
        self._share_out()

    def _share_out(self) -> None:
        count = len(self.waited)
        extra = max(MIN_EXTRA_TRIES, int(EXTRA_TRIES * count))
        # One person who is stuck for good must not starve the rest.
        need = np.cumsum(self.waited.clip(max=np.quantile(self.waited, 0.99) * 20))
        slow = np.searchsorted(need, (np.arange(extra) + 0.5) / extra * need[-1])
        self.allowance = 1 + np.bincount(slow, minlength=count)
        self.tries, self.starts = (
            np.arange(count).repeat(self.allowance),
            self.allowance.cumsum() - self.allowance,
        )
        self.likelihood = self.chains.likelihood.of(self.tries)
        self.mixture, self.own_mixture = Mixture(self.components, self.tries), Mixture(self.components)
        self.waited *= MEMORY

    def _origin(self, expected: np.ndarray, people: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Where mixtures are measured from, given the population's mean for these people."""
        anchor = self.anchor[:, people]
        return anchor + times(self.follow[..., people], expected - anchor)

    def _past(
        self, group: np.ndarray, personal: np.ndarray, people: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """These people's shuffled offsets (person, draw, parameter), and the population's SD."""
        population, kept = self.chains.population, evenly_spaced(group.shape[1], DRAWS)
        coefficients, log_sd, _ = population.split(np.concatenate(group[:, kept]))
        offsets = np.concatenate(personal[..., people][:, kept])
        offsets -= self._origin(coefficients @ population.design[:, people], people)
        return self.chains.rng.permutation(offsets).transpose(2, 0, 1), np.exp(log_sd.mean(axis=0))
