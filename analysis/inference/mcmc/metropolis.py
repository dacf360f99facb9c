"""The Metropolis test, plain and with a memory."""

from typing import NamedTuple

import numpy as np

DRIFT = 0.05  # Of the level, in each step


def accept(rng: np.random.Generator, gain: np.ndarray) -> np.ndarray:
    """Whether to take each proposal, given the log of its acceptance ratio."""
    return gain > -rng.exponential(size=gain.shape)


def jitter(rng: np.random.Generator, size: float | np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Occasional short steps get a chain out of places too tight for its usual one."""
    return size * (4 * rng.random(shape)).clip(max=1)


class Momentum(NamedTuple):
    """What generalised Hamiltonian Monte Carlo keeps from step to step.

    A rejection reverses the motion. Testing against a level that drifts, instead of a fresh random number,
    gathers rejections into spells, and leaves long runs between them.
    """

    motion: np.ndarray  # (chain, coordinate, …), standard normal
    level: np.ndarray  # (chain, …), uniform on (−1, 1)

    @classmethod
    def drawn(cls, rng: np.random.Generator, shape: tuple[int, ...]) -> "Momentum":
        return cls(rng.standard_normal(shape), rng.uniform(-1, 1, (shape[0], *shape[2:])))

    def refreshed(self, rng: np.random.Generator, friction: np.ndarray) -> "Momentum":
        kept = np.exp(-friction)
        motion = kept * self.motion + np.sqrt(1 - kept**2) * rng.standard_normal(self.motion.shape)
        return Momentum(motion, (self.level + 1 + 2 * DRIFT * rng.random(self.level.shape)) % 2 - 1)

    def tested(self, motion: np.ndarray, gain: np.ndarray) -> tuple["Momentum", np.ndarray, np.ndarray]:
        """After a step that ended with `motion` and raised the log density by `gain`.

        Gives the next momentum, which steps were accepted, and the chance that each had.
        """
        ratio = np.exp(np.fmax(gain + (self.motion**2 - motion**2).sum(axis=1) / 2, -np.inf).clip(max=50))
        accepted = abs(self.level) < ratio
        level = self.level / np.where(accepted, ratio, 1)
        return Momentum(np.where(accepted[:, None], motion, -self.motion), level), accepted, ratio.clip(max=1)
