import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats

from analysis.symptoms.design import Regression, build_design
from analysis.symptoms.regression import correlation_interval, holm, regress
from tests.reference import reference

ADJUSTED = Regression("y", (("x",),), (("age",), ("sex",)))


def sample(n=200, effect=0.3, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    return pd.DataFrame(
        {
            "x": 40 + 10 * x,
            "y": effect * x + np.sqrt(1 - effect**2) * rng.normal(size=n),
            "age": rng.uniform(18, 65, n),
            "sex": rng.choice(["female", "male"], n, p=[0.6, 0.4]),
        }
    )


def fitted(people, regression=ADJUSTED):
    table, skipped = regress(people, [regression])
    assert not skipped
    return table.set_index("term")


def test_the_posterior_matches_numerical_integration_of_the_stated_priors():
    people = sample(12)
    row = fitted(people, Regression("y", (("x",),))).loc["x"]
    x, y = stats.zscore(people[["x", "y"]].to_numpy(), ddof=1).T
    slope, intercept, log_sd = np.meshgrid(
        np.linspace(-3, 3, 601), np.linspace(-3, 3, 61), np.linspace(-2, 2, 41), indexing="ij", sparse=True
    )
    squares = sum((b - intercept - slope * a) ** 2 for a, b in zip(x, y, strict=True))
    density = np.exp(-12 * log_sd - squares / 2 / np.exp(2 * log_sd)).sum(axis=(1, 2))
    grid, density = slope.ravel(), density / density.sum()
    below = integrate.cumulative_trapezoid(density, initial=0)
    assert row["mean"] == pytest.approx(grid @ density, abs=1e-3)
    assert row.sd == pytest.approx(np.sqrt((grid - row["mean"]) ** 2 @ density), abs=1e-3)
    assert [row.low, row.high] == pytest.approx(np.interp([0.025, 0.975], below, grid), abs=2e-3)


def test_real_people_who_are_more_anxious_pump_a_little_less():
    balloons = pd.read_csv(reference("bart/ds000030_balloons.csv"))
    people = pd.read_csv(reference("bart/ds000030_people.csv"), index_col="participant")
    people["adjusted_pumps"] = balloons[balloons.burst == 0].groupby("participant").pumps.mean()
    row = fitted(people, Regression("adjusted_pumps", (("hopkins_anxiety",),))).iloc[0]
    assert (row.n, round(row["mean"], 2)) == (262, -0.12)


@pytest.mark.parametrize("n", [12, 200])
def test_intervals_exclude_zero_one_time_in_twenty_under_the_null(n):
    people = sample(n)
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(n, 600))).add_prefix("y")
    table, _ = regress(people.join(noise), [Regression(y, (("x",),), (("age",),)) for y in noise])
    effects = table[table.is_effect]
    assert 0.03 < ((effects.low > 0) | (effects.high < 0)).mean() < 0.07
    assert (effects.p < 0.05).equals((effects.low > 0) | (effects.high < 0))


def test_adjusting_removes_a_confounded_effect():
    people = sample(2000, effect=0)
    people[["x", "y"]] = people[["x", "y"]].add(np.outer(people.age, [1, 0.1]))
    assert fitted(people, Regression("y", (("x",),))).loc["x", "mean"] > 0.5
    assert abs(fitted(people).loc["x", "mean"]) < 0.06


def test_a_tiny_category_keeps_its_people_and_gets_no_coefficient():
    people = sample()
    people.loc[:1, "sex"] = "intersex"
    table = fitted(people)
    assert list(table.index) == ["age", "sex[male vs female]", "x"]
    assert table.n.iloc[0] == 200
    assert "sample's average" in table.notes.iloc[0]


def test_declining_to_give_a_sex_costs_nobody_their_place():
    people = sample()
    people.loc[:7, "sex"] = None
    table = fitted(people)
    assert list(table.index) == ["age", "sex[male vs female]", "x"]
    assert table.n.iloc[0] == 200


def test_tiny_categories_are_pooled_when_together_they_are_enough():
    people = sample()
    people.loc[:5, "sex"] = ["intersex", "unsaid"] * 3
    assert "sex[smaller categories vs female]" in fitted(people).index


def test_a_few_missing_covariates_cost_people_and_many_cost_the_covariate():
    people = sample()
    people.loc[:9, "age"] = np.nan
    assert fitted(people).n.iloc[0] == 190
    people.loc[:99, "age"] = np.nan
    table = fitted(people)
    assert table.n.iloc[0] == 200
    assert "age" not in table.index
    assert "age was left out" in table.notes.iloc[0]


def test_constant_and_repeated_covariates_change_nothing():
    people = sample().assign(site=0.1, lab="one", months=lambda p: p.age * 12)
    crowded = Regression("y", (("x",),), (*ADJUSTED.covariates, ("site",), ("lab",), ("months",)))
    assert fitted(people, crowded)["mean"].to_dict() == pytest.approx(fitted(people)["mean"].to_dict())


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda p: p.assign(y=0.3), "same for everyone"),
        (lambda p: p.assign(x=1.0), "do not vary"),
        (lambda p: p.assign(y=p.x), "exactly"),
        (lambda p: p.head(7), "too few people (7)"),
        (lambda p: p.assign(x=np.nan), "nobody has"),
    ],
)
def test_an_impossible_regression_is_skipped_with_its_reason(change, reason):
    table, skipped = regress(change(sample()), [ADJUSTED])
    assert table.empty
    assert reason in skipped[ADJUSTED]


def test_an_interaction_is_the_difference_between_slopes():
    people = sample(4000, effect=0)
    people["y"] += np.where(people.sex == "male", 0.5, 0) * stats.zscore(people.x)
    table = fitted(people, Regression("y", (("x", "sex"),), (("x",), ("sex",))))
    assert table.loc["x:sex[male vs female]", "mean"] * people.y.std() == pytest.approx(0.5, abs=0.08)
    assert table.loc["x", "mean"] * people.y.std() == pytest.approx(0.2, abs=0.05)


def test_standardising_uses_only_the_people_in_the_model():
    people = sample()
    people.loc[people.x > 50, "y"] = np.nan
    design = build_design(people, ADJUSTED)
    assert design.matrix[:, -1].std(ddof=1) == pytest.approx(1)


def test_holm_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.9])) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_a_correlations_interval_equals_scipys_and_stays_below_one():
    x, noise = np.random.default_rng(0).normal(size=(2, 8))
    found = stats.pearsonr(x, x + 0.4 * noise)
    low, high = correlation_interval(found.statistic, 8)
    assert (low, high) == pytest.approx(tuple(found.confidence_interval()))
    assert high < 1
