"""What every method hands over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.inference.convergence import Mixing, mixing


@dataclass(frozen=True)
class Sample:
    """Draws on the unbounded scale."""

    group: np.ndarray  # (chain, draw, group entry)
    personal: np.ndarray  # (chain, draw, parameter, person)
    sweeps: int  # Warm-up included. For a variational fit, its steps.
    divergences: int | None = None  # Among the kept draws of NUTS

    @cached_property
    def person_mixing(self) -> Mixing:
        return mixing(self.personal)
