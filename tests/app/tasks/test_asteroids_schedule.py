import json
from itertools import groupby
from random import Random
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import WaryError
from app.tasks.asteroids.schedule import generate_schedule, read_schedule, safety_probabilities
from tests.reference import reference

GOOD = {"positions_B": [2.0, -999.0, 0], "positions_A": [-999.0, 18.0, 22]}


@given(st.integers(80, 1000), st.integers(0, 10_000))
def test_spells_follow_the_published_rule(trials, seed):
    probabilities = safety_probabilities(trials, Random(seed))
    assert len(probabilities) == trials
    assert set(probabilities) <= {(0.9, 0.1), (0.1, 0.9), (0.9, 0.9)}
    for zone in zip(*probabilities, strict=True):
        assert all(20 <= len(list(spell)) <= 80 for _, spell in groupby(zone))


@pytest.mark.parametrize("trials", [*range(1, 12), 20, 79, 269])
def test_every_belt_has_a_hole_in_the_published_range(trials):
    schedule = generate_schedule(trials)
    assert schedule.trials == len(schedule.top_safe) == len(schedule.bottom_safe) == trials
    assert set(schedule.top) <= {None, 0, 1, 2, 3}
    assert set(schedule.bottom) <= {None, 18, 19, 20, 21, 22}
    assert (None, None) not in zip(schedule.top, schedule.bottom, strict=True)


def test_holes_come_with_their_zones_probability():
    outcomes = {}
    for seed in range(20):
        schedule, probabilities = generate_schedule(1000, seed), safety_probabilities(1000, Random(seed))
        for pair, safe in zip(probabilities, schedule.top_safe, strict=True):
            outcomes.setdefault(pair, []).append(safe)
    assert fmean(outcomes[0.1, 0.9]) == pytest.approx(0.1, abs=0.015)
    assert fmean(outcomes[0.9, 0.9]) == pytest.approx(0.905, abs=0.015)
    assert fmean(outcomes[0.9, 0.1]) == pytest.approx(0.99, abs=0.005)


def test_a_short_demo_has_a_reversal():
    for seed in range(20):
        assert {(0.9, 0.1), (0.1, 0.9)} <= set(safety_probabilities(20, Random(seed)))


def test_the_seed_picks_the_schedule():
    assert generate_schedule() == generate_schedule(269, 0) != generate_schedule(269, 1)


def test_the_published_file_gives_the_published_outcomes():
    schedule = read_schedule(reference("asteroids/published_schedule.json"))
    expected = json.loads(reference("asteroids/model_values.json").read_text())
    assert schedule.top_safe == expected["top_safe"]
    assert schedule.bottom_safe == expected["bottom_safe"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_whole_or_cut_to_the_trials_asked_for(tmp_path, encoding):
    (path := tmp_path / "belts.json").write_text(json.dumps(GOOD), encoding=encoding)
    whole = read_schedule(path)
    assert (whole.top, whole.bottom) == ([2, None, 0], [None, 18, 22])
    assert read_schedule(path, trials=1).top == [2, None]
    with pytest.raises(WaryError, match="3 belts make 2 trials"):
        read_schedule(path, trials=3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no such file"),
        ("positions_A,positions_B", "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
        pytest.param(" " * 1_000_001, "larger than 1 MB", id="large"),
        ([1, 2], "no list named positions_B"),
        ({"positions_B": [1, 1]}, "no list named positions_A"),
        (GOOD | {"positions_A": [18, 18]}, "has 3 belts and positions_A has 2"),
        (
            GOOD | {"positions_B": GOOD["positions_A"]},
            "Value 2 of positions_B is 18.0. That list holds the top",
        ),
        (GOOD | {"positions_B": [1, 1.5, 1]}, "Value 2 of positions_B is 1.5"),
        (GOOD | {"positions_B": [1, 1, True]}, "Value 3 of positions_B is true"),
        (GOOD | {"positions_B": [1, [], 1]}, "Value 2 of positions_B"),
        (GOOD | {"positions_B": [-999, 1, 1]}, "Value 1 is -999 in both"),
        ({"positions_B": [1], "positions_A": [18]}, "2 to 1001 belts"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, content, message):
    path = tmp_path / "belts.json"
    if content is not None:
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(WaryError, match=rf"belts\.json.*{message}"):
        read_schedule(path)
