import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from analysis.fitting import fit, load_trials
from analysis.inference.likelihood import stack
from analysis.models.free_choice.family import FAMILY
from analysis.recovery import simulate
from app.errors import WaryError

VALUES = {
    "w": 0.25,
    "eta": 0.5,
    "beta": 2.0,
    "bias": 0.3,
    "loss_learning": 1.0,
    "perseveration": 0.0,
    "lapse": 0.0,
}
TRIALS = pd.DataFrame(
    [
        (1, 1, "a", 1, -1),
        (1, 2, "b", -1, None),
        (1, 3, "fixed", 1, None),
        (1, 4, "fixed", 1, None),
        (1, 5, "a", 0, None),
        (2, 6, "fixed", 1, None),
    ],
    columns=["block", "trial", "arm", "reward", "reward_b"],
).assign(participant="p")


def chances(name, values):
    trials = load_trials(TRIALS, "free-choice")
    model = trials.model(name)
    data = trials.people(model)["p"]
    each = np.exp(model.log_likelihood(values, data))
    return [each[stage, data["observed"][stage]] for stage in (0, 1)]


def test_a_short_game_by_hand():
    # Trial 1 leaves the option at 0, since it learns before its arms, which move to ±0.5.
    # Trial 2 moves it halfway to 0.25·0.5 − 0.75·0.5, and b to −0.75. The fixed option lags its arm likewise.
    gaps = np.array([0, 0, -0.125, -0.125, -0.125 - 0.25, 0])
    free = expit(2 * gaps + 0.3)
    first, second = chances("pessimism", VALUES)
    assert first == pytest.approx(np.where([1, 1, 0, 0, 1, 0], free, 1 - free), rel=1e-5)
    assert second == pytest.approx([0.5, expit(-2 * 1.0), expit(2 * 1.25)], rel=1e-5)


def test_habits_by_hand():
    # Rates of 1/3 up and 2/3 down move the arms to 1/3 and −2/3, and then the option 2/3 of the way to −5/12.
    first, _ = chances("pessimism", VALUES | {"loss_learning": 4.0, "perseveration": 0.7, "lapse": 0.1})
    free = 0.05 + 0.9 * expit(np.array([0, 0.7, 0.7 - 2 * 5 / 18, 0]) + 0.3)
    assert first[[0, 1, 2, 5]] == pytest.approx(np.where([1, 1, 0, 0], free, 1 - free), rel=1e-5)


@pytest.mark.parametrize("design", FAMILY.designs)
def test_a_game_played_again_is_one_that_the_task_could_have_given(design):
    frame, truth = simulate("free-choice", 60, design=design)
    trials = load_trials(frame, "free-choice")
    values = {name: column.to_numpy() for name, column in truth.items()}
    responses = trials.model().simulate(
        values, stack(trials.people(trials.model())), np.random.default_rng(0)
    )
    again = load_trials(FAMILY.replayed(trials.frame, responses), "free-choice").frame
    assert (again.arm != frame.arm).mean() > 0.1
    assert again.reward_a.notna().eq(again.arm == "a" if design == "paper" else again.free == 1).all()
    assert (again.reward_a - again.mean_a).std() == pytest.approx(1 if design == "paper" else 0.2, rel=0.1)
    served_again = FAMILY.simulate("pessimism", design, truth, np.random.default_rng(1))
    first, replayed, served = (FAMILY.describe(one).free_share for one in (frame, again, served_again))
    assert replayed.corr(first) == pytest.approx(served.corr(first), abs=0.15)
    assert replayed.mean() == pytest.approx(served.mean(), abs=3 * (replayed - served).sem())


@pytest.mark.parametrize(("name", "fixed"), [("bias-only", {"w": 1.0}), ("w-only", {"bias": 0.0})])
def test_the_simpler_models_fix_one_parameter(name, fixed):
    assert chances(name, VALUES)[0] == pytest.approx(chances("pessimism", VALUES | fixed)[0])
    assert set(FAMILY.population(name, "blocks")) == set(VALUES) - set(fixed)


@pytest.mark.parametrize("design", FAMILY.designs)
def test_optimists_show_a_premium_and_pessimists_its_reverse(design):
    values = VALUES | {"w": [1.0] * 30 + [0.0] * 30, "eta": 0.4, "beta": 8.0}
    people = pd.DataFrame(values, index=map(str, range(60)))
    premium = FAMILY.describe(FAMILY.simulate("w-only", design, people, np.random.default_rng(0))).premium
    assert premium[people.w == 0].mean() < 0 < premium[people.w == 1].mean()


def test_the_premium_counts_only_blocks_where_the_arms_pay_alike():
    trials = load_trials(TRIALS.assign(mean_a=TRIALS.block - 1, mean_b=0, mean_fixed=0), "free-choice")
    assert FAMILY.describe(trials.frame).loc["p", ["premium", "free_share"]].tolist() == pytest.approx(
        [0.1, 0.5]
    )


def test_w_is_told_from_bias():
    trials, truth = simulate("free-choice", 48, seed=0)
    result = fit(trials.drop(index=range(100, 150)), "free-choice", method="variational")
    people = result.parameters
    assert people.w.corr(truth.w) > 0.75
    assert people.bias.corr(truth.bias) > 0.85
    assert people.predicted_premium.corr(people.premium) > 0.8
    assert (result.checks.low > 0).all()
    assert len(result.latents) == len(trials) - 50
    assert result.latents.groupby(["participant", "block"]).q_a.first().eq(0).all()
    assert (result.curves.observed - result.curves.predicted).abs().mean() < 0.04


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"arm": "c"}, "must be a or b"),
        ({"free": 1}, "does not agree with the arm"),
        ({"reward_a": 5}, "reward_a says otherwise"),
        ({"trial": 1}, "already in row"),
    ],
)
def test_mistakes_are_named(change, message):
    with pytest.raises(WaryError, match=message):
        load_trials(TRIALS.assign(**change), "free-choice")
