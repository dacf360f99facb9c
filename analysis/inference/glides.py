"""Steps of the group along its loosest directions, with each person following their own curved ridge.

Where two parameters stand in for each other, the group is barely identified but each person is held to a
thin ridge, which any straight move soon leaves. Here each person flows along a field that is linear in their
values, and so can bend. The field is the one that changes their density least, found by regression on past
draws, as for zero-variance control variates (Mira, Solgi & Imparato 2013).
"""

import numpy as np
from scipy.linalg import eigh, expm

from analysis.inference.convergence import ess_and_rhat
from analysis.inference.likelihood import CHAINS
from analysis.inference.moves import Chains
from analysis.inference.runtime import in_parallel
from analysis.inference.whitening import times

MIN_GAIN = 2  # How many times further, in variance, a glide must go than a step with people standing still
TURNS = 64  # Entries in the list to choose from
LENGTHS = (0.4, 0.8, 1.6)  # In SDs of the density along the flow
PENALTY = 1e-4  # Keeps the regression sound for a person who hardly moved
PEOPLE_AT_ONCE = 32


class Glide:
    """A Metropolis step along one direction. Each chain keeps going the same way until it is refused."""

    def __init__(self, direction: np.ndarray, field: np.ndarray) -> None:
        """`field` (person, parameter, parameter + 1) gives a velocity from a person's values and a 1."""
        self.direction, self.divergence = direction, np.einsum("nii->", field[..., :-1])
        square = np.pad(field, ((0, 0), (0, 1), (0, 0)))
        self.flows = {
            length: np.moveaxis(expm(length * square)[:, :-1], 0, -1).copy()
            for length in (*LENGTHS, *np.negative(LENGTHS))
        }
        self.way = np.resize([1, -1], CHAINS)

    def __call__(self, chains: Chains) -> None:
        lengths = self.way * chains.rng.choice(LENGTHS, CHAINS)
        flows = [self.flows[length] for length in lengths]
        values = np.stack([times(f[:, :-1], x) + f[:, -1] for f, x in zip(flows, chains.values, strict=True)])
        group = chains.frame.group + lengths[:, None] * self.direction
        accepted = chains.propose(group, values, lengths * self.divergence)
        self.way = np.where(accepted, self.way, -self.way)


def plan_glides(chains: Chains, group: np.ndarray, personal: np.ndarray) -> list[Glide]:
    """Glides to choose from, fitted to past draws (chain, draw, …). Slow directions are listed more often."""
    population, rng, size = chains.population, chains.rng, personal.shape[2]
    coefficients, log_sd, shared = population.split(group)
    slopes = np.empty_like(personal)
    for draw in range(group.shape[1]):
        slopes[:, draw] = chains.likelihood(personal[:, draw], shared[:, draw])[1][:, :size]
    weight = np.concatenate(np.exp(-2 * log_sd))

    def fitted(people: slice) -> tuple[np.ndarray, np.ndarray]:
        """Fields for a change in each entry of the group, and the change in density left at each draw."""
        design = population.design[:, people]
        values, slope, expected = (
            np.concatenate(part).transpose(2, 0, 1).astype(float, order="C")
            for part in (personal[..., people], slopes[..., people], coefficients @ design)
        )
        pull = weight * (values - expected)
        scores = np.concatenate([_products(pull, design.T[:, None]), pull * (values - expected)], axis=-1)
        centre = values.mean(axis=1, keepdims=True)
        terms = _products(slope - pull, np.pad(values - centre, ((0, 0), (0, 0), (0, 1)), constant_values=1))
        terms -= terms.mean(axis=1, keepdims=True)
        gram = terms.swapaxes(1, 2) @ terms * (1 + PENALTY * np.eye(terms.shape[-1]))
        found = -np.linalg.solve(gram + PENALTY * np.eye(terms.shape[-1]), terms.swapaxes(1, 2) @ scores)
        left = (scores + terms @ found).sum(axis=0)
        fields = found.reshape(len(found), size, size + 1, -1)
        fields[:, :, -1] -= np.einsum("nijg,nj->nig", fields[:, :, :-1], centre[:, 0])
        return fields, left

    count = personal.shape[-1]
    pieces = [slice(start, start + PEOPLE_AT_ONCE) for start in range(0, count, PEOPLE_AT_ONCE)]
    fields, left = zip(*in_parallel(fitted, pieces), strict=True)
    # Compare how stiff the density is along the flows with how stiff it is when people stand still.
    moving = slice(population.log_sds.stop)
    prior = population.scale._replace(log_sd=(2 * population.firmness) ** -0.5).vector()[moving] ** -2.0
    stiffness = np.cov(sum(left), rowvar=False) + np.diag(prior)
    standing = np.r_[weight.mean(axis=0).repeat(len(population.design)), np.full(size, 2)] * count + prior
    gains, directions = eigh(np.diag(standing), stiffness)
    directions = directions[:, gains >= min(MIN_GAIN, gains.max())]
    need = np.cumsum(ess_and_rhat(group[..., moving] @ stiffness @ directions)[0] ** -2.0)
    glides = [
        Glide(np.pad(direction, (0, shared.shape[-1])), np.concatenate(fields) @ direction)
        for direction in directions.T
    ]
    return [glides[index] for index in np.searchsorted(need, rng.uniform(0, need[-1], TURNS))]


def _products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Every product of an entry of each, along the last axis."""
    return (first[..., None] * second[..., None, :]).reshape(*first.shape[:-1], -1)
