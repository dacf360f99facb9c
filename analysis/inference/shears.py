"""Quadratic shears, which straighten a person's curved ridge.

Where the data pin down only a combination of parameters, the posterior is a thin, bent sheet, and any
straight step soon leaves it. A shear slides each point across the sheet by a quadratic function of its place
along it. That keeps volumes, so a poor shear costs time but not accuracy.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

PENALTY = 1e-3  # Keeps the regression sound for a person who hardly moved


class Shear(NamedTuple):
    """Adds `across` × yᵀ·bend·y, where y is the distance from `centre`. `bend` is blind to `across`."""

    centre: np.ndarray  # (parameter, person)
    across: np.ndarray  # (parameter, person)
    bend: np.ndarray  # (parameter, parameter, person)

    def shift(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What is added at these values, and half the gradient of the quadratic."""
        offset = values - self.centre
        half = np.einsum("ijn,...jn->...in", self.bend, offset)
        return self.across * _dot(offset, half), half

    def of(self, people: np.ndarray) -> "Shear":
        return Shear(*(part[..., people] for part in self))


def bent(shears: Sequence[Shear], straight: np.ndarray) -> np.ndarray:
    """From straightened coordinates to people's values."""
    for shear in reversed(shears):
        straight = straight + shear.shift(straight)[0]
    return straight


def straightened(
    shears: Sequence[Shear], values: np.ndarray, gradient: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The reverse of `bent`, and a gradient with respect to values as one with respect to the result."""
    gradient = np.zeros(1) if gradient is None else gradient
    for shear in shears:
        shift, half = shear.shift(values)
        values, gradient = values - shift, gradient + half * (2 * _dot(shear.across, gradient))
    return values, gradient


def fit_shear(values: np.ndarray, slopes: np.ndarray, sd: np.ndarray) -> Shear:
    """From draws and the likelihood's gradients there (draw, parameter, person), and the population's SDs.

    Across a ridge the gradient is proportional to the distance from it. So regress gradients on a quadratic,
    and take the direction in which the quadratic terms matter most.
    """
    centre, size = values.mean(axis=0), values.shape[1]
    places, pulls = (
        part.transpose(2, 0, 1).copy() for part in ((values - centre) / sd[:, None], slopes * sd[:, None])
    )
    axes = np.linalg.eigh(pulls.swapaxes(1, 2) @ pulls)[1]
    places, pulls = places @ axes, pulls @ axes
    first, second = np.triu_indices(size)
    terms = np.concatenate([places, places[..., first] * places[..., second]], axis=-1)
    terms -= terms.mean(axis=1, keepdims=True)
    gram, identity = terms.swapaxes(1, 2) @ terms / len(values), np.eye(terms.shape[-1])
    found = np.linalg.solve(
        gram * (1 + PENALTY * identity) + 1e-12 * identity, terms.swapaxes(1, 2) @ pulls / len(values)
    )

    precision = 1 - np.einsum("nii->ni", found[:, :size]).clip(max=0)
    along = (first[:, None] != np.arange(size)) & (second[:, None] != np.arange(size))
    curves = found[:, size:] * along / precision[:, None]
    best = (precision * (curves * (gram[:, size:, size:] @ curves)).sum(axis=1)).argmax(axis=1)
    people, upper = np.arange(len(best)), np.zeros_like(axes)
    upper[:, first, second] = curves[people, :, best] / 2
    bend = axes @ (upper + upper.swapaxes(1, 2)) @ axes.swapaxes(1, 2) / np.outer(sd, sd)
    return Shear(centre, (axes[people, :, best] * sd).T.copy(), np.moveaxis(bend, 0, -1).copy())


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first * second).sum(axis=-2, keepdims=True)
