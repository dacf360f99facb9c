"""The sampler against posteriors that are known without it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from analysis.inference import Model, Parameter, fit, mcmc
from analysis.inference.glides import plan_glides
from analysis.inference.leaps import Leaps
from analysis.inference.moves import Softened
from analysis.inference.population import Population
from analysis.inference.whitening import Frame, RigidFrame, Sites
from tests.analysis.inference.toys import COIN, NORMAL, RIDGE, TWO_PEAKS, noisy, people_of


def on_a_grid(model, people):
    """Posterior (mean, SD) of the group mean, the group SD and each person, on the unbounded scale."""
    (parameter,) = model.parameters
    free, means, sds = np.linspace(-9, 9, 721), np.linspace(-5, 5, 101), np.arange(0.02, 4.5, 0.04)
    values = {"level": parameter.constrain(free)[:, None]}
    fits = np.exp([np.sum(model.log_likelihood(values, data), axis=1) for data in people.values()]).T
    population = stats.norm.pdf(free, means[:, None, None], sds[:, None])
    evidence = population @ fits + 1e-300
    weight = (
        evidence.prod(axis=-1)
        * stats.norm.pdf(means, 0, parameter.uncertainty)[:, None]
        * stats.chi.pdf(sds * np.sqrt(parameter.firmness), parameter.firmness)
    )
    weight /= weight.sum()
    first, second = (
        np.r_[
            weight.sum(axis=1) @ means**power,
            weight.sum(axis=0) @ sds**power,
            np.einsum("ms,msn->n", weight, population @ (fits * free[:, None] ** power) / evidence),
        ]
        for power in (1, 2)
    )
    return first, np.sqrt(second - first**2)


def assert_matches_the_grid(sample, model, people, tolerance):
    draws = np.dstack([sample.group[..., 0], np.exp(sample.group[..., 1]), sample.personal[:, :, 0]])
    mean, sd = on_a_grid(model, people)
    assert np.abs((draws.mean(axis=(0, 1)) - mean) / sd).max() < tolerance
    assert draws.std(axis=(0, 1)) == pytest.approx(sd, rel=tolerance)


RAGGED = [[1] * 12, [0] * 3, [1, 0, 1, 1], [1], [0, 0, 1] * 5, []]


@pytest.mark.parametrize(
    ("model", "rows", "all_moves"),
    [
        pytest.param(COIN, RAGGED, False, id="skewed and ragged"),
        pytest.param(COIN, RAGGED, True, id="skewed and ragged, with leaps and slides"),
        pytest.param(COIN, [[1, 0] * 10] * 8, False, id="no spread between people"),
        pytest.param(COIN, [[1, 1, 1, 0]], False, id="one person"),
        pytest.param(TWO_PEAKS, [[1.5], [1.0], [0.2], [1.2]], True, id="two peaks"),
    ],
)
def test_mcmc_matches_the_posterior_on_a_grid(model, rows, all_moves, monkeypatch):
    monkeypatch.setattr(mcmc, "SLOW", np.inf if all_moves else 0)
    people = people_of(rows)
    # An ESS of 1,500 gives errors of 0.026 SD for a mean, and about as much for an SD.
    assert_matches_the_grid(fit(model, people, target_ess=1500).sample, model, people, 0.09)


@pytest.mark.parametrize("move", ["glide", "reflection"])
def test_a_move_of_the_group_is_exact_on_its_own(move, monkeypatch):
    """Among all the other moves, a wrong one would hardly show."""

    def sample(sampler, *_):
        chains, trace = sampler.chains, mcmc.Trace(sampler)
        for _ in range(250):
            sampler.sweep()
            trace.record()
        glides, trace = plan_glides(chains, trace.group, trace.personal), mcmc.Trace(sampler)
        for index in range(3000):
            chains.move_people(sampler.person_step)
            if move == "glide":
                glides[index % len(glides)](chains)
            else:
                chains.redraw_group(reflecting=True)
            trace.record()
        return mcmc.Sample(trace.group, trace.personal, trace.sweeps, converged=True)

    monkeypatch.setattr(mcmc, "sample", sample)
    monkeypatch.setattr("analysis.inference.glides.MIN_GAIN", 0)
    model = replace(COIN, parameters=(replace(COIN.parameters[0], firmness=4),))
    people = people_of(RAGGED)
    assert_matches_the_grid(fit(model, people).sample, model, people, 0.15)


@pytest.mark.parametrize("move", ["bounce", "scatter", "leap"])
def test_a_move_of_people_is_exact_on_a_curved_ridge(move, monkeypatch):
    def sample(sampler, *_):
        chains, trace = sampler.chains, mcmc.Trace(sampler)
        for _ in range(100):
            sampler.sweep()
            trace.record()
        leaps, trace = Leaps(chains, trace.group, trace.personal), mcmc.Trace(sampler)
        step = {"bounce": chains.bounce_people, "scatter": lambda: chains.scatter(3), "leap": leaps}[move]
        for index in range(1000):
            step()
            trace.record()
            if index == 100:
                leaps.refocus(trace.group, trace.personal)
        return mcmc.Sample(trace.group, trace.personal, trace.sweeps, converged=True)

    monkeypatch.setattr(mcmc, "sample", sample)
    drawn = fit(RIDGE, people_of([[0.5]] * 100)).sample.personal[:, 300:]
    grid = np.mgrid[-4:4:400j, -4:4:400j].reshape(2, -1)
    weight = np.exp(
        RIDGE.log_likelihood(dict(zip("ab", grid, strict=True)), {"y": 0.5}) - (grid**2).sum(0) / 2
    )
    for power in (1, 2):
        expected = np.average(grid**power, axis=1, weights=weight)
        assert (drawn**power).mean(axis=(0, 1, 3), dtype=float) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("method", ["mcmc", "variational"])
def test_a_shared_parameter_and_the_group_match_analysis_of_variance(method):
    people = noisy(np.random.default_rng(1).normal(0.5, 0.8, 150))
    y = np.array([data["y"] for data in people.values()])
    within, between = y.var(axis=1, ddof=1).mean(), y.mean(axis=1).var(ddof=1)
    result = fit(NORMAL, people, method=method)
    group = result.group.set_index("quantity")
    assert group["mean"].to_dict() == pytest.approx(
        {"median": y.mean(), "sd": np.sqrt(between - within / 8), "value": np.sqrt(within)}, abs=0.015
    )
    assert group.sd["median"] == pytest.approx(np.sqrt(between / 150), rel=0.12)
    assert group.sd["value"] == pytest.approx(np.sqrt(within / (2 * 150 * 7)), rel=0.12)
    assert result.diagnostics.reliability["level"] == pytest.approx(1 - within / 8 / between, abs=0.02)


@pytest.mark.parametrize("kind", [Frame, RigidFrame])
def test_the_group_gradient_is_the_slope_of_the_density(kind):
    rng = np.random.default_rng(0)
    parameters = [Parameter(name, "") for name in "abc"] + [Parameter("s", "", shared=True)]
    population = Population(Model("any", parameters, None), rng.normal(size=(2, 5)))
    roots = rng.normal(size=(3, 2, 5))
    sites = Sites(np.einsum("ikn,jkn->ijn", roots, roots), rng.normal(size=(3, 5)))
    residual, axes = rng.normal(size=(1, 3, 5)), Softened(population.log_sds, np.full(3, 0.4))

    def density_and_gradient(position):
        frame = kind(population, sites, axes.group(position))
        values = frame.values(residual)
        assert frame.residual(values) == pytest.approx(residual)
        density = frame.log_density(values, (frame.shared * np.sin(values)).sum(axis=1))
        force = frame.force(values, frame.shared * np.cos(values))
        gradient = frame.gradient(residual, force, np.sin(values).sum().reshape(1, 1))
        return density[0] + np.log(axes.stretch(position)).sum(), axes.gradient(position, gradient)[0]

    position = rng.normal(size=(1, 13))
    assert axes.position(axes.group(position)) == pytest.approx(position)
    slopes = [
        (density_and_gradient(position + step)[0] - density_and_gradient(position - step)[0]) / 2e-6
        for step in 1e-6 * np.eye(13)
    ]
    assert density_and_gradient(position)[1] == pytest.approx(slopes, abs=1e-5)
