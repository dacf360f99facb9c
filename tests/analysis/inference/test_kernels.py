"""Each move on its own. Among all the others, a wrong one would hardly show."""

from dataclasses import replace

import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

from analysis.inference import Model, Parameter
from analysis.inference.likelihood import Likelihood, stack
from analysis.inference.mcmc import (
    gibbs,
    group_hmc,
    importance_resampling,
    independence,
    person_hmc,
    restricted_hmc,
)
from analysis.inference.mcmc.metropolis import Momentum
from analysis.inference.mcmc.mixtures import Mixture, fit_components
from analysis.inference.mcmc.scouts import with_scouts
from analysis.inference.mcmc.state import State
from analysis.inference.mcmc.transport import AffineFlow, NonCentred, fit_flow
from analysis.inference.population import Population
from analysis.inference.sample import Sample
from analysis.inference.visits import VisitsPopulation
from analysis.inference.whitening import Frame, Sites
from tests.analysis.inference.grids import RAGGED, assert_matches_the_grid
from tests.analysis.inference.toys import COIN, RIDGE, people_of

COUNT = 112


def badly_tuned(model, people):
    """A likelihood, and a state whose sites have nothing to do with it."""
    likelihood, size, count = Likelihood(model, stack(people)), len(model.personal), len(people)
    population, everyone = Population(model, np.empty((0, count))), np.ones(count)
    sites = Sites(np.eye(size)[..., None] * everyone, np.full((size, count), 0.3))
    frame = Frame(population, sites, np.tile(population.centre.vector(), (4, 1)))
    return likelihood, State.at(likelihood, frame, np.zeros((4, size, count)))


def any_flow(rng, size, ways, count):
    """One that has nothing to do with any likelihood."""
    return AffineFlow(0.3 * rng.normal(size=(count, ways, size**2 + size)))


def on_the_ridge(rng):
    """Independent draws (draw, parameter, person) from each person's posterior."""
    a = rng.normal(size=2_000_000)
    a = a[rng.random(len(a)) < np.exp(-((a**2 - 0.5) ** 2) / 2.08)][: 400 * COUNT].reshape(-1, COUNT)
    return np.stack([a, rng.normal((a**2 - 0.5) / 1.04, 0.2 / np.sqrt(1.04))], axis=1)


@pytest.mark.parametrize("move", ["hmc", "independence", "resampling"])
def test_a_move_of_people_finds_a_curved_ridge(move):
    rng = np.random.default_rng(0)
    likelihood, state = badly_tuned(RIDGE, people_of([[0.5]] * COUNT))
    momentum, tries = Momentum.drawn(rng, state.values.shape), np.arange(COUNT).repeat([1, 4] * (COUNT // 2))
    components = fit_components(rng.normal(0.3, 0.8, (COUNT, 2, 100)), np.zeros((COUNT, 2)), np.ones(2))
    proposals = importance_resampling.Proposals(likelihood, components, tries)
    step = {
        "hmc": lambda: person_hmc.step(rng, state, momentum, likelihood, np.full(COUNT, 0.3))[:2],
        "independence": lambda: (independence.step(rng, state, likelihood), None),
        "resampling": lambda: (importance_resampling.step(rng, state, likelihood, proposals), None),
    }[move]
    drawn = []
    for _ in range(300 if move == "resampling" else 900):
        before, kept = state, state.values.copy()
        state, momentum = step()
        assert (before.values == kept).all()
        drawn.append(state.values)
    drawn, truth = np.concatenate(drawn[200:]), on_the_ridge(rng)
    for figure in (np.asarray, np.square, lambda x: (x[:, 1:] - x[:, :1] ** 2 + 0.5) ** 2 * 25):
        assert figure(drawn).mean(axis=(0, 2)) == pytest.approx(figure(truth).mean(axis=(0, 2)), abs=0.03)


@np.errstate(all="ignore")  # As in a fit: some trajectories fly off.
@pytest.mark.parametrize("most_people", [8, COUNT])
def test_the_restricted_move_keeps_the_posterior_although_it_chooses_whom_to_move(most_people, monkeypatch):
    monkeypatch.setattr(restricted_hmc, "MOST_PEOPLE", most_people)
    monkeypatch.setattr(restricted_hmc, "HEAVY", 0.0)
    rng, (likelihood, state) = np.random.default_rng(0), badly_tuned(RIDGE, people_of([[0.5]] * COUNT))
    one_sided = rng.normal(0.6, 0.6, (COUNT, 2, 100))
    mixture = Mixture(fit_components(one_sided, np.zeros((COUNT, 2)), np.ones(2)))
    before = np.concatenate([on_the_ridge(rng) for _ in range(4)])
    after = np.concatenate(
        [
            restricted_hmc.step(
                rng, State.at(likelihood, state.frame, part), likelihood, mixture, np.zeros(COUNT)
            ).values
            for part in np.split(before, len(before) // 4)
        ]
    )
    moved = (after != before).any(axis=1)
    assert moved.sum() > 500
    for figure in (np.asarray, np.square):
        change = (figure(after) - figure(before)).swapaxes(1, 2)[moved]
        assert abs(stats.ttest_1samp(change, 0).statistic).max() < 3.5


@pytest.mark.parametrize("move", ["non-centred", "flow", "gibbs"])
def test_a_move_of_the_group_matches_the_grid(move):
    model, people = replace(COIN, parameters=(replace(COIN.parameters[0], firmness=4),)), people_of(RAGGED)
    rng, (likelihood, state) = np.random.default_rng(0), badly_tuned(model, people)
    of_people, of_group = (Momentum.drawn(rng, part.shape) for part in (state.values, state.frame.group))
    transport = any_flow(rng, 1, 2, len(people)) if move == "flow" else NonCentred()
    axes = group_hmc.Softened(slice(1, 2), np.array([0.4]))
    tuning = group_hmc.Tuning(axes, np.diag([0.5, 0.8]), 0.8, transport)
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


def test_a_learned_flow_carries_people_along_a_curved_ridge():
    rng, (likelihood, state) = np.random.default_rng(0), badly_tuned(RIDGE, people_of([[0.5]] * COUNT))
    unseen = [State.at(likelihood, state.frame, part) for part in np.split(on_the_ridge(rng), 100)]
    seen, unseen = unseen[:50], unseen[50:]
    frame = Frame(state.frame.population, state.frame.sites, np.tile(state.frame.group, (len(seen), 1)))
    flow = fit_flow(State(frame, *map(np.concatenate, zip(*(one[1:] for one in seen), strict=True))))
    standing, carried = (
        np.concatenate([transport.gradient(one) for one in unseen]).var(axis=0)
        for transport in (NonCentred(), flow)
    )
    # The mean of `a` is the direction along the ridge.
    assert carried[0] < standing[0] / 2


def test_scouts_find_a_thin_tail_that_no_chain_has_seen():
    def funnel(values, data):
        """The ridge narrows and bends away as `a` falls. Each `a` keeps its share of the population."""
        width = 0.2 * jnp.exp(jnp.minimum(values["a"] + 1, 0) * 1.2)
        distance = (values["b"] - jnp.minimum(values["a"] + 1, 0) ** 2) / width
        return (values["b"] ** 2 / 2 - distance**2 / 2 - jnp.log(width)) * jnp.ones(data["observed"].shape)

    rng, count = np.random.default_rng(0), 16
    likelihood, state = badly_tuned(replace(RIDGE, log_likelihood=funnel), people_of([[0.5]] * count))
    frame = Frame(state.frame.population, state.frame.sites, state.frame.group[:1])
    bulk = np.stack([abs(rng.normal(size=(count, 200))) - 1, rng.normal(0, 0.2, (count, 200))], axis=1)
    unaided, a = fit_components(bulk, np.zeros((count, 2)), np.ones(2)), np.linspace(-2.5, -1.8, 8)
    tail = np.tile([a, (a + 1) ** 2], (count, 1, 1))
    aided = with_scouts(rng, likelihood, frame, unaided, bulk, bulk[..., :0], tails=True)
    gain = Mixture(aided).log_density(tail) - Mixture(unaided).log_density(tail)
    assert gain.mean(axis=1).min() > np.log(10)


@pytest.mark.parametrize("flows", [False, True])
@pytest.mark.parametrize("visits", [1, 3])
def test_a_transport_is_reversible_and_has_the_jacobian_and_gradient_that_it_claims(visits, flows):
    rng, size = np.random.default_rng(0), 3 * visits
    model = Model("any", [Parameter(name, "") for name in "abc"] + [Parameter("s", "", shared=True)], None)
    terms, roots = rng.normal(size=(2, 5)), rng.normal(size=(size, 2, 5))
    population = Population(model, terms) if visits == 1 else VisitsPopulation(model, terms, visits)
    sites = Sites(np.einsum("ikn,jkn->ijn", roots, roots), rng.normal(size=(size, 5)))
    transport = any_flow(rng, size, 2 * size + 1, 5) if flows else NonCentred()
    axes = group_hmc.Softened(population.log_sds, np.full(3, 0.4))

    def likelihood(values, shared):
        waves = np.sin(values).sum(axis=1)
        return shared * waves, np.concatenate([shared * np.cos(values), waves[:, None]], axis=1)

    def at(position, values):
        return State.at(likelihood, Frame(population, sites, axes.group(position)), values)

    def carried(state, position):
        values, log_jacobian = transport.carried(state, at(position, state.values).frame)
        return at(position, values), log_jacobian[0]

    def density(position):
        state, log_jacobian = carried(start, position)
        return state.log_joint()[0] + log_jacobian + np.log(axes.stretch(position)).sum()

    here, values = rng.normal(size=(1, len(population.centre.vector()))), rng.normal(size=(1, size, 5))
    start, there = at(here, values), here + 0.1 * rng.normal(size=here.shape)
    assert axes.position(axes.group(here)) == pytest.approx(here)
    end, log_jacobian = carried(start, there)
    assert carried(end, here)[0].values == pytest.approx(values, abs=1e-7)
    columns = [carried(at(here, values + row[:, None]), there)[0].values - end.values for row in np.eye(size)]
    assert np.linalg.slogdet(np.concatenate(columns).T)[1].sum() == pytest.approx(log_jacobian, abs=1e-6)
    gradient = axes.gradient(here, transport.gradient(start))
    for turn in 1e-6 * rng.normal(size=(5, *here.shape)):
        assert (density(here + turn) - density(here - turn)) / 2 == pytest.approx(
            (gradient * turn).sum(), rel=1e-5
        )
