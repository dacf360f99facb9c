"""Bulk effective sample size and rank-normalised split R-hat (Vehtari et al. 2021), for many series at once.

They are the numbers that ArviZ gives. Its loop over series takes longer than sampling thousands of them.
"""

import numpy as np
from scipy import fft, special

from analysis.inference.runtime import in_parallel

SERIES_AT_ONCE = 128


def ess_and_rhat(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of `draws` (chain, draw, …), in the shape of the trailing axes."""
    flat = draws.reshape(*draws.shape[:2], -1)
    pieces = [flat[..., start : start + SERIES_AT_ONCE] for start in range(0, flat.shape[-1], SERIES_AT_ONCE)]
    ess, rhat = np.concatenate(in_parallel(_diagnose, pieces), axis=1).reshape(2, *draws.shape[2:])
    return ess, rhat


def evenly_spaced(kept: int, wanted: int) -> np.ndarray:
    """The positions of up to `wanted` draws among `kept`, as far apart as they can be."""
    return np.linspace(0, kept - 1, min(kept, wanted)).round().astype(int)


def _diagnose(draws: np.ndarray) -> np.ndarray:
    half = draws.shape[1] // 2
    halves = np.ascontiguousarray(np.moveaxis(np.concatenate([draws[:, :half], draws[:, -half:]]), -1, 0))
    bulk = _normal_scores(halves)
    tails = _normal_scores(np.abs(halves - np.median(halves, axis=(1, 2), keepdims=True)))
    rhat = np.sqrt(np.maximum(*(np.divide(*_variances(scores)) for scores in (bulk, tails))))
    return np.stack([_ess(bulk), rhat])


def _normal_scores(series: np.ndarray) -> np.ndarray:
    flat = series.reshape(len(series), -1)
    size = flat.shape[1]
    scores = np.empty(flat.shape, np.float32)
    np.put_along_axis(
        scores, flat.argsort(), special.ndtri((np.arange(size) + 5 / 8) / (size + 1 / 4)), axis=1
    )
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
