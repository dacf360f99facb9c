"""Whole fits against posteriors that are known without them."""

import jax.numpy as jnp
import numpy as np
import pytest
from scipy import stats

from analysis.inference import Model, NotConvergedError, Parameter, fit
from analysis.inference.mcmc import adaptation, focus
from tests.analysis.inference.grids import RAGGED, assert_matches_the_grid
from tests.analysis.inference.toys import COIN, NORMAL, TWO_PEAKS, noisy, people_of


@pytest.mark.parametrize(
    ("model", "rows", "all_moves"),
    [
        pytest.param(COIN, RAGGED, False, id="skewed and ragged"),
        pytest.param(COIN, RAGGED, True, id="skewed and ragged, with every move"),
        pytest.param(COIN, [[1, 0] * 10] * 8, False, id="no spread between people"),
        pytest.param(COIN, [[1, 1, 1, 0]], False, id="one person"),
        pytest.param(TWO_PEAKS, [[1.5], [1.0], [0.2], [1.2]], True, id="two peaks"),
    ],
)
def test_mcmc_matches_the_posterior_on_a_grid(model, rows, all_moves, monkeypatch):
    monkeypatch.setattr(adaptation, "FEWEST_FOR_FLOW", 1)
    for limit in ("ROUGH", "SLOW"):
        monkeypatch.setattr(focus, limit, np.inf if all_moves else 0)
    people = people_of(rows)
    # An ESS of 1,500 gives errors of 0.026 SD for a mean, and about as much for an SD.
    assert_matches_the_grid(fit(model, people, target_ess=1500).sample, model, people, 0.09)


def test_nuts_matches_the_posterior_on_a_grid():
    people = people_of(RAGGED)
    result = fit(COIN, people, method="nuts")
    assert_matches_the_grid(result.sample, COIN, people, 0.16)
    assert result.diagnostics.method == "nuts" and result.diagnostics.divergences is not None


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


def _unsigned(values, data):
    return -(((data["y"] - jnp.abs(values["x"])) / 0.3) ** 2) / 2


UNSIGNED = people_of(np.random.default_rng(0).normal(2, 0.4, (40, 1)))


@pytest.mark.parametrize("seed", range(4))
def test_a_group_with_two_equal_peaks_is_refused(seed):
    with pytest.raises(NotConvergedError, match="two different answers") as refusal:
        fit(Model("unsigned", [Parameter("x", "")], _unsigned), UNSIGNED, seed=seed, max_sweeps=3000)
    means = refusal.value.fit.sample.group[..., 0].mean(axis=1)
    assert means.min() < -1.5 and means.max() > 1.5
    assert refusal.value.fit.diagnostics.sweeps < 3000


def test_a_peak_that_the_data_rule_out_holds_no_chain():
    def nearly_even(values, data):
        return _unsigned(values, data) - 1.5 * (values["x"] < 0)

    result = fit(Model("uneven", [Parameter("x", "", spread=0.3)], nearly_even), UNSIGNED)
    assert result.group["mean"][0] == pytest.approx(2, abs=0.2)
    assert result.diagnostics.searches < 4


def test_a_persons_low_broad_peak_gets_its_true_weight():
    def split(values, data):
        tall, broad = (
            -(((values["x"] - at) / sd) ** 2) / 2 - np.log(sd) for at, sd in ((1, 0.03), (-1, 0.1))
        )
        return data["y"] * jnp.logaddexp(tall, broad)

    model = Model("split", [Parameter("x", "").held()], split)
    drawn = fit(model, people_of([[1]] + [[0]] * 7)).sample.personal[:, :, 0, 0]
    assert (drawn < 0).mean() == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("seed", range(2))
def test_an_outliers_second_peak_is_found_though_no_slope_near_the_population_leads_to_it(seed):
    def distant(values, data):
        a, b = values["a"], values["b"]
        known, hidden = -((a + 4.5) ** 2 + b**2) / 0.08, -(a**2 + (b + 4.5) ** 2) / 0.08
        return data["y"] * jnp.where((b < -3.8) & (abs(a) < 2), hidden, known)

    model = Model("distant", [Parameter(name, "").held() for name in "ab"], distant)
    drawn = fit(model, people_of([[1]] + [[0]] * 63), seed=seed).sample.personal[:, :, 1, 0]
    assert (drawn < -3).mean() == pytest.approx(0.5, abs=0.08)


SPIKE = np.array([2.7, -1, 1])


@pytest.mark.parametrize("seed", range(2))
def test_a_persons_thin_tall_peak_gets_its_true_weight(seed):
    def spiked(values, data):
        distance = sum((values[name] - place) ** 2 for name, place in zip("abc", SPIKE, strict=True))
        return data["y"] * (jnp.log1p(1 / (distance + 1e-4)) - 0.8 * jnp.log(distance + 1e-4))

    model = Model("spiked", [Parameter(name, "").held() for name in "abc"], spiked)
    drawn = fit(model, people_of([[1]] + [[0]] * 7), seed=seed).sample.personal[..., 0]
    # Over a sphere of radius r about the spike, the population's density has a known mean.
    radius, far = np.geomspace(1e-5, 12, 4000), np.linalg.norm(SPIKE)
    shells = radius**2 * (stats.norm.pdf(radius - far) - stats.norm.pdf(radius + far))
    mass = shells * (1 + 1 / (radius**2 + 1e-4)) / (radius**2 + 1e-4) ** 0.8
    expected = mass[radius < 0.1].sum() / mass.sum()
    assert 0.2 < expected < 0.8
    assert (np.linalg.norm(drawn - SPIKE, axis=-1) < 0.1).mean() == pytest.approx(expected, abs=0.08)
