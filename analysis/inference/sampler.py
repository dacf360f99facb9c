"""One sweep of the exact sampler, and how its moves are tuned."""

from collections.abc import Callable, Sequence

import numpy as np

from analysis.inference.convergence import ess_and_rhat, evenly_spaced
from analysis.inference.glides import Glide, plan_glides
from analysis.inference.leaps import Leaps
from analysis.inference.likelihood import Likelihood
from analysis.inference.moves import Chains, GroupMove, Softened
from analysis.inference.population import Population
from analysis.inference.variational import Approximation
from analysis.inference.whitening import Frame, Sites, curvature, times

JUMP_EVERY = 4
ACCEPTANCE = 0.85  # High, because a rejection reverses the momentum
MAX_PERSON_STEP = 1.2
MIN_GROUP_STEP = 0.05  # Below this, rejections come from rounding, which shorter steps do not cure.
GLIDE_DRAWS = 250  # From each chain, to fit glides to
GLIDES = 3  # In a sweep
SETTLING = 40  # Sweeps at the end of tuning, for the step sizes alone


class Sampler:
    """Starts with the moves that every fit needs. Costlier ones are added only where mixing is slow."""

    def __init__(
        self, likelihood: Likelihood, population: Population, start: Approximation, rng: np.random.Generator
    ) -> None:
        self.chains = Chains(likelihood, population, start.sites, start.draw(population, rng), rng)
        log_sds, variance = population.log_sds, np.diag(np.linalg.inv(start.information))
        self.axes = Softened(log_sds, np.exp(start.group[log_sds]) * np.sqrt(variance[log_sds]))
        stretch = self.axes.stretch(self.axes.position(start.group))
        self.information = start.information * np.outer(stretch, stretch)
        self.person_step = np.full(likelihood.count, 0.5)
        self.visited = self.chains.values
        self.group_moves = [self._group_move(rigid=False)]
        self.leaps: Leaps | None = None
        self.glides: list[Glide] = []
        self.sweeps = 0

    def sweep(self) -> np.ndarray:
        """Make every move once. Gives each person's acceptance."""
        if jumping := self.sweeps % JUMP_EVERY == 0:
            self.chains.jump_people(self.visited)
        if self.leaps:
            self.leaps()
            if self.sweeps % 2:
                self.chains.bounce_people()
        if jumping or self.leaps:
            self.chains.redraw_group(reflecting=not jumping)
        if self.glides:
            for index in self.chains.rng.integers(len(self.glides), size=GLIDES):
                self.glides[index](self.chains)
        # The last two moves need the costly part of the frame. In this order it is worked out once.
        following, *slides = self.group_moves
        for slide in slides:
            self.chains.move_group(slide)
        acceptance = self.chains.move_people(self.person_step)
        self.chains.move_group(following)
        self.sweeps += 1
        return acceptance

    def reinforce(self, group: np.ndarray, personal: np.ndarray, too_few: float) -> bool:
        """Add moves wherever these draws have `too_few` effective ones, and say whether any had."""
        chains = self.chains
        slow_group = ess_and_rhat(group)[0].min() < too_few
        if slow_group and len(self.group_moves) == 1:
            # Sliding people along rigidly helps wherever the sites mislead.
            self.group_moves.append(self._group_move(rigid=True))
        elif slow_group:
            kept = evenly_spaced(group.shape[1], GLIDE_DRAWS)
            self.glides = plan_glides(chains, group[:, kept], personal[:, kept])

        # People follow the group, so their own slowness shows in their distance from it.
        coefficients, design = chains.population.split(group).coefficients, chains.population.design
        offsets = coefficients.astype(np.float32) @ -design.astype(np.float32)
        offsets += personal
        slow_people = ess_and_rhat(offsets)[0].min() < too_few
        if self.leaps:
            self.leaps.refit(group, personal)
        elif slow_people:
            self.leaps = Leaps(chains, group, personal)
        return bool(slow_group or slow_people)

    def tune(self, windows: Sequence[int], progress: Callable[[float], None]) -> None:
        """Adapt step sizes all along, and learn the sites and the group's scale again after each window."""
        chains, first = self.chains, self.sweeps

        def window(length: int) -> list[np.ndarray]:
            seen = []
            for index in range(length):
                rate = 1.5 / np.sqrt(1 + index)
                self.person_step *= np.exp(rate * (self.sweep() - ACCEPTANCE))
                self.person_step.clip(max=MAX_PERSON_STEP, out=self.person_step)
                for move in self.group_moves:
                    move.step = max(MIN_GROUP_STEP, move.step * np.exp(rate * (move.acceptance - ACCEPTANCE)))
                seen.append([chains.values, chains.slope, *(move.gradient for move in self.group_moves)])
                progress((self.sweeps - first) / (sum(windows) + SETTLING))
            return [np.concatenate(part) for part in zip(*seen, strict=True)]

        for length in windows:
            self.visited, slopes, *gradients = window(length)
            sites = _relearn(chains.frame, self.visited, slopes[:, : self.visited.shape[1]])
            chains.frame = Frame(chains.population, sites, chains.frame.group)
            for move, met in zip(self.group_moves, gradients, strict=True):
                move.scale = _scale(_mass(met[len(met) // 4 :], self.information))
        window(SETTLING)

    def _group_move(self, rigid: bool) -> GroupMove:
        momentum = self.chains.rng.standard_normal(self.chains.frame.group.shape)
        return GroupMove(rigid, self.axes, _scale(self.information), 0.2, momentum, np.zeros_like(momentum))


def _relearn(frame: Frame, values: np.ndarray, slopes: np.ndarray) -> Sites:
    """Sites that match the gradients met in a window, centred on where each person was."""
    mean, slope = values.mean(axis=0), slopes.mean(axis=0)
    # A few points made up from the old sites keep the regression sound for a person who hardly moved.
    anchors = frame.factor[0]
    offsets = np.concatenate([values - mean, anchors])
    changes = np.concatenate([slopes - slope, -times(frame.sites.precision, anchors)])
    sites = Sites.through(mean, slope, curvature(offsets, changes), np.exp(frame.log_sd.mean(axis=0)))
    # For a sharp likelihood the mean slope is mostly noise. Past one SD, trust where the person was instead.
    typical = Frame(frame.population, sites, frame.group.mean(axis=0, keepdims=True))
    residual = typical.residual(mean)
    excess = residual * (1 - 1 / np.linalg.norm(residual, axis=1, keepdims=True).clip(1))
    return sites.centred(typical.values(excess)[0], typical.expected[0], typical.weight[0])


def _mass(gradients: np.ndarray, information: np.ndarray) -> np.ndarray:
    """The covariance of gradients is the average curvature. A short window leans on the variational fit's."""
    measured = np.cov(gradients, rowvar=False)
    ratio = np.sqrt(np.diag(measured) / np.diag(information))
    trust = len(gradients) / (len(gradients) + 2 * len(measured))
    return trust * measured + (1 - trust) * information * np.outer(ratio, ratio)


def _scale(mass: np.ndarray) -> np.ndarray:
    return np.linalg.inv(np.linalg.cholesky(mass)).T
