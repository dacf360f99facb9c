import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats

from analysis.symptoms.design import Regression, build_design
from analysis.symptoms.hierarchical import PersonDraws, hierarchical_effects, narrowest_interval
from analysis.symptoms.regression import posterior


def noisy_study(reliability, effect=0.4, n=600):
    """Normal scores seen through normal noise, so that the first fit's posterior is known exactly."""
    rng = np.random.default_rng(0)
    symptom = rng.normal(size=n)
    truth = effect * symptom + np.sqrt(1 - effect**2) * rng.normal(size=n)
    seen = truth + np.sqrt(1 / reliability - 1) * rng.normal(size=n)
    values = reliability * seen[:, None] + np.sqrt(1 - reliability) * rng.normal(size=(n, 400))
    people = pd.DataFrame({"symptom": symptom, "estimate": reliability * seen})
    return people, PersonDraws(people.index, values[..., None], {"score": values, "minus": -3 * values})


@pytest.mark.parametrize("reliability", [0.4, 0.999])
def test_the_effect_is_the_two_step_one_with_its_attenuation_undone(reliability):
    people, draws = noisy_study(reliability)
    people = people.iloc[100:]
    design = build_design(people, Regression("estimate", (("symptom",),)))
    two_step = posterior(design)
    score, minus = hierarchical_effects(draws, people.index, design, ["score", "minus"], 0).itertuples()
    assert score.mean == pytest.approx(two_step.mean[0] / np.sqrt(reliability), abs=0.025)
    assert score.sd == pytest.approx(two_step.sd[0] / np.sqrt(reliability), rel=0.15)
    assert score.low < 0.4 < score.high
    assert minus.mean == pytest.approx(-score.mean, abs=0.01)
    assert score.ess > 400


def test_intervals_equal_arviz():
    draws = np.random.default_rng(0).gamma([1, 3, 20], size=(2000, 3))
    np.testing.assert_array_equal(np.transpose(narrowest_interval(draws)), array_stats.hdi(draws.T, 0.95))
