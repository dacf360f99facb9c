"""The record of a run."""

import numpy as np

MAX_DRAWS = 1000  # For each chain


class Trace:
    """Evenly spaced draws in a fixed amount of memory: when it is full, every other draw is dropped."""

    def __init__(self, group: np.ndarray, values: np.ndarray) -> None:
        """These arrays, of one sweep, only give the shapes."""
        self._group = np.empty((len(group), MAX_DRAWS, *group.shape[1:]))
        self._personal = np.empty((len(group), MAX_DRAWS, *values.shape[1:]), np.float32)
        self.sweeps, self._kept, self._thinning = 0, 0, 1

    def record(self, group: np.ndarray, values: np.ndarray) -> None:
        if self.sweeps % self._thinning == 0:
            if self._kept == MAX_DRAWS:
                self._kept, self._thinning = MAX_DRAWS // 2, self._thinning * 2
                for chain in (*self._group, *self._personal):
                    chain[: self._kept] = chain[::2]
            self._group[:, self._kept], self._personal[:, self._kept] = group, values
            self._kept += 1
        self.sweeps += 1

    @property
    def group(self) -> np.ndarray:
        return self._group[:, : self._kept]

    @property
    def personal(self) -> np.ndarray:
        return self._personal[:, : self._kept]
