"""Learning each person's site and shears from the draws and gradients of a window of warm-up."""

from dataclasses import replace

import numpy as np

from analysis.inference.runtime import in_parallel
from analysis.inference.shears import Shear, fit_shear, straightened
from analysis.inference.whitening import Frame, Sites, curvature, times

SHEARS = 2
DRAWS_PER_TERM = 4  # That a shear needs
HELPFUL = 0.9  # The share of a person's roughness that their shear may leave
SMOOTH, WORTHWHILE = 2, 0.1  # Roughness too small to matter, and the mean log gain that pays for a shear
STIFFENING = 0.5  # Halfway from matching the spread of the draws to matching that of the gradients
PEOPLE_AT_ONCE = 64


def relearn(frame: Frame, groups: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> Sites:
    """`groups` is (draw, group entry). People's `values` and `slopes` are (draw, parameter, person)."""
    population, middle = frame.population, groups.mean(axis=0, keepdims=True)
    # Against an SD that happened to be near zero, everyone would seem far from where they should be.
    middle[:, population.log_sds] = np.log(np.exp(2 * groups[:, population.log_sds]).mean(axis=0)) / 2
    frame, shears, size = Frame(population, frame.sites, middle), [], values.shape[1]
    for _ in range(SHEARS if len(values) >= DRAWS_PER_TERM * size * (size + 3) / 2 and size > 1 else 0):
        shear = _fitted(values, slopes, np.exp(frame.log_sd[0]))
        before, after = _roughness(values, slopes), _roughness(*_straighten(frame, shear, values, slopes))
        helps = (after < HELPFUL * before) & (before > SMOOTH)
        if np.where(helps, np.log((SMOOTH + before) / (SMOOTH + after)), 0).mean() < WORTHWHILE:
            break
        shears.append(shear._replace(bend=np.where(helps, shear.bend, 0)))
        values, slopes = _straighten(frame, shears[-1], values, slopes)
    return replace(_sites(frame, values, slopes), shears=tuple(shears))


def _fitted(values: np.ndarray, slopes: np.ndarray, sd: np.ndarray) -> Shear:
    pieces = [slice(start, start + PEOPLE_AT_ONCE) for start in range(0, values.shape[-1], PEOPLE_AT_ONCE)]
    found = in_parallel(lambda people: fit_shear(values[..., people], slopes[..., people], sd), pieces)
    return Shear(*(np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True)))


def _straighten(
    frame: Frame, shear: Shear, values: np.ndarray, slopes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Draws and slopes in new coordinates. What the shear does to the population counts as likelihood."""
    straight, gradient = straightened([shear], values, slopes - frame.pull(values))
    return straight, gradient + frame.pull(straight)


def _roughness(values: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The mean square, in posterior SDs, of the gradient that a Gaussian site would miss for each person."""
    spread, joint = _covariance(values), np.moveaxis(_covariance(np.hstack([values, slopes])), -1, 0)
    size = len(spread)
    across = joint[:, :size, size:]
    explained = across.swapaxes(1, 2) @ np.linalg.pinv(joint[:, :size, :size], hermitian=True) @ across
    return np.einsum("ijn,nij->n", spread, joint[:, size:, size:] - explained)


def _covariance(draws: np.ndarray) -> np.ndarray:
    centred = (draws - draws.mean(axis=0)).transpose(2, 1, 0).copy()
    return np.moveaxis(centred @ centred.swapaxes(1, 2), 0, -1) / len(draws)


def _sites(frame: Frame, values: np.ndarray, slopes: np.ndarray) -> Sites:
    """Sites that match these gradients, centred on where each person was."""
    mean, slope = values.mean(axis=0), slopes.mean(axis=0)
    # A few points made up from the old sites keep the regression sound for a person who hardly moved.
    anchors = frame.factor[0]
    offsets = np.concatenate([values - mean, anchors])
    changes = np.concatenate([slopes - slope, -times(frame.sites.precision, anchors)])
    bend = curvature(offsets, changes)
    # That matches a person's spread. The gradients that it leaves show where they are held more tightly.
    bend += STIFFENING * _covariance(changes + times(bend, offsets))
    sites = Sites.through(mean, slope, bend, np.exp(frame.log_sd[0]))
    # For a sharp likelihood the mean slope is mostly noise. Past one SD, trust where the person was instead.
    typical = frame.with_sites(sites)
    residual = typical.residual(mean)
    excess = residual * (1 - 1 / np.linalg.norm(residual, axis=1, keepdims=True).clip(1))
    return sites.centred(typical.values(excess)[0], typical.expected[0], typical.weight[0])
