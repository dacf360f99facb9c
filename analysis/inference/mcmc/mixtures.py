"""A mixture of Student's t distributions for each person, fitted by EM to where they have been.

The heavy tails cover a curved ridge where it bends away from the components.
"""

from typing import NamedTuple

import numpy as np

from analysis.inference.runtime import in_parallel

MOST_COMPONENTS, DRAWS_PER_TERM = 6, 4
ITERATIONS = 6
FREEDOM = 4
SHRINKAGE = 6  # In draws, toward the covariance that a person's components share
WIDE = 0.04  # The weight of each of two further components, which cover what the others miss
PEOPLE_AT_ONCE = 32


class Components(NamedTuple):
    """Arrays are (person, component, …)."""

    mean: np.ndarray
    covariance: np.ndarray
    weight: np.ndarray


class Mixture:
    """Points are (person, parameter, point)."""

    def __init__(self, components: Components, people: np.ndarray | slice = slice(None)) -> None:
        """`people` picks from the components, and may repeat."""
        self._components, self._people = components, np.arange(len(components.mean))[people]
        factor = np.linalg.cholesky(components.covariance)
        inverse = np.linalg.inv(factor)
        height = np.log(components.weight) + np.log(np.einsum("nkii->nki", inverse)).sum(axis=-1)
        # One product whitens a point for every component, and one turns noise into a point.
        whiten = np.concatenate([inverse, -inverse @ components.mean[..., None]], axis=-1)
        colour = np.concatenate([factor, components.mean[..., None]], axis=-1)
        self.height, self.whiten, self.colour = (
            part.astype("f4")[people] for part in (height[..., None], whiten, colour)
        )
        self.bounds = components.weight.cumsum(axis=1)[people].T[:-1, :, None].astype("f4", order="C")

    def of(self, people: np.ndarray) -> "Mixture":
        return Mixture(Components(*(part[self._people[people]] for part in self._components)))

    def distances(self, points: np.ndarray) -> np.ndarray:
        """Squared and standardised (person, component, point)."""
        people, components, size, _ = self.whiten.shape
        white = self.whiten.reshape(people, -1, size + 1) @ _with_ones(points)
        white = white.reshape(people, components, size, -1)
        return np.einsum("nkdp,nkdp->nkp", white, white)

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """(person, point), but for a constant."""
        terms = self.height - (FREEDOM + points.shape[1]) / 2 * np.log(1 + self.distances(points) / FREEDOM)
        terms = terms.swapaxes(0, 1).copy()
        top = terms.max(axis=0)
        return top + np.log(np.exp(terms - top).sum(axis=0))

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        people, components, size, _ = self.colour.shape
        chosen = (rng.random((people, count), "f4") > self.bounds).sum(axis=0)
        chosen += components * np.arange(people)[:, None]
        noise = rng.standard_normal((people, count, size + 1), "f4")
        noise *= np.sqrt(FREEDOM / 2 / rng.standard_gamma(FREEDOM / 2, (people, count, 1), "f4"))
        noise[..., -1] = 1
        return np.einsum("npij,npj->nip", self.colour.reshape(-1, size, size + 1).take(chosen, axis=0), noise)


def fit_components(points: np.ndarray, middle: np.ndarray, sd: np.ndarray) -> Components:
    """To shuffled points, in a population with these means (person, parameter) and SDs."""
    centre = points.mean(axis=-1, dtype=float)[:, None]
    pieces = np.split(points - centre.swapaxes(1, 2), range(PEOPLE_AT_ONCE, len(points), PEOPLE_AT_ONCE))
    fitted = in_parallel(lambda piece: _by_em(piece, sd), pieces)
    mean, covariance, weight, whole = map(np.concatenate, zip(*fitted, strict=True))
    return Components(
        np.concatenate([mean + centre, centre, middle[:, None]], axis=1),
        np.concatenate([covariance, 2 * whole, np.broadcast_to(1.5 * np.diag(sd) ** 2, whole.shape)], axis=1),
        np.pad((1 - 2 * WIDE) * weight, ((0, 0), (0, 2)), constant_values=WIDE),
    )


def _by_em(points: np.ndarray, sd: np.ndarray) -> tuple[np.ndarray, ...]:
    """Components for centred points, and then the covariance of them all."""
    people, size, count = points.shape
    floor, (rows, columns) = np.diag(1e-3 * sd) ** 2, np.triu_indices(size + 1)
    components = np.clip(count // (DRAWS_PER_TERM * len(rows)), 1, MOST_COMPONENTS)
    whole = (points @ points.swapaxes(1, 2) / count + floor)[:, None]
    extended = _with_ones(points).astype(float)
    products = (extended[:, rows] * extended[:, columns]).swapaxes(1, 2)
    mean, total = points[..., :components].swapaxes(1, 2), np.ones((people, components, 1))
    covariance, moments = whole.repeat(components, axis=1), np.empty((people, components, size + 1, size + 1))
    for _ in range(ITERATIONS):
        mixture = Mixture(Components(mean, covariance, total[..., 0]))
        terms = mixture.height - mixture.distances(points) / 2
        share = np.exp(terms - terms.max(axis=1, keepdims=True)) + 1e-9
        moments[..., rows, columns] = moments[..., columns, rows] = (
            share / share.sum(axis=1, keepdims=True)
        ) @ products
        total = moments[..., -1, -1:].copy()
        mean = moments[..., -1, :-1] / total
        scatter = moments[..., :-1, :-1] - (total * mean)[..., None] * mean[..., None, :]
        shared = scatter.sum(axis=1, keepdims=True) / count + floor
        covariance = (scatter + SHRINKAGE * shared) / (total[..., None] + SHRINKAGE)
    # Rare modes are proposed more often than they were seen.
    weight = np.sqrt(total[..., 0]) / np.sqrt(total).sum(axis=1)
    return mean, covariance, weight, whole


def _with_ones(points: np.ndarray) -> np.ndarray:
    extended = np.ones((len(points), points.shape[1] + 1, points.shape[2]), "f4")
    extended[:, :-1] = points
    return extended
