"""A mixture of Student's t distributions for each person, fitted to where they have been.

The heavy tails cover a curved ridge where it bends away from the components.
"""

from typing import NamedTuple

import numpy as np

from analysis.inference.likelihood import CHAINS
from analysis.inference.runtime import in_parallel

COMPONENTS, ITERATIONS = 6, 10
FREEDOM = 6
WIDE = 0.05  # The weight of each of two further components, which cover what the others miss
PEOPLE_AT_ONCE = 64


class Components(NamedTuple):
    """Arrays are (person, component, …)."""

    mean: np.ndarray
    covariance: np.ndarray
    weight: np.ndarray


class Mixture:
    def __init__(self, components: Components, people: np.ndarray | slice = slice(None)) -> None:
        """`people` picks from the components, and may repeat."""
        factor = np.linalg.cholesky(components.covariance)
        inverse = np.linalg.inv(factor)
        height = np.log(components.weight) + np.log(np.einsum("nkii->nki", inverse)).sum(axis=-1)
        # One product whitens a point for every component, and one turns noise into a point.
        whiten = np.concatenate([inverse, -inverse @ components.mean[..., None]], axis=-1)
        colour = np.concatenate([factor, components.mean[..., None]], axis=-1)
        self.height, self.whiten, self.colour = (
            part.astype("f4")[people] for part in (height, whiten, colour)
        )
        self.bounds = components.weight.cumsum(axis=1)[people].T[:-1, None].copy()

    def distances(self, points: np.ndarray) -> np.ndarray:
        """Squared and standardised (person, component, point), of points (person, parameter, point)."""
        people, components, size, _ = self.whiten.shape
        extended = np.ones((people, size + 1, points.shape[2]), "f4")
        extended[:, :-1] = points
        white = (self.whiten.reshape(people, -1, size + 1) @ extended).reshape(people, components, size, -1)
        return np.einsum("nkdp,nkdp->nkp", white, white)

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """From (chain, parameter, person) to (chain, person), but for a constant."""
        distances = self.distances(points.transpose(2, 1, 0)).transpose(1, 2, 0).copy()
        terms = self.height.T[:, None] - (FREEDOM + points.shape[1]) / 2 * np.log(1 + distances / FREEDOM)
        top = terms.max(axis=0)
        return top + np.log(np.exp(terms - top).sum(axis=0))

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """A point (chain, parameter, person)."""
        people, components, size, _ = self.colour.shape
        chosen = components * np.arange(people) + (rng.random((CHAINS, people)) > self.bounds).sum(axis=0)
        noise = rng.standard_normal((CHAINS, people, size + 1), "f4")
        noise *= np.sqrt(FREEDOM / rng.chisquare(FREEDOM, (CHAINS, people, 1)), dtype="f4")
        noise[..., -1] = 1
        return np.einsum("cnij,cnj->cin", self.colour.reshape(-1, size, size + 1).take(chosen, axis=0), noise)


def fit_components(points: np.ndarray, middle: np.ndarray, sd: np.ndarray) -> Components:
    """To shuffled points (person, point, parameter), in a population with these means (person, …) and SDs."""
    pieces = np.split(points - middle[:, None], range(PEOPLE_AT_ONCE, len(points), PEOPLE_AT_ONCE))
    fitted = in_parallel(lambda piece: _by_em(np.ascontiguousarray(piece, float), sd), pieces)
    mean, covariance, weight = map(np.concatenate, zip(*fitted, strict=True))
    return Components(mean + middle[:, None], covariance, weight)


def _by_em(points: np.ndarray, sd: np.ndarray) -> Components:
    people, count, size = points.shape
    centre = points.mean(axis=1, keepdims=True)
    whole = ((points - centre).swapaxes(1, 2) @ (points - centre) / count + np.diag(1e-3 * sd) ** 2)[:, None]
    products = (points[..., None] * points[..., None, :]).reshape(people, count, -1)
    mean, covariance = points[:, :COMPONENTS], whole.repeat(COMPONENTS, axis=1)
    total = np.ones((people, COMPONENTS, 1))
    for _ in range(ITERATIONS):
        mixture = Mixture(Components(mean, covariance, total[..., 0]))
        terms = mixture.height[..., None] - mixture.distances(points.swapaxes(1, 2)) / 2
        share = np.exp(terms - terms.max(axis=1, keepdims=True)) + 1e-9
        share = (share / share.sum(axis=1, keepdims=True)).astype(float)
        total = share.sum(axis=-1, keepdims=True)
        mean = share @ points / total
        squares = (share @ products).reshape(*mean.shape, size)
        covariance = (squares - (total * mean)[..., None] * mean[..., None, :] + whole) / (
            total[..., None] + 1
        )
    # Rare modes are proposed more often than they were seen.
    weight = np.sqrt(total[..., 0]) / np.sqrt(total).sum(axis=1)
    population = np.broadcast_to(np.diag(sd) ** 2, whole.shape)
    return Components(
        np.concatenate([mean, centre, np.zeros_like(centre)], axis=1),
        np.concatenate([covariance, 2 * whole, 1.5 * population], axis=1),
        np.pad((1 - 2 * WIDE) * weight, ((0, 0), (0, 2)), constant_values=WIDE),
    )
