import numpy as np
import pandas as pd
import pytest

from analysis.inference import fit
from analysis.inference.covariates import encode
from app.errors import WaryError
from tests.analysis.inference.toys import COIN, NORMAL, noisy

GROUPS = np.resize(["patient", "control", "relative"], 300)
AGE = np.random.default_rng(0).normal(size=300) + (GROUPS == "patient")
LEVELS = np.random.default_rng(1).normal(1.0 * (GROUPS == "patient") + 0.3 * AGE, 0.5)
PEOPLE = noisy(LEVELS, trials=4)
TABLE = pd.DataFrame({"group": GROUPS, "age": AGE}, list(PEOPLE))


@pytest.fixture(scope="module")
def result():
    return fit(NORMAL, PEOPLE, covariates=TABLE)


def test_groups_match_least_squares(result):
    x = np.c_[np.ones(300), GROUPS == "patient", GROUPS == "relative", (AGE - AGE.mean()) / AGE.std()]
    means = np.array([data["y"].mean() for data in PEOPLE.values()])
    control, *slopes = np.linalg.lstsq(x, means)[0]
    effects = result.effects.query("parameter == 'level'")
    assert list(effects.covariate) == ["group[patient vs control]", "group[relative vs control]", "age"]
    assert list(effects["mean"]) == pytest.approx(slopes / np.sqrt(means.var() - 1 / 4), abs=0.05)
    levels = result.levels
    assert list(levels.level) == ["control", "patient", "relative"]
    assert list(levels["mean"]) == pytest.approx(control + np.r_[0, slopes[:2]], abs=0.02)


def test_a_multiple_of_a_parameter_has_its_effects_and_their_uncertainty(result):
    level, doubled = (result.effects[result.effects.parameter == name] for name in ("level", "doubled"))
    assert list(doubled["mean"]) == pytest.approx(list(level["mean"]), abs=0.025)
    assert list(doubled.sd) == pytest.approx(list(level.sd), rel=0.15)


def test_a_refit_of_some_people_agrees_with_a_fresh_fit():
    some = dict(list(PEOPLE.items())[:49:-1])
    fresh = fit(NORMAL, some, covariates=TABLE).effects
    refit = fit(NORMAL, some, covariates=TABLE, start=fit(NORMAL, PEOPLE), seed=1).effects
    assert ((refit["mean"] - fresh["mean"]).abs() < 0.25 * fresh.sd).all()
    assert list(refit.sd) == pytest.approx(list(fresh.sd), rel=0.15)


def test_a_refit_needs_the_same_model_and_people(result):
    with pytest.raises(WaryError, match="other parameters"):
        fit(COIN, PEOPLE, start=result)
    with pytest.raises(WaryError, match="new is not in the fit"):
        fit(NORMAL, PEOPLE | {"new": PEOPLE["p0"]}, start=result)


@pytest.mark.parametrize("others", [[0.0], [0.0, 0.05]])
def test_a_rare_category_written_as_numbers_has_the_prior_of_a_contrast(others):
    rare, people = np.r_[np.ones(5), np.resize(others, 95)], list(range(100))
    numbers, text = (encode(pd.DataFrame({"rare": one}), people) for one in (rare, (rare == 1).astype(str)))
    assert np.ptp(numbers.terms) == pytest.approx(np.ptp(text.terms))
    assert numbers.units == pytest.approx(numbers.terms.std())  # Its effect is still given per SD.


def test_a_categorical_keeps_its_order_and_drops_empty_levels():
    column = pd.Categorical([2, 1, 2, 1], categories=[3, 2, 1])
    assert encode(pd.DataFrame({"dose": column}, list("abcd")), list("abcd")).names == ["dose[1 vs 2]"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"sex": ["f", "m", None, "m"]}, "sex has no category for participant c"),
        ({"sex": ["f", "m", "", "m"]}, "sex has no category for participant c"),
        ({"age": ["30", "41", "old", "22"]}, "age has no number for participant c"),
        ({"age": [1, 2, 3, 5], "months": [12, 24, 36, 60]}, "months follows from the ones before"),
        ({"name": list("wxyz")}, "4 people are too few to estimate 3 effects"),
    ],
)
def test_refusals_name_the_cause(columns, message):
    with pytest.raises(WaryError, match=message):
        encode(pd.DataFrame(columns, list("abcd")), list("abcd"))
