import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.cross_decomposition import PLSRegression

from analysis.symptoms.design import NotEstimable
from analysis.symptoms.pls import held_out_mse, run_pls


def sample(n=200, effect=0.0, seed=0, items=12):
    rng = np.random.default_rng(seed)
    trait = rng.normal(size=(n, 1))
    x = trait * (np.arange(items) < items // 2) + rng.normal(size=(n, items))
    y = effect * trait * [1, -1, 0] + rng.normal(size=(n, 3))
    return pd.DataFrame(x), pd.DataFrame(y * [1, 50, 0.1], columns=["up", "down", "flat"])


def test_errors_equal_scikit_learns_for_every_number_of_components():
    x, y = (frame.to_numpy() for frame in sample(effect=0.6))
    test = np.arange(200) >= 150
    expected = []
    for k in range(1, 6):
        model = PLSRegression(k, tol=1e-15, max_iter=5000).fit(x[~test], y[~test])
        expected.append(np.square((y[test] - model.predict(x[test])) / y[~test].std(axis=0, ddof=1)).mean())
    assert held_out_mse(x, y[None], test, 5)[0] == pytest.approx(expected, rel=1e-6)


def test_a_planted_dimension_is_found_despite_missing_and_constant_items():
    items, outcomes = sample(effect=0.8)
    items = items.mask(np.random.default_rng(1).random(items.shape) < 0.03).assign(same=1.0, unasked=np.nan)
    result = run_pls(items, outcomes, 99)
    assert result.p == 0.01
    assert result.r_squared > 0.1
    loadings = result.item_loadings.component_1
    assert len(loadings) == 12
    assert loadings.iloc[:6].min() > loadings.iloc[6:].max()
    assert result.outcome_loadings.component_1.up > 0 > result.outcome_loadings.component_1.down


def test_p_values_are_uniform_under_the_null():
    p = [run_pls(*sample(60, seed=seed, items=4), 19, seed).p for seed in range(100)]
    assert stats.chisquare(np.histogram(p, np.linspace(0.01, 1.01, 5))[0]).pvalue > 0.05


def test_too_few_people_is_a_reason_not_a_result():
    with pytest.raises(NotEstimable, match="needs 40 people, and 30"):
        run_pls(*sample(30))
