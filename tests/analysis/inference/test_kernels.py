"""Each move on its own. Among all the others, a wrong one would hardly show."""

from dataclasses import replace

import numpy as np
import pytest

from analysis.inference import Model, Parameter
from analysis.inference.likelihood import Likelihood, stack
from analysis.inference.mcmc import (
    bouncy,
    gibbs,
    group_hmc,
    independence,
    mode_jumping,
    multiple_try,
    person_hmc,
)
from analysis.inference.mcmc.metropolis import Momentum
from analysis.inference.mcmc.score_matching import relearn
from analysis.inference.mcmc.state import State
from analysis.inference.population import Population
from analysis.inference.sample import Sample
from analysis.inference.shears import Shear
from analysis.inference.visits import VisitsPopulation
from analysis.inference.whitening import Frame, Sites
from tests.analysis.inference.grids import RAGGED, assert_matches_the_grid
from tests.analysis.inference.toys import COIN, RIDGE, people_of

COUNT = 112


def badly_tuned(model, people, sheared=False):
    """A likelihood, and a state whose sites and shears have nothing to do with it."""
    likelihood, size, count = Likelihood(model, stack(people)), len(model.personal), len(people)
    population, everyone = Population(model, np.empty((0, count))), np.ones(count)
    shear = Shear(np.zeros((2, count)), np.c_[[0, 1]] * everyone, np.diag([0.6, 0])[..., None] * everyone)
    sites = Sites(np.eye(size)[..., None] * everyone, np.full((size, count), 0.3), (shear,) * sheared)
    frame = Frame(population, sites, np.tile(population.centre.vector(), (4, 1)))
    return likelihood, State.at(likelihood, frame, np.zeros((4, size, count)))


def on_the_ridge(rng):
    """Independent draws (draw, parameter, person) from each person's posterior."""
    a = rng.normal(size=2_000_000)
    a = a[rng.random(len(a)) < np.exp(-((a**2 - 0.5) ** 2) / 2.08)][: 400 * COUNT].reshape(-1, COUNT)
    return np.stack([a, rng.normal((a**2 - 0.5) / 1.04, 0.2 / np.sqrt(1.04))], axis=1)


@pytest.mark.parametrize("move", ["hmc", "bouncy", "independence", "multiple_try", "mode_jumping"])
def test_a_move_of_people_finds_a_curved_ridge(move):
    rng = np.random.default_rng(0)
    likelihood, state = badly_tuned(RIDGE, people_of([[0.5]] * COUNT), sheared=True)
    momentum, tries = Momentum.drawn(rng, state.values.shape), np.arange(COUNT).repeat([1, 4] * (COUNT // 2))
    past = rng.normal(0.3, 0.8, (100, 2, COUNT))
    proposals = multiple_try.fit_proposals(rng, likelihood, state.frame, tries, past, 0 * past)
    sites = replace(state.frame.sites, shears=())
    modes = mode_jumping.Modes(sites, replace(sites, precision=5 * sites.precision), np.ones(COUNT, bool))
    step = {
        "mode_jumping": lambda: (mode_jumping.step(rng, state, likelihood, modes), None),
        "hmc": lambda: person_hmc.step(rng, state, momentum, likelihood, np.full(COUNT, 0.3))[:2],
        "bouncy": lambda: bouncy.step(rng, state, momentum, likelihood),
        "independence": lambda: (independence.step(rng, state, likelihood), None),
        "multiple_try": lambda: (multiple_try.step(rng, state, likelihood, proposals), None),
    }[move]
    drawn = []
    for _ in range(900):
        before, kept = state, state.values.copy()
        state, momentum = step()
        assert (before.values == kept).all()
        drawn.append(state.values)
    drawn, truth = np.concatenate(drawn[200:]), on_the_ridge(rng)
    for figure in (np.asarray, np.square, lambda x: (x[:, 1:] - x[:, :1] ** 2 + 0.5) ** 2 * 25):
        assert figure(drawn).mean(axis=(0, 2)) == pytest.approx(figure(truth).mean(axis=(0, 2)), abs=0.03)


@pytest.mark.parametrize("move", ["hmc", "gibbs"])
def test_a_move_of_the_group_matches_the_grid(move):
    model, people = replace(COIN, parameters=(replace(COIN.parameters[0], firmness=4),)), people_of(RAGGED)
    rng, (likelihood, state) = np.random.default_rng(0), badly_tuned(model, people)
    of_people, of_group = (Momentum.drawn(rng, part.shape) for part in (state.values, state.frame.group))
    tuning = group_hmc.Tuning(group_hmc.Softened(slice(1, 2), np.array([0.4])), np.diag([0.5, 0.8]), 0.8)
    groups, values = [], []
    for _ in range(2500):
        state, of_people, _ = person_hmc.step(rng, state, of_people, likelihood, np.full(len(people), 0.8))
        if move == "gibbs":
            state = gibbs.step(rng, state)
        else:
            state, of_group, _ = group_hmc.step(rng, state, of_group, likelihood, tuning)
        groups.append(state.frame.group)
        values.append(state.values)
    sample = Sample(np.stack(groups[100:], axis=1), np.stack(values[100:], axis=1), 2500)
    assert_matches_the_grid(sample, model, people, 0.1)


def test_a_shear_is_learned_for_a_curved_ridge_and_not_for_a_gaussian():
    values = on_the_ridge(np.random.default_rng(0))
    frame = badly_tuned(RIDGE, people_of([[0.5]] * COUNT))[1].frame
    groups, across = frame.group.repeat(100, axis=0), (values[:, 1] - values[:, 0] ** 2 + 0.5) / 0.04
    sites = relearn(frame, groups, values, np.stack([2 * values[:, 0] * across, -across], axis=1))
    assert sites.shears and np.abs(sites.shears[0].bend).max(axis=(0, 1)).min() > 0
    assert not relearn(frame, groups, values, -3 * values).shears


@pytest.mark.parametrize("visits", [1, 3])
def test_gradients_are_the_slopes_of_the_density(visits):
    rng, size = np.random.default_rng(0), 3 * visits
    model = Model("any", [Parameter(name, "") for name in "abc"] + [Parameter("s", "", shared=True)], None)
    terms = rng.normal(size=(2, 5))
    population = Population(model, terms) if visits == 1 else VisitsPopulation(model, terms, visits)
    roots, shears = rng.normal(size=(size, 2, 5)), []
    for row in np.eye(size)[:2, :, None]:
        along = 0.3 * rng.normal(size=(size, 5)) * (1 - row)
        shears.append(Shear(rng.normal(size=(size, 5)), row * np.ones(5), along * along[:, None]))
    sites = Sites(np.einsum("ikn,jkn->ijn", roots, roots), rng.normal(size=(size, 5)), tuple(shears))
    axes = group_hmc.Softened(population.log_sds, np.full(3, 0.4))

    def at(position, residual):
        frame = Frame(population, sites, axes.group(position))
        values = frame.values(residual)
        point = frame.point(values, frame.shared * np.cos(values))
        assert point.residual == pytest.approx(residual)
        density = frame.log_density(values, (frame.shared * np.sin(values)).sum(axis=1))
        by_group = axes.gradient(position, frame.gradient(point, np.sin(values).sum().reshape(1, 1)))
        return density[0] + np.log(axes.stretch(position)).sum(), by_group, point.force - residual

    position, residual = rng.normal(size=(1, len(population.centre.vector()))), rng.normal(size=(1, size, 5))
    assert axes.position(axes.group(position)) == pytest.approx(position)
    _, by_group, by_residual = at(position, residual)
    for _ in range(5):
        turn, push = 1e-6 * rng.normal(size=position.shape), 1e-6 * rng.normal(size=residual.shape)
        change = at(position + turn, residual + push)[0] - at(position - turn, residual - push)[0]
        assert change / 2 == pytest.approx((by_group * turn).sum() + (by_residual * push).sum(), rel=1e-5)
