import json

import jax
import numpy as np
import pytest

from analysis.inference import fit
from analysis.models.asteroids.learning import DEFAULT, PUBLISHED, RULES, person_data, play_together
from tests.benchmarks.inference_data import MEDIANS, as_people, schedule, study, with_odd_people
from tests.reference import reference

VALUES = MEDIANS | {"precision": 8.0}
STICKY = RULES[PUBLISHED]
SEVEN = [name for name in RULES if name != DEFAULT]


def traces(position, top, bottom):
    return jax.device_get(STICKY.derived(VALUES, person_data(position, top, bottom)))


@pytest.mark.parametrize("name", SEVEN)
def test_rules_match_the_reference_values(name):
    known = json.loads(reference("asteroids/model_values.json").read_text())
    expected, rule = known["models"][name], RULES[name]
    assert rule.parameters == tuple(expected["parameters"])
    values = expected["parameters"] | {"precision": known["precision"]}
    data = person_data(known["position"], known["top_safe"], known["bottom_safe"])
    terms, found = jax.device_get(
        jax.jit(lambda *given: (rule.log_likelihood(*given), rule.derived(*given)))(values, data)
    )
    assert terms.sum() == pytest.approx(expected["log_likelihood"], abs=1e-3)
    assert found["predicted_position"] == pytest.approx(expected["mean_position"], abs=1e-6)
    for measure in ("mean_safety", "mean_uncertainty"):
        assert found.get(measure) == pytest.approx(expected.get(measure), abs=1e-6)


def test_one_trial_by_hand():
    found = traces([0.9, 0.9], [1, 1], [0, 0])
    top, bottom = (0.78 + 0.27) / (1.56 + 0.27), 0.78 / (1.56 + 0.62 * 0.65)
    assert found["top_safety"] == pytest.approx([0.5, top])
    assert found["predicted_position"] == pytest.approx([0.5, 1 / (1 + np.exp((bottom - top**0.8) / 0.5))])
    assert found["threat_bias"] == pytest.approx(np.log(0.62 / 0.27))


def test_an_unseen_belt_changes_no_belief():
    found = traces([0.9, 0.9, 0.9], [1, np.nan, 1], [0, np.nan, 0])
    assert found["top_uncertainty"][2] == found["top_uncertainty"][1] != found["top_uncertainty"][0]


def test_a_missing_position_keeps_the_last_zone():
    missing, stayed = (traces([0.9, second, 0.2], [1, 0, 1], [0, 1, 1]) for second in (np.nan, 0.8))
    assert (missing["predicted_position"] == stayed["predicted_position"]).all()


@pytest.mark.parametrize("name", SEVEN)
def test_gradients_stay_finite_when_a_count_decays_to_nothing(name):
    data = person_data(np.ones(200), np.zeros(200), np.ones(200))
    values = VALUES | {"decay": 0.99, "temperature": 0.01}
    slopes = jax.jit(jax.grad(lambda values: RULES[name].log_likelihood(values, data).sum()))(values)
    assert np.isfinite(list(slopes.values())).all()


def test_a_player_aims_where_the_likelihood_expects():
    outcomes = schedule(40)
    belts, values = person_data(np.full(40, 0.5), *outcomes), VALUES | {"precision": 1e9}
    positions = play_together(STICKY, values, belts, np.random.default_rng(0))["position"][0]
    assert positions == pytest.approx(traces(positions, *outcomes)["predicted_position"], abs=1e-4)


def test_simulated_parameters_are_recovered():
    truth, positions = study(48)
    people = fit(STICKY.model, as_people(positions), method="variational").people
    assert np.corrcoef(truth["decay"], people.decay)[0, 1] > 0.9
    assert np.corrcoef(truth["temperature"], people.temperature)[0, 1] > 0.9


def test_a_fit_converges_with_people_whom_the_model_does_not_describe():
    positions = with_odd_people(study(16, "rescorla-wagner", trials=80)[1], share=0.375)
    assert fit(RULES["rescorla-wagner"].model, as_people(positions)).diagnostics.min_ess >= 400
