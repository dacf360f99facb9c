"""The basic moves of the exact sampler. Each leaves the posterior unchanged, whatever its tuning.

People are independent given the group, so each is accepted or rejected alone, at their own step size: one
awkward person slows nobody else. The two Hamiltonian moves take one step each and keep most of their
momentum, so that together they follow a long trajectory through the joint posterior.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from analysis.inference.likelihood import Likelihood
from analysis.inference.population import Population, partly_redrawn
from analysis.inference.whitening import Frame, RigidFrame, Sites

PERSON_FRICTION = 0.5
GROUP_FRICTION = 0.3
BOUNCE_LENGTHS = np.geomspace(0.05, 0.5, 16)  # In the population's SDs


@dataclass(frozen=True)
class Softened:
    """Coordinates for the group in which each SD is knee × softplus(y).

    An SD that may well be zero has a long tail and a steep wall in its logarithm, which is slow to sample.
    Here it is on its own scale, down to a knee of about one posterior SD.
    """

    log_sds: slice
    knee: np.ndarray

    def position(self, group: np.ndarray) -> np.ndarray:
        position, scaled = group.copy(), np.exp(group[..., self.log_sds]) / self.knee
        position[..., self.log_sds] = scaled + np.log(-np.expm1(-scaled))
        return position

    def group(self, position: np.ndarray) -> np.ndarray:
        group = position.copy()
        group[..., self.log_sds] = np.log(self.knee * np.logaddexp(0, position[..., self.log_sds]))
        return group

    def stretch(self, position: np.ndarray) -> np.ndarray:
        """The derivative of each entry of the group with respect to its coordinate."""
        stretch, soft = np.ones_like(position), position[..., self.log_sds]
        stretch[..., self.log_sds] = expit(soft) / np.logaddexp(0, soft)
        return stretch

    def gradient(self, position: np.ndarray, of_group: np.ndarray) -> np.ndarray:
        """The gradient of a density in these coordinates, its Jacobian included."""
        stretch = self.stretch(position)
        gradient = of_group * stretch
        gradient[..., self.log_sds] += expit(-position[..., self.log_sds]) - stretch[..., self.log_sds]
        return gradient


@dataclass
class GroupMove:
    """One way to move the group: its tuning, its momentum, and what its last step met."""

    rigid: bool  # Whether people slide along with the group, or follow only as far as their sites allow
    axes: Softened
    scale: np.ndarray  # Turns a standard normal momentum into a velocity along the axes
    step: float
    momentum: np.ndarray
    gradient: np.ndarray
    acceptance: float = 0


class Chains:
    """Where every chain is, with the likelihood and gradient there."""

    def __init__(
        self,
        likelihood: Likelihood,
        population: Population,
        sites: Sites,
        start: tuple[np.ndarray, np.ndarray],
        rng: np.random.Generator,
    ) -> None:
        group, self.values = start
        self.likelihood, self.population, self.rng = likelihood, population, rng
        self.frame = Frame(population, sites, group)
        self.log_likelihood, self.slope = likelihood(self.values, self.frame.shared)
        self.momentum = rng.standard_normal(self.values.shape)

    def move_people(self, step: np.ndarray) -> np.ndarray:
        """One Hamiltonian step for each person, exact for the Gaussian part. Gives their acceptance."""
        frame = self.frame
        angle = self._jitter(step, self.log_likelihood.shape)[:, None]
        start = self._refresh(self.momentum, PERSON_FRICTION * angle)
        residual = frame.residual(self.values)
        momentum = start + angle / 2 * frame.force(self.values, self.slope)
        cos, sin = np.cos(angle), np.sin(angle)
        values = frame.values(cos * residual + sin * momentum)
        log_likelihood, slope = self.likelihood(values, frame.shared)
        momentum = cos * momentum - sin * residual + angle / 2 * frame.force(values, slope)
        gain = self._gain(values, log_likelihood) + (start**2 - momentum**2).sum(axis=1) / 2
        accepted, chance = self._decide(gain)
        self._keep(accepted, values, log_likelihood, slope)
        self.momentum = np.where(accepted[:, None], momentum, -start)
        return chance.mean(axis=0)

    def move_group(self, move: GroupMove) -> None:
        """One Hamiltonian step of the group, with everyone's residuals held still."""
        frame = RigidFrame(self.population, self.frame.sites, self.frame.group) if move.rigid else self.frame
        axes, scale, length = move.axes, move.scale, self._jitter(move.step, (len(frame.group), 1))
        start = self._refresh(move.momentum, GROUP_FRICTION * length)
        residual, here = frame.residual(self.values), axes.position(frame.group)
        gradient = axes.gradient(here, _group_gradient(frame, residual, self.values, self.slope))
        momentum = start + length / 2 * gradient @ scale
        there = here + length * momentum @ scale.T
        proposal = type(frame)(self.population, frame.sites, axes.group(there))
        values = proposal.values(residual)
        log_likelihood, slope = self.likelihood(values, proposal.shared)
        momentum += (
            length / 2 * axes.gradient(there, _group_gradient(proposal, residual, values, slope)) @ scale
        )
        gain = (
            proposal.log_density(values, log_likelihood)
            - frame.log_density(self.values, self.log_likelihood)
            + np.log(axes.stretch(there) / axes.stretch(here)).sum(axis=1)
        )
        accepted, chance = self._decide(gain + (start**2 - momentum**2).sum(axis=1) / 2)
        if move.rigid:
            group = np.where(accepted[:, None], proposal.group, frame.group)
            self.frame = Frame(self.population, frame.sites, group)
        else:
            frame.keep(proposal, accepted)
        self._keep(accepted[:, None], values, log_likelihood, slope)
        move.momentum = np.where(accepted[:, None], momentum, -start)
        move.acceptance, move.gradient = chance.mean(), gradient

    def jump_people(self, visited: np.ndarray) -> None:
        """Long moves, which cross between modes and leave tails that gradients creep out of.

        Some people try fresh draws from the population, for a random subset of their parameters. The rest
        move by the difference between two places they visited in warm-up (ter Braak & Vrugt 2008).
        """
        frame, shape = self.frame, self.log_likelihood.shape
        first, second = (
            np.take_along_axis(visited, self.rng.integers(len(visited), size=shape)[:, None], axis=0)
            for _ in range(2)
        )
        fresh = self.rng.random(shape) < 0.5
        drawn = partly_redrawn(self.values, frame.expected, np.exp(frame.log_sd), self.rng)
        values = np.where(fresh[:, None], drawn, self.values + first - second)
        log_likelihood, slope = self.likelihood(values, frame.shared)
        gain = np.where(fresh, log_likelihood - self.log_likelihood, self._gain(values, log_likelihood))
        self._keep(self._decide(gain)[0], values, log_likelihood, slope)

    def bounce_people(self) -> None:
        """Two half steps with a reflection off the posterior's contour between (Ludkin & Sherlock 2023).

        This follows a thin ridge whichever way it has turned, and needs no tuning to do so.
        """
        frame, shape = self.frame, self.log_likelihood.shape
        sd = np.exp(frame.log_sd)[..., None]
        half = self.rng.choice(BOUNCE_LENGTHS, shape)[:, None] / 2
        velocity = self.rng.standard_normal(self.values.shape)
        middle = self.values + half * sd * velocity
        slope = self.likelihood(middle, frame.shared)[1][:, : sd.shape[1]]
        normal = sd * (slope - frame.weight * (middle - frame.expected))
        velocity -= 2 * normal * ((velocity * normal).sum(axis=1) / (normal**2).sum(axis=1))[:, None]
        values = middle + half * sd * velocity
        log_likelihood, slope = self.likelihood(values, frame.shared)
        self._keep(self._decide(self._gain(values, log_likelihood))[0], values, log_likelihood, slope)

    def scatter(self, tries: int) -> None:
        """Many fresh draws in a row, without gradients: enough to hit a peak that is thin but tall."""
        frame, values, fits = self.frame, self.values, self.log_likelihood
        for _ in range(tries):
            drawn = partly_redrawn(values, frame.expected, np.exp(frame.log_sd), self.rng)
            proposed = self.likelihood.totals(drawn, frame.shared)
            accepted = self._decide(proposed - fits)[0]
            values, fits = np.where(accepted[:, None], drawn, values), np.where(accepted, proposed, fits)
        log_likelihood, slope = self.likelihood(values, frame.shared)
        self._keep(np.isfinite(log_likelihood), values, log_likelihood, slope)

    def propose(self, group: np.ndarray, values: np.ndarray, log_jacobian: np.ndarray) -> np.ndarray:
        """Move the group and everyone to these values, in the chains where a Metropolis test allows it."""
        frame, proposal = self.frame, Frame(self.population, self.frame.sites, group)
        log_likelihood, slope = self.likelihood(values, proposal.shared)
        gain = proposal.log_joint(values, log_likelihood) - frame.log_joint(self.values, self.log_likelihood)
        accepted = self._decide(gain + log_jacobian)[0]
        self.frame = Frame(self.population, frame.sites, np.where(accepted[:, None], group, frame.group))
        self._keep(accepted[:, None], values, log_likelihood, slope)
        return accepted

    def redraw_group(self, reflecting: bool) -> None:
        """Move the group while people stand still, which works best where the sites are worst."""
        update = self.population.reflect if reflecting else self.population.redraw
        self.frame = Frame(self.population, self.frame.sites, update(self.frame.group, self.values, self.rng))

    def _jitter(self, step: float | np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        """Occasional short steps get a chain out of places too tight for its usual one."""
        return step * (4 * self.rng.random(shape)).clip(max=1)

    def _refresh(self, momentum: np.ndarray, friction: np.ndarray) -> np.ndarray:
        kept = np.exp(-friction)
        return kept * momentum + np.sqrt(1 - kept**2) * self.rng.standard_normal(momentum.shape)

    def _gain(self, values: np.ndarray, log_likelihood: np.ndarray) -> np.ndarray:
        prior = self.frame.log_population(values) - self.frame.log_population(self.values)
        return log_likelihood - self.log_likelihood + prior

    def _decide(self, gain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chance = np.nan_to_num(np.exp(gain.clip(max=0)))
        return self.rng.random(gain.shape) < chance, chance

    def _keep(
        self, chosen: np.ndarray, values: np.ndarray, log_likelihood: np.ndarray, slope: np.ndarray
    ) -> None:
        self.values = np.where(chosen[:, None], values, self.values)
        self.slope = np.where(chosen[:, None], slope, self.slope)
        self.log_likelihood = np.where(chosen, log_likelihood, self.log_likelihood)


def _group_gradient(frame: Frame, residual: np.ndarray, values: np.ndarray, slope: np.ndarray) -> np.ndarray:
    return frame.gradient(residual, frame.force(values, slope), slope[:, values.shape[1] :].sum(axis=-1))
