"""Independent proposals for people whose posterior is a curved ridge or has several modes.

Each person gets a Gaussian mixture, fitted to where they have been. The slowest get many tries at once
(multiple-try Metropolis; Liu, Liang & Wong 2000), so effort goes to those who hold the fit back.
"""

import numpy as np

from analysis.inference.likelihood import CHAINS, Likelihood
from analysis.inference.moves import Chains
from analysis.inference.runtime import in_parallel

COMPONENTS, ITERATIONS = 6, 10
WIDE = 0.06  # The weight of each of two further components, which cover what the others miss
PEOPLE_AT_ONCE = 64


class Mixture:
    """Arrays are (person, component, …), and points are measured from the population's mean."""

    def __init__(self, mean: np.ndarray, covariance: np.ndarray, weight: np.ndarray) -> None:
        self.mean, self.weight, self.factor = mean, weight, np.linalg.cholesky(covariance)
        inverse = np.linalg.inv(self.factor)
        self.height = (np.log(weight) + np.log(np.einsum("nkii->nki", inverse)).sum(axis=-1)).astype("f4")
        # One product whitens a point for every component.
        whiten = np.concatenate([inverse, -inverse @ mean[..., None]], axis=-1)
        self.whiten = whiten.reshape(len(mean), -1, whiten.shape[-1]).astype("f4")

    def terms(self, points: np.ndarray) -> np.ndarray:
        """Log densities (person, component, point), of points (person, point, parameter)."""
        extended = np.ones((len(points), points.shape[2] + 1, points.shape[1]), "f4")
        extended[:, :-1] = points.swapaxes(1, 2)
        white = (self.whiten @ extended).reshape(*self.mean.shape, -1)
        return self.height[..., None] - np.einsum("nkdp,nkdp->nkp", white, white) / 2

    def log_density(self, offsets: np.ndarray) -> np.ndarray:
        """From (chain, parameter, person) to (chain, person)."""
        terms = self.terms(offsets.transpose(2, 0, 1)).transpose(1, 2, 0).copy()
        top = terms.max(axis=0)
        return top + np.log(np.exp(terms - top).sum(axis=0))

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        people, _, size = self.mean.shape
        bounds = self.weight.cumsum(axis=1).T[:-1, None]
        chosen = np.arange(people), (rng.random((CHAINS, people)) > bounds).sum(axis=0)
        noise = rng.standard_normal((CHAINS, people, size))
        return (self.mean[chosen] + np.einsum("cnij,cnj->cni", self.factor[chosen], noise)).swapaxes(1, 2)


def _components(points: np.ndarray, sd: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Means, covariances and weights by EM, from shuffled (person, point, parameter)."""
    people, count, size = points.shape
    centre = points.mean(axis=1, keepdims=True)
    whole = ((points - centre).swapaxes(1, 2) @ (points - centre) / count + np.diag(1e-3 * sd) ** 2)[:, None]
    products = (points[..., None] * points[..., None, :]).reshape(people, count, -1)
    mean, covariance = points[:, :COMPONENTS], whole.repeat(COMPONENTS, axis=1)
    total = np.ones((people, COMPONENTS, 1))
    for _ in range(ITERATIONS):
        terms = Mixture(mean, covariance, total[..., 0]).terms(points)
        share = np.exp(terms - terms.max(axis=1, keepdims=True)) + 1e-9
        share = (share / share.sum(axis=1, keepdims=True)).astype(float)
        total = share.sum(axis=-1, keepdims=True)
        mean = share @ points / total
        scatter = (share @ products).reshape(*mean.shape, size) - (total * mean)[..., None] * mean[
            ..., None, :
        ]
        covariance = (scatter + whole) / (total[..., None] + 1)
    # Rare modes are proposed more often than they were seen.
    weight = np.sqrt(total[..., 0]) / np.sqrt(total).sum(axis=1)
    population = np.broadcast_to(np.diag(1.5 * sd) ** 2, whole.shape)
    return (
        np.concatenate([mean, centre, np.zeros_like(centre)], axis=1),
        np.concatenate([1.3 * covariance, 4 * whole, population], axis=1),
        np.pad((1 - 2 * WIDE) * weight, ((0, 0), (0, 2)), constant_values=WIDE),
    )


class Leap:
    """One proposal for each entry of `tries`, which names people in ascending order."""

    def __init__(self, likelihood: Likelihood, mixture: Mixture, tries: np.ndarray) -> None:
        self.likelihood, self.mixture, self.tries = likelihood.of(tries), mixture, tries
        _, self.starts, self.owner = np.unique(tries, return_index=True, return_inverse=True)

    def __call__(self, chains: Chains) -> None:
        frame, rng = chains.frame, chains.rng
        expected = frame.expected[..., self.tries]
        offsets = np.concatenate([self.mixture.draw(rng), chains.values[..., self.tries] - expected])
        prior = -(np.tile(frame.weight, (2, 1, 1)) * offsets**2).sum(axis=1) / 2
        proposed, current = np.split(prior - self.mixture.log_density(offsets), 2)
        values = expected + offsets[:CHAINS]
        log_likelihood, slope = self.likelihood(values, frame.shared)
        # Importance weights, relative to that of where the person is now.
        gain = log_likelihood + proposed - chains.log_likelihood[:, self.tries] - current
        weight = np.exp(gain.clip(-300, 300))

        score = weight / rng.exponential(size=weight.shape)
        chosen = score == np.maximum.reduceat(score, self.starts, axis=1)[:, self.owner]
        total = np.add.reduceat(weight, self.starts, axis=1)[:, self.owner]
        chain, slot = np.nonzero(chosen & (rng.random(weight.shape) * (total - weight + 1) < total))
        person = self.tries[slot]
        chains.values, chains.slope = chains.values.copy(), chains.slope.copy()
        chains.values[chain, :, person] = values[chain, :, slot]
        chains.slope[chain, :, person] = slope[chain, :, slot]
        chains.log_likelihood[chain, person] = log_likelihood[chain, slot]


def plan_leaps(chains: Chains, offsets: np.ndarray, ess: np.ndarray, everybody: bool) -> list[Leap]:
    """As many tries as there are people, given to the slow, and if asked one more for everybody.

    The mixtures are fitted to past `offsets` (draw, parameter, person).
    """
    count, sd = len(ess), np.exp(chains.frame.log_sd.mean(axis=0))
    points = chains.rng.permutation(offsets).transpose(2, 0, 1)
    pieces = np.split(points, range(PEOPLE_AT_ONCE, count, PEOPLE_AT_ONCE))
    fitted = in_parallel(lambda piece: _components(np.ascontiguousarray(piece), sd), pieces)
    parts = [np.concatenate(part) for part in zip(*fitted, strict=True)]
    need = np.cumsum(ess**-2.0)
    slow = np.searchsorted(need, (np.arange(count) + 0.5) / count * need[-1])
    return [
        Leap(chains.likelihood, Mixture(*(part[tries] for part in parts)), tries)
        for tries in ((slow, np.arange(count)) if everybody else (slow,))
    ]
