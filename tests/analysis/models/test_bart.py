from dataclasses import replace

import jax
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from analysis import inference
from analysis.fitting import fit, load_trials
from analysis.models.bart.family import FAMILY
from analysis.pessimism import chain, solve
from analysis.recovery import simulate
from app.errors import WaryError
from app.tasks.bart.designs import classic_ladder, paper_ladder

PLANNER = {"w": 0.6, "loss_aversion": 0.5, "beta": 2.0, "bias": 0.3, "recoil": 0.4}
FIXED = PLANNER | {"recoil": 0.0, "odds": 1.0, "size": 1.0}
TOLD = PLANNER | {"foresight": 0.7, "lapse": 0.04}
SIZES = PLANNER | {"first_guess": 11.0, "doubt": 5.0}
RISKS = PLANNER | {"first_aim": 4.0, "conviction": 10.0}
STEADY = {"paper": "fixed-beliefs", "probe": "far-sighted", "classic": "fixed-beliefs"}
LEARNER = {
    "prior_risk": 0.2,
    "learning_rate": 0.3,
    "risk_preference": -0.1,
    "loss_aversion": 1.5,
    "consistency": 2.0,
}


def balloons(endings, **options):
    frame = pd.DataFrame(endings, columns=["pumps", "burst"]).assign(
        participant="p", trial=range(len(endings))
    )
    return load_trials(frame, "bart", **options)


def chances(trials, model, values):
    model = trials.model(model)
    return np.exp(model.log_likelihood(values, trials.people(model)["p"]))


@pytest.mark.parametrize("design", FAMILY.designs)
@pytest.mark.parametrize("w", [0.0, 0.6, 1.0])
def test_values_are_those_of_the_general_solver_on_the_served_ladders(design, w):
    ladders = FAMILY.served_ladders(design)
    rule = FAMILY.rules(ladders)[STEADY[design]]
    ours = np.asarray(rule.log_odds(FIXED | {"w": w, "beta": 1.0, "bias": 0.0}, ladders.situations))
    for kind, ladder in enumerate(ladders.kinds):
        solved = solve(chain(ladder.pots, ladder.risks, losses=0.5 * np.array(ladder.pots[:-1])), w)
        expected = [solved[s, "go"] - solved[s, "stop"] for s in range(ladder.top)]
        assert ours[: ladder.top, kind] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("design", "believed"), [("paper", paper_ladder(12)), ("classic", classic_ladder(96))]
)
def test_size_scales_the_believed_balloon(design, believed):
    ladders = FAMILY.served_ladders(design)
    values = FIXED | {"size": 0.75, "w": 1.0, "beta": 1.0, "bias": 0.0}
    ours = np.asarray(FAMILY.rules(ladders)["fixed-beliefs"].log_odds(values, ladders.situations))
    solved = solve(chain(believed.pots, believed.risks, losses=0.5 * np.array(believed.pots[:-1])), 1.0)
    expected = [solved[s, "go"] - solved[s, "stop"] for s in range(believed.top)]
    assert ours[: believed.top, 0] == pytest.approx(expected, abs=1e-3)


def test_a_two_pump_balloon_by_hand():
    # Odds of 3 turn the first pump's risk from 1/2 into 3/4. The second is sure to lose 1 and λ.
    second = -1.5
    first = 0.25 * (1 + 0.4 * second)
    go = expit(2 * np.array([first, second]) + 0.3)
    trials = balloons([(0, 0), (1, 1), (1, 0), (2, 1), (2, 0)], max_pumps=2)
    expected = [1 - go[0], go[0], go[0] * (1 - go[1]), go.prod(), go.prod()]
    assert chances(trials, "fixed-beliefs", FIXED | {"odds": 3.0}) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("design", FAMILY.designs)
@pytest.mark.parametrize("beta", [0.5, 1e12])
def test_counts_give_the_sum_of_the_balloons_even_at_wild_values(design, beta):
    trials = load_trials(simulate("bart", 3, design=design)[0], "bart")
    model, values = trials.model(STEADY[design]), (TOLD if design == "probe" else FIXED) | {"beta": beta}
    for data in trials.people(model).values():
        total = float(model.total(values, data).sum())
        assert total == pytest.approx(float(model.log_likelihood(values, data).sum()), rel=1e-4)
        assert total <= 0


def test_a_certain_stop_costs_nothing_however_certain():
    trials = balloons([(0, 0)] * 7, max_pumps=128)
    model = trials.model("fixed-beliefs")
    total = jax.jit(model.total)(FIXED | {"bias": -1.2345678e15}, trials.people(model)["p"])
    assert total.sum() == 0


def test_a_changed_likelihood_is_not_fitted_by_the_old_total():
    trials = balloons([(0, 0), (3, 1), (5, 0)], max_pumps=12)
    model = trials.model("fixed-beliefs")
    shifted = replace(
        model,
        parameters=(*model.parameters, inference.Parameter("shift", "Nothing at its typical value")),
        log_likelihood=lambda v, data: model.log_likelihood(v | {"bias": v["bias"] + v["shift"]}, data),
    )
    with pytest.raises(WaryError, match="`total` is not the sum"):
        inference.fit(shifted, trials.people(model))


def test_long_balloons_hold_the_population_s_beliefs_but_not_each_person_s():
    trials, truth = simulate("bart", 60, "fixed-beliefs", "classic")
    result = fit(trials, "bart", "fixed-beliefs", method="variational")
    group = result.group.set_index(["parameter", "quantity"])["mean"]
    assert group[["size", "odds"]].tolist() == pytest.approx([1, 0.2, 1, 0.3], abs=0.005)
    assert result.parameters["size"].std() > 0.02
    assert result.parameters.w.corr(truth.w) > 0.4


def test_people_who_all_stop_at_the_same_pump_do_not_throw_the_approximation():
    rows = [(f"p{person}", trial, 3, 0) for person in range(10) for trial in range(60)]
    frame = pd.DataFrame(rows, columns=["participant", "trial", "pumps", "burst"])
    result = fit(frame, "bart", "ewmv", max_pumps=19, method="variational")
    assert result.group.query("quantity == 'sd'")["mean"].max() < 5
    assert result.parameters.predicted_adjusted_pumps.tolist() == pytest.approx([3] * 10, abs=0.2)


def test_no_pessimism_is_w_of_one():
    trials = balloons([(0, 0), (3, 1), (5, 0)], max_pumps=12)
    assert chances(trials, "no-pessimism", RISKS) == pytest.approx(
        chances(trials, "pessimism", RISKS | {"w": 1})
    )


def test_ewmv_learns_from_earlier_balloons_of_the_same_kind_only():
    def pumping(risk, s):
        return expit(2 * (1 - risk - risk * 1.5 * s - 0.1 * risk * (1 - risk) * (1 + 1.5 * s) ** 2))

    frame = pd.DataFrame(
        {"participant": "p", "trial": [1, 2, 3], "pumps": [2, 0, 1], "burst": [1, 0, 0], "most": [8, 32, 8]}
    )
    learnt = 0.2 + (1 - np.exp(-0.3 * 2)) * (1 / 2 - 0.2)
    expected = [
        pumping(0.2, 0) * pumping(0.2, 1),
        1 - pumping(0.2, 0),
        pumping(learnt, 0) * (1 - pumping(learnt, 1)),
    ]
    assert chances(load_trials(frame, "bart", max_pumps="most"), "ewmv", LEARNER) == pytest.approx(
        expected, rel=1e-5
    )


def test_ewmv_gives_the_gradient_of_its_likelihood():
    trials = balloons([(3, 1), (0, 0), (5, 0)], max_pumps=12)
    model = trials.model("ewmv")
    data = trials.people(model)["p"]

    def total(values):
        return model.log_likelihood(values, data).sum()

    for name, slope in jax.grad(total)(LEARNER).items():
        rise = total(LEARNER | {name: LEARNER[name] + 0.002}) - total(LEARNER | {name: LEARNER[name] - 0.002})
        assert float(slope) == pytest.approx(float(rise) / 0.004, rel=0.01)


@pytest.mark.parametrize(
    ("model", "design", "values"),
    [
        ("pessimism", "paper", SIZES),
        ("pessimism", "probe", TOLD),
        ("fixed-beliefs", "paper", FIXED),
        ("pessimism", "classic", RISKS | {"w": 0.95}),
        ("ewmv", "paper", LEARNER),
    ],
)
def test_players_do_what_the_likelihood_expects(model, design, values):
    people = pd.DataFrame(values, index=[f"p{n}" for n in range(12)])
    trials = FAMILY.simulate(model, design, people, np.random.default_rng(0))
    fitted = FAMILY.models(trials)[model]
    data = FAMILY.people(trials, fitted).values()
    predicted = np.mean([fitted.derived(values, person)["predicted_adjusted_pumps"] for person in data])
    kept = trials.pumps[trials.burst == 0]
    assert kept.mean() == pytest.approx(predicted, abs=3 * kept.sem())


def test_the_probe_measures_w():
    trials, truth = simulate("bart", 40, design="probe", seed=0)
    result = fit(trials, "bart", method="variational")
    people = result.parameters
    assert people.w.corr(truth.w) > 0.88
    assert people.predicted_adjusted_pumps.corr(people.adjusted_pumps) > 0.95
    assert people.w_loss_aversion_r.between(-1, 1).all()
    assert not result.warnings
    assert (result.checks.low > 0).all()
    assert (result.curves.observed - result.curves.predicted).abs().max() < 0.12


def test_the_probe_has_no_size_and_no_ewmv():
    assert "size" not in FAMILY.population("pessimism", "probe")
    with pytest.raises(WaryError, match="no model “ewmv” for the probe design"):
        FAMILY.population("ewmv", "probe")
