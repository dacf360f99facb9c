"""Effective sample sizes and rank-normalised split R-hat (Vehtari et al. 2021), and the limits on them.

The group's come from ArviZ. It loops over series, which would take longer than sampling for the thousands
that belong to people, so the same figures are also computed here for many series at once.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import fft, special

from analysis.inference.runtime import in_parallel

SERIES_AT_ONCE = 128
TAIL = 0.05
TARGET_ESS = 400


class Mixing(NamedTuple):
    """Of each series. One that never varies has NaN, and passes every limit."""

    ess: np.ndarray
    ess_tail: np.ndarray
    rhat: np.ndarray


class Limits(NamedTuple):
    ess: float
    ess_tail: float
    rhat: float

    def shortfall(self, mixing: Mixing) -> np.ndarray:
        """About how many times longer each series must be. At most 1 where it has converged."""
        ratios = self.ess / mixing.ess, self.ess_tail / mixing.ess_tail, (mixing.rhat - 1) / (self.rhat - 1)
        return np.nan_to_num(np.fmax.reduce(ratios))


def limits(target_ess: float) -> tuple[Limits, Limits]:
    """For the group, and for people, among whose thousands of figures some are poor by chance."""
    # Shorter runs have larger R-hats even when all is well.
    slack = max(1, TARGET_ESS / target_ess)
    return (
        Limits(target_ess, target_ess / 2, min(1.05, 1 + 0.01 * slack)),
        Limits(target_ess, target_ess / 4, min(1.05, 1 + 0.02 * slack)),
    )


def mixing(draws: np.ndarray) -> Mixing:
    """Of `draws` (chain, draw, …), in the shape of the trailing axes."""
    return Mixing(*_in_pieces(_diagnose, draws))


def bulk_ess(draws: np.ndarray) -> np.ndarray:
    return _in_pieces(lambda halves: _ess(_normal_scores(halves))[None], draws)[0]


def by_arviz(draws: np.ndarray) -> tuple[Mixing, np.ndarray]:
    """Of `draws` (chain, draw, series), with the Monte Carlo error of each mean."""
    from arviz_stats.base import array_stats  # Slow to import, and variational fits do without it

    series = np.moveaxis(draws, -1, 0)
    varies = np.ptp(series, axis=(1, 2)) > 0
    found = np.full((4, len(series)), np.nan)
    if len(series := series[varies]):
        found[:, varies] = (
            array_stats.ess(series, method="bulk"),
            array_stats.ess(series, method="tail", prob=(TAIL, 1 - TAIL)),
            array_stats.rhat(series),
            array_stats.mcse(series),
        )
    return Mixing(*found[:3]), found[3]


def evenly_spaced(kept: int, wanted: int) -> np.ndarray:
    """The positions of up to `wanted` draws among `kept`, as far apart as they can be."""
    return np.linspace(0, kept - 1, min(kept, wanted)).round().astype(int)


def _in_pieces(function: Callable[[np.ndarray], np.ndarray], draws: np.ndarray) -> np.ndarray:
    """`function` of half chains (series, half chain, draw), which gives (figure, series)."""
    flat, half = draws.reshape(*draws.shape[:2], -1), draws.shape[1] // 2

    def piece(start: int) -> np.ndarray:
        part = flat[..., start : start + SERIES_AT_ONCE]
        halves = np.ascontiguousarray(np.moveaxis(np.concatenate([part[:, :half], part[:, -half:]]), -1, 0))
        with np.errstate(all="ignore"):
            return np.where(np.ptp(halves, axis=(1, 2)) > 0, function(halves), np.nan)

    found = np.concatenate(in_parallel(piece, range(0, flat.shape[-1], SERIES_AT_ONCE)), axis=1)
    return found.reshape(-1, *draws.shape[2:])


def _diagnose(halves: np.ndarray) -> np.ndarray:
    bulk = _normal_scores(halves)
    low, median, high = np.quantile(halves, (TAIL, 0.5, 1 - TAIL), axis=(1, 2), keepdims=True)
    folded = _normal_scores(np.abs(halves - median.astype(halves.dtype)))
    rhat = np.sqrt(np.fmax(*(np.divide(*_variances(scores)) for scores in (bulk, folded))))
    tail = np.fmin(*(_ess((halves <= end).astype(np.float32)) for end in (low, high)))
    return np.stack([_ess(bulk), tail, rhat])


def _normal_scores(series: np.ndarray) -> np.ndarray:
    flat = series.reshape(len(series), -1)
    size, order = flat.shape[1], flat.argsort()
    ordered, places = np.sort(flat), np.arange(size, dtype=np.int32)
    # Equal values share the mean of their first and last places.
    rises = np.pad(ordered[:, 1:] > ordered[:, :-1], ((0, 0), (1, 1)), constant_values=True)
    first = np.maximum.accumulate(rises[:, :-1] * places, axis=1)
    last = size - 1 - np.maximum.accumulate(rises[:, :0:-1] * places, axis=1)[:, ::-1]
    table = special.ndtri((np.arange(2 * size - 1) / 2 + 5 / 8) / (size + 1 / 4)).astype(np.float32)
    scores = np.empty(flat.shape, np.float32)
    np.put_along_axis(scores, order, table[first + last], axis=1)
    return scores.reshape(series.shape)


def _variances(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The variance over all chains, and within them."""
    within = series.var(axis=2, ddof=1).mean(axis=1)
    return within * (1 - 1 / series.shape[2]) + series.mean(axis=2).var(axis=1, ddof=1), within


def _ess(series: np.ndarray) -> np.ndarray:
    _, chains, length = series.shape
    total, within = _variances(series)
    padded = fft.next_fast_len(2 * length, real=True)
    spectrum = fft.rfft(series - series.mean(axis=2, keepdims=True), padded)
    covariance = fft.irfft((np.abs(spectrum) ** 2).mean(axis=1), padded)[:, : length // 2 * 2] / length
    correlation = 1 - (within[:, None] - covariance) / total[:, None]
    correlation[:, 0] = 1
    # Geyer's rule: sum neighbouring lags in pairs, for as long as the pairs are positive and falling.
    pairs = np.minimum.accumulate(correlation[:, ::2] + correlation[:, 1::2], axis=1)
    stop = (pairs > 0).sum(axis=1).clip(max=pairs.shape[1] - 1)
    time = 2 * pairs.clip(0).sum(axis=1) - 1 + correlation[np.arange(len(stop)), 2 * stop].clip(0)
    return chains * length / time.clip(1 / np.log10(chains * length))
