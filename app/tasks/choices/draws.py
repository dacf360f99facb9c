"""Random draws as pure functions of a run's seed and a label.

Each draw is a hash, so it needs no generator state, doesn't depend on earlier choices, and stays the same
when Python or NumPy is upgraded in the middle of a run.
"""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from statistics import NormalDist
from typing import TypeVar

T = TypeVar("T")
STANDARD_NORMAL = NormalDist()
# For a step's methods. Each record asks for its trial several times. One cache serves all runs, to bound it.
remembered = lru_cache(maxsize=4096)


def uniform(seed: int, label: str, index: int = 0) -> float:
    """Strictly between 0 and 1."""
    digest = sha256(f"{seed}/{label}/{index}".encode()).digest()
    return (int.from_bytes(digest[:6], "big") + 0.5) / 2**48


def normal(seed: int, label: str, index: int) -> float:
    return STANDARD_NORMAL.inv_cdf(uniform(seed, label, index))


def dealt(seed: int, label: str, deck: Sequence[T], index: int) -> T:
    """Card `index` (from 0) of a deck that is shuffled afresh each time it runs out."""
    cycle, place = divmod(index, len(deck))
    return deck[_shuffled_places(seed, f"{label}/{cycle}", len(deck))[place]]


@lru_cache(maxsize=16_384)
def _shuffled_places(seed: int, label: str, count: int) -> tuple[int, ...]:
    return tuple(sorted(range(count), key=lambda place: uniform(seed, label, place)))
