import json

import numpy as np
import pytest
from click.testing import CliRunner

from analysis.pessimism import predictions, published
from app.cli import main
from tests.reference import reference


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures")
    result = CliRunner().invoke(main, ["figures", "--out", str(folder)])
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="module")
def paper(out):
    return json.loads((out / "figures.json").read_text())


@pytest.fixture(scope="module")
def extra(out):
    return json.loads((out / "predictions.json").read_text())


def assert_matches(ours, theirs, tolerance):
    if isinstance(theirs, dict):
        for key, value in theirs.items():
            assert_matches(ours[key], value, tolerance)
    elif isinstance(theirs, list):
        for mine, value in zip(ours, theirs, strict=True):
            assert_matches(mine, value, tolerance)
    elif isinstance(theirs, str):
        assert isinstance(ours, str)
    else:
        assert ours == pytest.approx(theirs, abs=tolerance)


def test_every_number_matches_the_authors(paper):
    theirs = json.loads(reference("pessimism/figures.json").read_text())
    simulated = [{"mean": row["mean"], "sd": row["sd"]} for row in theirs["fig5_free_choice"].pop("results")]
    assert_matches(paper, theirs, 1e-8)
    assert_matches(paper["fig5_free_choice"]["results"], simulated, 0.03)


def test_the_headline_results_of_zorowitz_and_colleagues(paper):
    assert [row["plotted_pumps"] for row in paper["fig2_bart"]["results"]] == [17, 15, 9, 9, 7, 3]
    assert [row["go_actions"] for row in paper["fig2_predator"]["results"]] == [5, 5, 5, 3, 3, 2]
    assert [row["path"] for row in paper["fig3_tree"]["results"]] == [[0, 1, 4, 10], [0, 2, 5, 12]]
    assert paper["fig4_anxiety_depression"]["results"][-1]["path"] == [[2, 14], [2, 15]]


def test_each_figure_comes_in_three_formats(out):
    assert [len(list(out.glob(f"fig[1-5]_*.{kind}"))) for kind in ("pdf", "svg", "png")] == [5, 5, 5]


def test_the_seed_decides_the_simulated_learners(paper):
    same, other = (published.numbers(seed)["fig5_free_choice"]["results"] for seed in (0, 1))
    assert same == paper["fig5_free_choice"]["results"] != other


def test_w_matters_only_for_the_slow_predator(extra):
    fast, slow = (np.array(row["go_minus_stop"]) for row in extra["predator_speed"])
    assert np.ptp(fast) == 0
    assert (np.diff(slow) > 0).all()


def test_approach_slows_with_stakes_risk_and_pessimism(extra):
    seconds = np.reshape([row["seconds"] for row in extra["response_times"]], (2, 3, 6))
    with_a_choice_to_come = seconds[..., :-1]
    assert all((np.diff(with_a_choice_to_come, axis=axis) > 0).all() for axis in range(3))
    assert predictions.response_time([50, 0, -50], 1, 2).tolist() == [1, 1.5, 2]


def test_only_the_pessimist_cares_for_poor_endings(extra):
    worth = {row["agent"]: np.array(row["left_minus_right"]) for row in extra["relief"]}
    assert np.ptp(worth["optimist"]) == np.ptp(worth["pruner"]) == 0
    assert worth["pessimist"][0] < 0 < worth["pessimist"][-1]


def test_avoidance_outlasts_a_corrected_w_unless_memories_are_replayed(extra):
    td, _, dyna = (np.array(row["reached"]) for row in extra["lasting_avoidance"])
    assert td.max() < 0.1
    assert dyna[:11].max() < 0.1
    assert dyna[-5:].min() > 0.9


def test_equal_branches_shrink_the_premium(extra):
    assert extra["free_choice_branches"][1]["mean"] == pytest.approx([0.59, 0.40, 0.17], abs=0.03)
