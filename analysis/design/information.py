"""How well a design would tell people apart, from Fisher information and without a fit.

Parameters are the standard-normal scores behind a population's spreads, so the prior's precision is the
identity. Any leading axes, such as one for candidate designs, are kept.
"""

import numpy as np
from scipy import special


def choice_information(log_odds: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Information (…, score, score) in two-way choices, from `slopes` (…, trial, score) of their log odds."""
    chance = special.expit(log_odds)
    return (slopes * (chance * (1 - chance))[..., None]).swapaxes(-1, -2) @ slopes


def expected_r(information: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """The correlation to expect between a measure and its estimates, when every other score is unknown too.

    `information` is (…, person, score, score), and the measure's `gradient` is (person, score).
    """
    precision = information + np.eye(gradient.shape[-1])
    unexplained = gradient[:, None] @ np.linalg.solve(precision, gradient[..., None])
    return np.sqrt(1 - unexplained.sum(axis=(-3, -2, -1)) / np.sum(gradient**2))


def expected_leaks(information: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """The correlations to expect (…, score) between a measure's estimates and each true score.

    `information` may have further scores than `gradient`: habits that people have and the fitted model lacks.
    """
    fitted = gradient.shape[-1]
    blur = np.linalg.solve(information[..., :fitted, :fitted] + np.eye(fitted), gradient[..., None])
    shifts = (blur * information[..., :fitted, :]).sum(axis=-2)  # of the estimate, for one unit of a score
    variance = (gradient * shifts[..., :fitted]).sum(axis=-1).mean(axis=-1)
    return shifts.mean(axis=-2) / np.sqrt(variance)[..., None]
