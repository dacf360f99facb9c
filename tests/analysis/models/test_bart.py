from dataclasses import replace

import jax
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from analysis import inference
from analysis.fitting import fit, load_trials
from analysis.inference.likelihood import Likelihood, stack
from analysis.inference.population import Population
from analysis.models._choices.parameters import log_chance
from analysis.models.bart.family import FAMILY
from analysis.models.bart.steady_risk import edge_at
from analysis.pessimism import chain, solve
from analysis.recovery import simulate
from app.errors import WaryError
from app.tasks.bart.designs import classic_ladder, paper_ladder
from tests.players import bart as players

PLANNER = {"w": 0.6, "loss_aversion": 0.5, "beta": 2.0, "bias": 0.3, "recoil": 0.4}
FIXED = PLANNER | {"recoil": 0.0, "odds": 1.0, "size": 1.0}
TOLD = PLANNER | {"foresight": 0.7, "lapse": 0.04}
SIZES = PLANNER | {"first_guess": 11.0, "doubt": 5.0, "lapse": 0.04}
RISKS = PLANNER | {"first_aim": 4.0, "conviction": 10.0}
STEADY = {
    "short": "far-sighted",
    "paper": "fixed-beliefs",
    "probe": "far-sighted",
    "classic": "fixed-beliefs",
}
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
    model, values = (
        trials.model(STEADY[design]),
        (FIXED if design in ("paper", "classic") else TOLD) | {"beta": beta},
    )
    for data in trials.people(model).values():
        total = float(model.total(values, data).sum())
        assert total == pytest.approx(float(model.log_likelihood(values, data).sum()), rel=1e-4)
        assert total <= 0


def test_overlooking_the_second_pump_mixes_the_attentive_with_the_blind():
    trials = load_trials(simulate("bart", 1, design="short")[0].assign(participant="p"), "bart")
    model, values = trials.model(), TOLD | {"attention": 0.75}
    read, blind = (chances(trials, "attentive", TOLD | {"foresight": f}) for f in (0.7, 0.0))
    assert np.abs(read - blind).max() > 0.5
    assert chances(trials, "pessimism", values) == pytest.approx(0.75 * read + 0.25 * blind, rel=1e-3)
    total = model.total(values, trials.people(model)["p"]).sum()
    assert float(total) == pytest.approx(np.log(0.75 * read + 0.25 * blind).sum(), rel=1e-4)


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


def test_a_probe_by_hand():
    frame = pd.DataFrame({"probe_type": ["trap", "bonus"], "pumps": [1, 2], "burst": [1, 0], "trial": [1, 2]})
    frame = frame.assign(participant="p", design="probe", probe_pot=3, probe_gain=5, probe_risk=0.1)
    trap = 0.9 * (5 + 0.7 * 0.4 * (0.1 - 0.9 * 1.5 * 8)) - 0.1 * 1.5 * 3
    bonus = 0.9 * (1 + 0.7 * 0.6 * 5) - 0.1 * 1.5 * 3
    go = 0.02 + 0.96 * expit(2 * np.array([trap, bonus, 5]) + [0.3, -0.1, -0.1])  # The burst brings a recoil.
    assert chances(load_trials(frame, "bart"), "pessimism", TOLD) == pytest.approx(
        [go[0], go[1] * go[2]], rel=1e-5
    )


def test_the_risk_is_learnt_from_bursts_and_pumps():
    def first_pump(risk):
        second = 1 - risk - risk * 1.5
        return 2 * (1 - risk) * (1 + 0.6 * second)

    guess = 1 / (1 + 4 * 1.5)
    expected = [expit(first_pump(guess) + 0.3), expit(0.1 - first_pump((10 * guess + 1) / 11))]
    assert chances(balloons([(1, 1), (0, 0)], max_pumps=2), "pessimism", RISKS) == pytest.approx(
        expected, rel=1e-5
    )


def test_the_edge_in_closed_form_is_that_of_working_down_from_the_top():
    rng, count = np.random.default_rng(0), 20_000
    top, risk = rng.integers(2, 257, count), expit(rng.normal(-4, 2.5, count))
    loss_aversion, w = rng.lognormal(0, 1.5, count), expit(rng.normal(0, 4, count)).round(4)
    prospect = np.zeros(count)
    for rung in range(257, -1, -1):
        edge = (rung < top) * ((1 - risk) * (1 + prospect) - risk * (1 + loss_aversion) * rung)
        prospect = np.where(edge > 0, w, 1 - w) * edge
        if rung % 16 == 0:
            found = np.asarray(edge_at(rung, top, risk, loss_aversion, w))
            assert (abs(found - edge) < 1e-3 * (1 + abs(edge))).all()


@pytest.mark.parametrize("name", ["pessimism", "no-pessimism", "ewmv"])
def test_sorting_balloons_and_people_by_length_changes_no_likelihood(name):
    rng, people = np.random.default_rng(0), np.arange(21).repeat(np.arange(21) % 8 + 3)
    most = rng.choice([8, 32, 128], len(people))
    frame = pd.DataFrame({"participant": people, "trial": range(len(people)), "most": most})
    frame = frame.assign(pumps=rng.integers(1, most + 1), burst=rng.integers(2, size=len(people)))
    trials = load_trials(frame, "bart", max_pumps="most")
    model, rule = trials.model(name), FAMILY.rules(FAMILY.ladders(trials.frame)[0])[name]

    def plainly(values, data):
        log_odds, rung = rule.log_odds(values, data), rule.ladders.rung
        side = 1.0 * (rung < data["steps"]) - ((rung == data["steps"]) & data["stopped"])
        return (side * side * log_chance(values, side * log_odds)).sum(axis=0)

    data, shape = stack(trials.people(model)), (4, len(model.personal), 21)
    centre = Population(model, np.empty((0, 21))).centre
    where = centre.coefficients + rng.normal(0, 0.5, shape), np.tile(centre.shared, (4, 1))
    ours, plain = (Likelihood(one, data)(*where) for one in (model, replace(model, log_likelihood=plainly)))
    assert ours[0] == pytest.approx(plain[0], rel=1e-3)
    assert ours[1] == pytest.approx(plain[1], rel=5e-3, abs=0.02)


def test_sizes_are_learnt_as_by_bayes_rule_and_for_each_kind_apart():
    endings = {"hazard_mean": [8, 16, 8, 16], "pumps": [9, 12, 0, 0], "burst": [1, 0, 0, 0]}
    trials = load_trials(
        pd.DataFrame(endings).assign(participant="p", trial=range(4), design="paper"), "bart"
    )
    values = SIZES | {"w": 0.0, "loss_aversion": -1.0, "beta": 1.0, "bias": 0.0, "recoil": 0.0}
    rule = FAMILY.rules(FAMILY.ladders(trials.frame)[0])["pessimism"]
    # With nothing to lose and no trust in later gains, a pump is worth its chance of holding.
    believed = 1 - np.asarray(rule.log_odds(values, trials.people(rule.model)["p"]))

    sizes = np.arange(-10, 40, 0.05)
    risks = players.paper_risks(sizes)
    reached = np.cumprod(np.insert(1 - risks[:, :-1], 0, 1, axis=1), axis=1)
    guess = np.exp(-0.5 * ((sizes - 10.5) / 5) ** 2)
    for trial, seen in enumerate([1, 1, reached[:, 8] * risks[:, 8], reached[:, 12]]):
        whole = (guess * seen) @ reached
        bayes = (guess * seen) @ (reached * risks) / whole
        assert believed[whole > 1e-3 * whole[0], trial] == pytest.approx(
            bayes[whole > 1e-3 * whole[0]], abs=0.03
        )


@pytest.mark.parametrize(("design", "values"), [("paper", SIZES), ("probe", TOLD), ("classic", RISKS)])
def test_slopes_carried_forward_are_those_that_jax_finds(design, values):
    trials = load_trials(simulate("bart", 1, design=design)[0], "bart")
    rule = FAMILY.rules(FAMILY.ladders(trials.frame)[0])["pessimism"]
    [data], rung = trials.people(rule.model).values(), rule.ladders.rung

    def plainly(values):
        log_odds = rule.log_odds(values, data)
        stops = (rung == data["steps"]) & data["stopped"]
        return (
            (rung < data["steps"]) * log_chance(values, log_odds) + stops * log_chance(values, -log_odds)
        ).sum()

    ours = jax.grad(lambda values: (rule.model.total or rule.log_likelihood)(values, data).sum())(values)
    for name, slope in jax.grad(plainly)(values).items():
        assert float(ours[name]) == pytest.approx(float(slope), rel=1e-3, abs=1e-3)


def test_games_are_played_again_on_the_very_same_balloons():
    trials = balloons([(3, 1), (40, 0), (1, 1)], max_pumps=64)
    model = trials.model()
    data = {name: array.repeat(200, axis=0) for name, array in stack(trials.people(model)).items()}
    games = model.simulate(RISKS | {"bias": 1e4}, data, np.random.default_rng(0))
    assert games["burst"].all()
    assert (games["pumps"][:, [0, 2]] == [3, 1]).all()
    assert games["pumps"][:, 1].min() == 41
    assert games["pumps"][:, 1].mean() == pytest.approx(52.5, abs=1.5)


def test_a_model_of_one_s_own_gets_the_stakes_and_no_blank_plot(tmp_path):
    def log_likelihood(values, data):
        worth = (1 - data["risk"]) * data["gain"] - data["risk"] * data["pot"]
        first = values["keenness"] * worth[0, data["kind"]]
        return jax.nn.log_sigmoid(jax.numpy.where(data["steps"] > 0, first, -first))

    model = inference.Model(
        "mine", [inference.Parameter("keenness", "Liking for a good bet")], log_likelihood
    )
    result = fit(players.short_sighted(12, 0)[0], "bart", model, method="variational")
    result.save(tmp_path)
    assert result.parameters.keenness.median() > 0
    assert not list(tmp_path.glob("*.png"))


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
