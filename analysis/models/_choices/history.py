"""What people have seen of their earlier trials. It depends on no parameter, so a fit works it out once."""

import numpy as np

from analysis.models._choices.ladders import Ladders


class History:
    """The memory of many games at once. Every array has the games along its first axis."""

    def __init__(self, ladders: Ladders, games: int) -> None:
        self.ladders, self.games = ladders, np.arange(games)
        self.steps, self.failures = np.zeros((2, games, len(ladders.kinds)))
        self.just_failed = np.zeros(games)

    def before(self, kind: np.ndarray) -> dict[str, np.ndarray]:
        """All that is known on meeting a ladder of this kind."""
        return {
            "kind": kind,
            "after_failure": self.just_failed,
            "earlier_steps": self.steps[self.games, kind],
            "earlier_failures": self.failures[self.games, kind],
        }

    def add(self, kind: np.ndarray, steps: np.ndarray, failed: np.ndarray) -> None:
        self.steps[self.games, kind] += steps
        self.failures[self.games, kind] += failed
        self.just_failed = failed.astype(float)

    def through(self, kind: np.ndarray, steps: np.ndarray, failed: np.ndarray) -> dict[str, np.ndarray]:
        """What was known before each of these trials (game, T), with trials along the last axis."""
        known = []
        for trial in zip(kind.T, steps.T, failed.T, strict=True):
            known.append(self.before(trial[0]))
            self.add(*trial)
        return {name: np.stack([trial[name] for trial in known], axis=-1) for name in known[0]}
