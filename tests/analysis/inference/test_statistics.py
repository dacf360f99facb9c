"""The vectorised statistics against the libraries that compute them one at a time."""

import jax
import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy import signal, special, stats

from analysis.inference import Accuracy, compare, fit
from analysis.inference.comparison import pointwise_accuracy
from analysis.inference.convergence import mixing
from analysis.inference.densities import log_gamma, log_logistic_and_slope
from app.errors import WaryError
from tests.analysis.inference.toys import NORMAL, noisy


def test_ess_and_rhat_match_arviz():
    noise = np.random.default_rng(0).standard_t(4, (4, 601))
    series = [signal.lfilter([1], [1, -memory], noise) for memory in (-0.3, 0, 0.6, 0.95)]
    series += [
        noise + np.c_[[0, 0, 0, 1]],
        noise * [[1], [1], [1], [3]],
        noise.round(),
        noise.repeat(9, 1)[:, :601],
    ]
    ess, _, rhat = mixing(np.dstack(series))
    tail = array_stats.ess(np.array(series)[..., 1:], method="tail", prob=(0.05, 0.95))
    assert mixing(np.dstack(series)[:, 1:]).ess_tail == pytest.approx(tail, rel=0.02)
    assert ess == pytest.approx(array_stats.ess(np.array(series)), rel=0.02)
    assert rhat == pytest.approx(array_stats.rhat(np.array(series)), abs=1e-3)


def test_waic_and_loo_match_arviz():
    levels = np.random.default_rng(0).normal(0, 0.6, 1000)
    terms = stats.norm.logpdf(np.linspace(0, 5, 9)[:, None], levels)
    waic, loo, penalty, pareto_k = pointwise_accuracy(terms.astype(np.float32))
    weights, expected_k = array_stats.psislw(terms)
    assert loo == pytest.approx(special.logsumexp(weights + terms, axis=1), abs=1e-3)
    assert pareto_k == pytest.approx(expected_k, abs=0.01)
    assert penalty == pytest.approx(terms.var(axis=1), rel=1e-4)
    assert waic == pytest.approx(special.logsumexp(terms, axis=1, b=1e-3) - penalty, abs=1e-4)


def test_an_observation_that_no_parameter_affects_scores_its_likelihood():
    assert pointwise_accuracy(np.full((1, 400), -0.7, np.float32))[:, 0] == pytest.approx(
        [-0.7, -0.7, 0, 0], abs=1e-6
    )


def test_loo_predicts_a_trial_from_the_same_persons_other_trials():
    people = noisy(np.linspace(-3, 3, 12))
    result = fit(NORMAL, people)
    mean, sd, noise = result.group["mean"]
    y = np.array([data["y"] for data in people.values()])
    variance = 1 / (7 / noise**2 + 1 / sd**2)
    others = variance * ((y.sum(axis=1, keepdims=True) - y) / noise**2 + mean / sd**2)
    exact = stats.norm.logpdf(y, others, np.sqrt(variance + noise**2)) + np.log(2 * np.pi) / 2
    assert result.accuracy.loo.sum() == pytest.approx(exact.sum(), abs=2)


def accuracy(scores):
    scores = np.array(scores, float)
    return Accuracy(scores, scores, np.ones_like(scores), np.zeros_like(scores), np.ones(scores.shape, bool))


def test_comparison_ranks_models_with_errors_clustered_by_person():
    table = compare({"worse": accuracy([[-2, -2], [-3, -3], [0, 0]]), "better": accuracy([[-1, -1]] * 3)})
    assert list(table.model) == ["better", "worse"]
    assert list(table.waic) == [12, 20] and list(table.people_best) == [2, 1]
    assert table.elpd_difference[1] == -4
    assert table.elpd_difference_se[1] == pytest.approx(3 * pd.Series([-2, -4, 2]).sem())


def test_models_of_different_data_are_not_compared():
    with pytest.raises(WaryError, match="same observations"):
        compare({"one": accuracy([[1, 2]]), "other": accuracy([[1, 2, 3]])})


def test_the_log_logistic_and_its_slope_match_scipy():
    x = np.r_[-80, np.linspace(-20, 20, 2001), 80].astype(np.float32)
    value, slope = log_logistic_and_slope(x)
    assert np.asarray(value) == pytest.approx(special.log_expit(x.astype(float)), rel=4e-7)
    assert np.asarray(slope) == pytest.approx(special.expit(-x.astype(float)), rel=4e-7)


def test_log_gamma_and_its_slope_match_scipy():
    x = np.geomspace(1e-6, 1e3, 200, dtype=np.float32)
    value, slope = map(np.asarray, jax.jit(jax.vmap(jax.value_and_grad(log_gamma)))(x))
    assert value == pytest.approx(special.gammaln(x), rel=1e-6, abs=3e-6)
    assert slope == pytest.approx(special.digamma(x), rel=1e-5, abs=3e-6)
