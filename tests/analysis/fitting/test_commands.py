"""`wary fit` and `wary recover`. The data share one shape, so that each model compiles once."""

import json
import subprocess
import sys
from dataclasses import replace

import arviz_stats
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from analysis.fitting import fit, load_result, load_trials
from analysis.inference import Model, Parameter
from analysis.models import families
from analysis.recovery import recover_parameters, simulate
from app.cli import main
from app.errors import WaryError

PEOPLE, TRIALS = 16, "120"
QUICK = ("--task", "asteroids", "--method", "variational")
RIVALS = ("--model", "rescorla-wagner", "--model", "leaky-beta-sticky")


def wary(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A file of trials with awkward IDs, a gap, a short game and someone who never moved; and the truth."""
    trials, truth = simulate("asteroids", PEOPLE, design=TRIALS, seed=1)
    names = {"s01": "007", "s02": "=1+1", "s03": "NA"}
    trials = trials.replace({"participant": names}).drop([50, *range(220, 240)])
    trials.loc[10, "position"] = np.nan
    still = trials[trials.participant == "s04"].assign(participant="still", position=0.5)
    path = tmp_path_factory.mktemp("study") / "trials.csv"
    pd.concat([trials, still]).to_csv(path, index=False)
    return path, truth.rename(names)


def test_a_fit_is_written_reported_and_read_back(study, tmp_path):
    path, truth = study
    ran = wary("fit", path, *QUICK, "--out", tmp_path)
    assert ran.exit_code == 0
    assert "Left out 1, barely moved the ship (position SD below 0.05): still." in ran.stderr
    assert "is poorly identified (reliability 0." in ran.stdout.splitlines()[0]

    written = pd.read_csv(tmp_path / "parameters.csv")
    assert written.columns[0] == "participant"
    assert {"decay", "decay_sd", "threat_bias", "mean_safety", "mean_uncertainty", "r_squared"} <= set(
        written
    )
    assert "'=1+1" in set(written.participant)
    assert {"min_ess", "max_rhat", "reliability"} <= set(
        json.loads((tmp_path / "diagnostics.json").read_text())
    )
    assert (tmp_path / "model_and_behaviour.png").exists()

    result = load_result(tmp_path)
    assert set(result.parameters.index) == set(truth.index)
    assert result.parameters.noise.corr(truth.noise) > 0.85
    assert result.excluded.participant.tolist() == ["still"]
    means = result.draws.posterior.decay.mean(["chain", "draw"]).to_series()
    np.testing.assert_allclose(means[result.parameters.index], result.parameters.decay, atol=1e-5)
    # Latents line up with their trials, after a gap and in a short game too.
    for person in ("007", "=1+1"):
        own = result.latents[result.latents.participant == person]
        assert own.position.corr(own.predicted_position) > 0.7
    assert len(result.plot().axes) == 5


def test_models_are_compared_best_first(study, tmp_path):
    assert wary("fit", study[0], *QUICK, *RIVALS[:3], "leaky-beta-habits", "--out", tmp_path).exit_code == 0
    table = pd.read_csv(tmp_path / "comparison.csv")
    assert list(table.columns[:3]) == ["model", "waic", "elpd_loo"]
    assert table.model.tolist() == ["leaky-beta-habits", "rescorla-wagner"]
    rival = load_result(tmp_path / "rescorla-wagner")
    assert -2 * rival.accuracy.waic.sum() == pytest.approx(table.waic[1])


def test_a_fit_that_did_not_converge_leaves_no_estimates(study, tmp_path):
    for earlier in ("parameters.csv", "diagnostics.json"):
        (tmp_path / earlier).write_text("from an earlier fit")
    ran = wary("fit", study[0], "--task", "asteroids", "--max-sweeps", 250, "--out", tmp_path)
    assert ran.exit_code == 1
    assert "did not converge" in ran.stderr
    assert not ran.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["diagnostics.json"]
    with pytest.raises(WaryError, match="did not converge"):
        load_result(tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "sticky"], "Choose from: leaky-beta-habits, leaky-beta, "),
        (["--model", "absent.py"], "absent.py could not be run"),
        (["--max-pumps", "12"], "--max-pumps does not apply to --task asteroids"),
        (["--columns", "position=y"], "Its columns are: participant, trial, position"),
        (["--group", "sex"], "There is no column “sex”"),
        ([], "group.csv is not from a finished fit"),
    ],
)
def test_refusals_leave_the_folder_alone(study, tmp_path, options, message):
    (tmp_path / "group.csv").write_text("the researcher's own")
    ran = wary("fit", study[0], *QUICK, *options, "--out", tmp_path)
    assert ran.exit_code == 1
    assert message in ran.stderr
    assert (tmp_path / "group.csv").read_text() == "the researcher's own"


def test_recovery_of_parameters_and_models(tmp_path):
    # The sticky model can nearly mimic its rival, so on the rival's data a few people give a tie.
    ran = wary("recover", *QUICK, *RIVALS, "--design", TRIALS, "--participants", 64, "--out", tmp_path)
    assert ran.exit_code == 0
    summary = pd.read_csv(tmp_path / "leaky-beta-sticky" / "recovery.csv", index_col="parameter")
    assert summary.r[["decay", "temperature"]].min() > 0.8
    assert {"threat_bias", "mean_safety"} <= set(summary.index)
    confusion = pd.read_csv(tmp_path / "confusion.csv", index_col="generated_by")
    assert confusion.index.tolist() == confusion.columns.tolist()
    np.testing.assert_array_equal(confusion, np.eye(2))


@pytest.mark.parametrize("family", families(), ids=lambda family: family.task)
def test_every_task_reads_its_own_simulated_trials(family):
    trials, truth = simulate(family.task, 3)
    loaded = load_trials(trials, family.task)
    assert set(loaded.people(loaded.model())) | set(loaded.excluded) == set(truth.index)


@pytest.mark.parametrize("family", families(), ids=lambda family: family.task)
def test_planted_scores_order_a_parameter(family):
    rng = np.random.default_rng(0)
    name = next(name for name, values in family.draw_population(9, rng).items() if values.nunique() > 1)
    assert family.draw_population(9, rng, {name: np.linspace(-2, 2, 9)})[name].is_monotonic_increasing


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["--help"], "analyze"),
        (["fit", "--help"], "--max-pumps"),
        (["analyze", "--help"], "--burst-risk"),
        (["fit", "absent.csv", "--task", "bart", "--out", "fit"], "does not exist"),
        (["fit", ".", "--task", "darts", "--out", "fit"], "is not one of"),
        (["analyze", ".", "--task", "darts", "--out", "fit"], "is not one of"),
    ],
)
def test_help_and_simple_mistakes_load_no_heavy_library(arguments, shown):
    script = "import atexit, sys, app.cli; atexit.register(lambda: print(*sys.modules)); app.cli.main()"
    ran = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert shown in ran.stdout + ran.stderr
    loaded = set(ran.stdout.splitlines()[-1].split())
    assert "click" in loaded
    assert not {"jax", "pandas", "numpy", "matplotlib"} & loaded


def test_covariates_and_groups_are_fitted_inside_the_model(study, tmp_path):
    path, truth = study
    people = pd.DataFrame({"Steady": (truth.noise < truth.noise.median()) + 1, "Age": np.arange(20.0, 36)})
    people.loc["s16", "Age"] = np.nan
    people.to_csv(tmp_path / "people.csv", index_label="Code")
    text, path = path.read_text().replace("participant", "Code"), tmp_path / "trials.csv"
    path.write_text(text)
    options = ("--people", tmp_path / "people.csv", "--group", "Steady", "--covariate", "age")
    ran = wary("fit", path, *QUICK, *options, "--columns", "participant=Code", "--out", tmp_path / "fit")
    assert "Left out 1, no age: s16." in ran.stderr
    result = load_result(tmp_path / "fit")
    assert result.effects.set_index(["parameter", "covariate"]).high["noise", "steady[2 vs 1]"] < 0
    noise = result.levels[result.levels.parameter == "noise"].set_index("level")["mean"]
    assert noise["1"] > noise["2"]
    assert (tmp_path / "fit/levels.png").exists()


def test_the_draws_can_hold_what_arviz_needs(study, tmp_path):
    wary("fit", study[0], *QUICK, "--predictive-draws", "--out", tmp_path)
    draws = load_result(tmp_path).draws
    games, played = draws.posterior_predictive.position, draws.observed_data.position
    assert games.shape[2:] == played.shape == (PEOPLE, int(TRIALS))
    assert float(games.mean()) == pytest.approx(float(played.mean()), abs=0.03)
    assert arviz_stats.loo(draws).n_data_points == int(played.count())


def test_a_users_model_with_a_simulator_is_checked_and_recovered():
    def log_likelihood(values, data):
        return -(((data["position"] - values["place"]) / 0.1) ** 2) / 2

    def play(values, data, rng):
        return {"position": rng.normal(values["place"][:, None], 0.1, data["position"].shape).clip(0, 1)}

    mute = Model("one-spot", [Parameter("place", "Where the ship waits", 0, 1)], log_likelihood)
    trials = simulate("asteroids", PEOPLE, design=TRIALS)[0]
    unchecked = fit(trials, "asteroids", mute, method="variational")
    assert not unchecked.diagnostics["checked"]
    assert not unchecked.plot().axes
    with pytest.raises(WaryError, match="has no `simulate`"):
        recover_parameters("asteroids", mute, TRIALS, PEOPLE)

    model = replace(mute, simulate=play)
    assert "positions" in fit(trials, "asteroids", model, method="variational").diagnostics["misfit"]
    assert recover_parameters("asteroids", model, TRIALS, PEOPLE, "variational").summary.r.place > 0.99
