import numpy as np
import pandas as pd
import pytest

from analysis.inference import fit_visits
from app.errors import WaryError
from tests.analysis.inference.toys import NORMAL, noisy


def study(correlation, visits=2, count=300, change=0.0, seed=0):
    """True levels (visit, person) with an SD of 1, and four noisy trials of each."""
    rng = np.random.default_rng(seed)
    levels = rng.multivariate_normal(
        np.zeros(visits), correlation + (1 - correlation) * np.eye(visits), count
    ).T
    levels[1:] += change
    return levels, {f"v{index}": noisy(row, 4, seed + index + 1) for index, row in enumerate(levels)}


@pytest.mark.parametrize(("method", "visits"), [("mcmc", 2), ("mcmc", 3), ("variational", 2)])
def test_a_planted_correlation_matches_analysis_of_variance(method, visits):
    _, people = study(0.7, visits, change=0.4)
    result = fit_visits(NORMAL, people, method=method)
    y = np.array([[data["y"] for data in visit.values()] for visit in people.values()])
    covariance = np.cov(y.mean(axis=2))
    between, variance = covariance[np.triu_indices(visits, 1)].mean(), np.diag(covariance).mean()
    true_variance = variance - y.var(axis=2, ddof=1).mean() / 4
    (found,) = result.correlations.itertuples()
    assert found.mean == pytest.approx(between / true_variance, abs=0.015)
    assert between / variance < found.low < 0.7 < found.high  # The plain correlation is diluted.
    changes = (y[1:].mean(axis=(1, 2)) - y[0].mean()) / np.sqrt(true_variance)
    assert list(result.changes["mean"]) == pytest.approx(changes, abs=0.02)
    assert result.visits["v1"].group["mean"][1] == pytest.approx(np.sqrt(true_variance), abs=0.02)


def test_people_who_missed_a_visit_and_a_change_in_one_group():
    patient = np.arange(300) % 2
    levels, people = study(0.7, change=patient)
    people["v1"] = dict(list(people["v1"].items())[:99:-1])
    groups = pd.DataFrame({"group": np.where(patient, "patient", "control")}, list(people["v0"]))
    result = fit_visits(NORMAL, people, covariates=groups)
    later = result.visits["v1"]
    assert set(later.participants) == set(people["v1"])
    assert np.corrcoef(later.people.doubled, levels[1, 100:])[0, 1] > 0.9
    assert list(later.levels["mean"]) == pytest.approx([0, 1], abs=0.25)
    change = result.changes.set_index("covariate").loc["group[patient vs control]"]
    assert 0.5 < change.low < 1 < change.high


def test_with_no_data_the_correlation_keeps_its_uniform_prior():
    _, people = study(0, count=3)
    for visit in people.values():
        for data in visit.values():
            data["observed"][:] = False
    people["v0"]["p0"]["observed"][0] = True
    (found,) = fit_visits(NORMAL, people).correlations.itertuples()
    assert (found.mean, found.sd, found.high) == pytest.approx((0, 3**-0.5, 0.95), abs=0.09)


def test_refusals_name_the_cause():
    _, people = study(0.7, count=5)
    with pytest.raises(WaryError, match="at least two"):
        fit_visits(NORMAL, {"v0": people["v0"]})
    with pytest.raises(WaryError, match="same ID at every visit"):
        fit_visits(NORMAL, people | {"v1": {f"{name}b": data for name, data in people["v1"].items()}})
    with pytest.raises(WaryError, match="one visit at a time"):
        fit_visits(NORMAL, people, method="nuts")
