import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.symptoms.design import Regression
from analysis.symptoms.power import draw_wishart, power_curve
from analysis.symptoms.stopping import StoppingRule, apply_rule
from app.planning.sample_size import Scenario


def stopping(n, **rule):
    people = pd.DataFrame(np.random.default_rng(0).normal(size=(n, 2)), columns=["x", "y"])
    return apply_rule(people, [Regression("y", (("x",),))], StoppingRule(**rule))


def test_the_rule_looks_every_fifty_people_and_projects_the_sample():
    result = stopping(120)
    assert result.looks.n.tolist() == [50, 100, 120]
    assert result.projected_n == 700  # 2 × 1.96 / √n < 0.15 from 683 on
    assert result.verdict().endswith("If the study is still recruiting by this rule, look again at 150.")


def test_the_rule_stops_at_the_maximum_or_when_precise():
    assert "maximum of 400" in stopping(400).verdict()
    assert stopping(300, width=0.35).precise_at == 150
    assert stopping(140, width=0.35).precise_at is None  # narrow enough, but between looks
    assert stopping(4) is None


def test_a_sample_that_is_precise_enough_is_not_told_how_many_it_would_take():
    assert stopping(1030).verdict() == (
        "Its maximum of 400 is reached. With 1,030 people, the widest interval is 0.12 across, which is "
        "within the target of 0.15."
    )


def test_power_agrees_with_fishers_approximation():
    row = power_curve(Scenario(0.3, 0.7, 0.9), [150], 20000).iloc[0]
    seen = 0.3 * np.sqrt(0.63)
    assert row.power == pytest.approx(stats.norm.cdf(np.arctanh(seen) * np.sqrt(144) - 1.96), abs=0.015)
    assert row.mean_estimate == pytest.approx(seen, abs=0.005)
    assert row.hpdi_width == pytest.approx(2 * 1.977 * np.sqrt((1 - seen**2) / 145), abs=0.005)


def test_no_effect_gives_the_false_positive_rate():
    rates = [power_curve(Scenario(0, 1, 1, tests=tests), [50], 20000).power[0] for tests in (1, 5)]
    assert rates == pytest.approx([0.05, 0.01], abs=0.004)


def test_halving_reliability_doubles_the_sample():
    needed = [Scenario(0.2, r, 1, covariates=0).people_needed(0.8) for r in (1, 0.5)]
    assert needed == pytest.approx([194, 390], abs=15)


@pytest.mark.parametrize(
    "scenario", [Scenario(0.2, 0.25, 0.9), Scenario(-0.6, 0.8, 0.9, covariates=8, tests=30)]
)
def test_the_people_needed_have_that_power_in_simulated_studies(scenario):
    needed = scenario.people_needed(0.8)
    sizes = [needed - 10, needed]
    assert scenario.power(sizes[0]) < 0.8 <= scenario.power(needed)
    simulated = power_curve(scenario, sizes, 20000).power.tolist()
    assert simulated == pytest.approx([scenario.power(n) for n in sizes], abs=0.015)


def test_a_handful_of_people_give_no_projection():
    assert stopping(12).projected_n is None
    assert "would take" not in stopping(12).verdict()


def test_simulated_sums_of_squares_have_the_wisharts_moments():
    covariance = np.array([[1, 0.5, 0], [0.5, 2, -0.3], [0, -0.3, 1]])
    draws, exact = (
        draw_wishart(6, covariance, 100_000, np.random.default_rng(0)),
        stats.wishart(6, covariance),
    )
    np.testing.assert_allclose(draws.mean(axis=0), exact.mean(), atol=0.06)
    np.testing.assert_allclose(draws.var(axis=0), exact.var(), rtol=0.03)
