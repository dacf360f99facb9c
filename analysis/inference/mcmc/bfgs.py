"""Quasi-Newton ascent of each person's posterior, from many starts.

A thin, tall peak can hold most of a person's posterior, and a random proposal almost never hits it. Its
slopes are much wider. A chain that starts on it, on the other hand, soon leaves if it should.
"""

import numpy as np

from analysis.inference.likelihood import Target
from analysis.inference.whitening import Frame, times

ROUNDS = 4  # Of as many climbs as there are people, in each chain
FEWEST_CLIMBS = 64  # In a round, since a small study can afford a closer search
WIDTH = 2  # Of the starting points, in the population's SDs
MAX_STRIDE = 2  # Likewise
OTHER_PEAK = 1  # A difference in log density that two climbs of one peak would not show


def highest_peaks(
    rng: np.random.Generator, likelihood: Target, frame: Frame, values: np.ndarray
) -> np.ndarray:
    """The best place that each chain finds for each person. Later climbs go to those with several peaks."""
    count, sd = likelihood.count, np.exp(frame.log_sd)[..., None]
    best, height = climb(likelihood, frame.expected, sd, frame.shared, values)
    people, climbs, missed = np.arange(count), np.zeros(count), np.zeros(count)
    for _ in range(ROUNDS):
        middle = frame.expected[..., people]
        start = middle + WIDTH * sd * rng.standard_normal(middle.shape)
        ends, heights = climb(likelihood.of(people), middle, sd, frame.shared, start)
        np.add.at(climbs, people, len(heights))
        np.add.at(missed, people, (abs(heights - height[:, people]) > OTHER_PEAK).sum(axis=0))
        np.maximum.at(height.T, people, heights.T)
        chain, slot = np.nonzero((heights == height[:, people]) & np.isfinite(heights))
        best[chain, :, people[slot]] = ends[chain, :, slot]
        people = share_out((missed + 0.25) / (climbs + 1), max(count, FEWEST_CLIMBS))
    return best


def climb(
    likelihood: Target,
    middle: np.ndarray,
    sd: np.ndarray,
    shared: np.ndarray,
    values: np.ndarray,
    steps: int = 12,
) -> tuple[np.ndarray, np.ndarray]:
    """Where each climb ends, and the log density there, in a population with this middle and SD.

    A climb takes two further `steps` for each parameter.
    """
    chains, size, count = values.shape

    def measure(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        fits, slope = likelihood(middle + sd * scores, shared)
        return fits - (scores**2).sum(axis=1) / 2, sd * slope[:, :size] - scores

    scores, reach = (values - middle) / sd, np.ones((chains, count))
    height, slope = measure(scores)
    inverse = np.tile(np.eye(size)[..., None], (chains, 1, 1, count))
    for _ in range(steps + 2 * size):
        stride = times(inverse, slope)
        length = np.linalg.norm(stride, axis=1)
        stride *= np.fmin(1, reach / length)[:, None]
        length = np.minimum(length, reach)
        new_height, new_slope = measure(scores + stride)

        change = slope - new_slope
        bend = (stride * change).sum(axis=1, keepdims=True)
        weight = np.where((bend > 1e-9) & np.isfinite(new_height)[:, None], 1 / bend, 0)
        turned = times(inverse, change) * weight
        half = stride * weight * (1 + (turned * change).sum(axis=1, keepdims=True)) / 2 - turned
        update = half[:, :, None] * stride[:, None]
        inverse += update
        inverse += update.swapaxes(1, 2)

        rose = new_height > height
        scores, slope = scores + rose[:, None] * stride, np.where(rose[:, None], new_slope, slope)
        height = np.where(rose, new_height, height)
        reach = np.where(rose, (2 * length).clip(reach, MAX_STRIDE), length / 3)
    return middle + sd * scores, height


def share_out(need: np.ndarray, turns: int) -> np.ndarray:
    """Positions in order, each repeated in proportion to its need."""
    running = np.cumsum(need)
    return np.searchsorted(running, (np.arange(turns) + 0.5) / turns * running[-1])
