"""The short asteroid design: its ratings, its search, and players who do not obey its model."""

import jax
import numpy as np
import pandas as pd
import pytest

from analysis.design.asteroids.forecast import draw_people, forecast
from analysis.design.asteroids.forms import RATINGS, Form, drawn, edited, faults
from analysis.design.information import expected_leaks
from analysis.fitting import fit, load_trials
from analysis.models.asteroids import ratings
from analysis.models.asteroids.family import FAMILY
from analysis.models.asteroids.learning import DEFAULT, RATED_RULES, RULES
from analysis.models.asteroids.responses import Place
from app.errors import WaryError
from app.tasks.asteroids.short import FORMS_FILE, short_schedule
from tests.players.asteroids import Cohort, play

SERVED = [Form.read(line) for line in FORMS_FILE.read_text().split()]


def test_threat_bias_is_recovered_from_independent_two_spot_players():
    trials, truth = play("two-spot", 96, np.random.default_rng(5), Cohort(design="short"))
    result = fit(trials, "asteroids", method="variational")
    found = result.parameters
    assert found.threat_bias.corr(truth.threat_bias) > 0.7
    assert found.decay.corr(truth.decay) > 0.85
    assert abs(found.threat_bias.corr(truth.habit)) < 0.2  # Chance alone gives about that.
    assert result.diagnostics["misfit"] == []
    assert "ratings" in set(result.predictive.check)


def test_ratings_are_drawn_with_the_chances_that_the_likelihood_gives_them():
    values = dict(zip((one.name for one in ratings.PARAMETERS), (6, 1, 0.3, -0.1, 0.9), strict=True))
    last, scale = Place(0.8, 1.0), np.arange(-3, 4)
    chances = np.asarray(ratings.chance(values, ratings.aim(values, 0.3, last), scale))
    answers = RATED_RULES[DEFAULT].response.answers(values, np.full(200_000, 0.3), last, jax.random.key(0))
    assert chances.sum() == pytest.approx(1)
    assert np.mean(answers["side_rating"] == scale[:, None], axis=1) == pytest.approx(chances, abs=0.003)


def test_only_trials_with_ratings_get_the_model_with_ratings():
    trials = play("two-spot", 2, np.random.default_rng(0), Cohort(design="short"))[0]
    assert load_trials(trials, "asteroids").model() is RATED_RULES[DEFAULT].model
    assert load_trials(trials.assign(side_rating=np.nan), "asteroids").model() is RULES[DEFAULT].model
    with pytest.raises(WaryError, match="from -3 to 3"):
        load_trials(trials.assign(side_rating=50), "asteroids")


def test_simulated_people_rate_where_the_game_asks():
    rng = np.random.default_rng(0)
    trials = FAMILY.simulate(DEFAULT, "short", FAMILY.draw_population(1, rng, design="short"), rng)
    assert list(trials.dropna().trial) == short_schedule().rated


def test_the_served_forms_keep_the_rules_and_are_matched():
    people = draw_people(512, 180, np.random.default_rng(1))
    found = pd.DataFrame([forecast(form, people) for form in SERVED])
    assert [faults(form) for form in SERVED] == [0, 0, 0, 0]
    assert found.threat_bias.min() > 0.8
    assert (found.max() - found.min()).max() < 0.04


def test_the_game_serves_a_form_as_the_search_scored_it():
    schedule = short_schedule(2)
    assert SERVED[1].holes.T.tolist() == [schedule.top_safe, schedule.bottom_safe]
    assert [place + 1 for place in SERVED[1].rated] == schedule.rated


def test_edits_keep_the_number_of_belts_and_ratings():
    form = drawn(rng := np.random.default_rng(0))
    for _ in range(300):
        form = edited(form, rng)
    assert (len(form.belts), len(form.rated)) == (180, RATINGS)


def test_a_score_that_the_data_cannot_tell_from_the_measure_leaks_as_much_as_it():
    only_their_sum = np.full((1, 2, 2), 1e6)
    assert expected_leaks(only_their_sum, np.array([[1.0, 0]])) == pytest.approx([0.5**0.5] * 2, abs=1e-4)
