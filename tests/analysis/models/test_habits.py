"""The default asteroid model, on players who do not obey it."""

import jax
import numpy as np
import pytest

from analysis.fitting import compare, fit
from analysis.models.asteroids.learning import DEFAULT, PUBLISHED, RULES
from analysis.models.asteroids.responses import AT_WALL, WALL, Place, position_data
from tests.players.asteroids import play
from tests.reference import reference

HABITS = RULES[DEFAULT].response
VALUES = {
    "sensitivity": 4.0,
    "stay": 0.3,
    "side_bias": -0.2,
    "stillness": 0.3,
    "spot": 0.35,
    "grading": 0.2,
    "inertia": 0.1,
    "noise": 0.09,
    "middle": 0.51,
}
PEOPLE = 192


@pytest.mark.parametrize("last", [0.83, 0.4, WALL])
def test_the_density_is_that_of_the_draws_and_so_on_one_scale_with_any_other(last):
    place, grid = Place(last, np.sign(last - 0.5)), (np.arange(20_000) + 0.5) / 20_000
    pairs = position_data(np.column_stack([np.full_like(grid, last), grid]).ravel())
    density = np.exp(
        HABITS.log_density(VALUES, 0.1, place, {name: both[1::2] for name, both in pairs.items()})
    )
    assert density.mean() == pytest.approx(1, abs=1e-3)
    draws = HABITS.draw(VALUES, np.full(200_000, 0.1), place, jax.random.key(0))
    edges = [0, AT_WALL, 0.1, 0.2, 0.35, 0.5, 0.7, 0.8, 0.85, 1 - AT_WALL, 1]
    expected = np.histogram(grid, edges, weights=density / len(grid))[0]
    assert np.histogram(draws, edges)[0] / len(draws) == pytest.approx(expected, abs=0.004)


def test_gradients_stay_finite_far_from_any_position():
    rule = RULES[DEFAULT]
    data = position_data(np.tile([0.0, 0.5, 1.0], 20)) | {"seen": np.ones(60, bool)}
    data |= {"top_safe": np.ones(60), "bottom_safe": np.zeros(60)}
    values = VALUES | {"decay": 0.99, "tau_safe": 0.5, "tau_danger": 0.5, "omega": 0.5, "noise": 1e-4}
    slopes = jax.jit(jax.grad(lambda values: rule.log_likelihood(values, data).sum()))(values)
    assert np.isfinite(list(slopes.values())).all()


@pytest.mark.parametrize(("kind", "least_r"), [("two-spot", 0.4), ("slow", 0.6), ("graded", 0.78)])
def test_threat_bias_is_not_a_habit(kind, least_r):
    trials, truth = play(kind, PEOPLE, np.random.default_rng(5))
    result = fit(trials, "asteroids", method="variational")
    found, true = result.parameters.threat_bias, truth.threat_bias
    assert found.corr(true) > least_r
    assert abs(found.corr(truth.habit)) < 0.2  # Chance alone gives ±.14 in one cohort of this size.
    assert found.median() == pytest.approx(true.median(), abs=0.2)
    assert result.diagnostics["misfit"] == []
    shifts = result.parameters[["shift_after_danger", "predicted_shift_after_danger"]].mean()
    assert shifts.iloc[1] == pytest.approx(shifts.iloc[0], abs=0.03)


def test_the_published_model_fails_its_checks_on_two_spot_players():
    result = fit(
        play("two-spot", PEOPLE, np.random.default_rng(5))[0], "asteroids", PUBLISHED, method="variational"
    )
    assert {"positions", "moves"} <= set(result.diagnostics["misfit"])
    assert "does not play as these people did" in result.warnings[0]


def test_the_default_describes_a_real_player_far_better():
    table = compare(reference("asteroids/real_player.csv"), "asteroids", [DEFAULT, PUBLISHED]).table
    assert table.model[0] == DEFAULT
    assert table.waic_difference[1] > 600
