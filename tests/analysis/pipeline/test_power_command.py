import pandas as pd
import pytest
from click.testing import CliRunner

from analysis import inference
from app.cli import main
from app.cli.power import _simulated_reliabilities


def test_power_prints_the_sample_and_saves_its_curve(tmp_path):
    options = ["--effect", "0.3", "--reliability", "1", "--symptom-reliability", "1", "--out", str(tmp_path)]
    result = CliRunner().invoke(main, ["power", *options], catch_exceptions=False)
    assert "80% power takes about 90 people" in result.output  # 84 by the textbook, and three covariates
    assert pd.read_csv(tmp_path / "power.csv").hpdi_width.is_monotonic_decreasing
    assert (tmp_path / "power.svg").exists()


def test_a_tasks_reliability_comes_from_simulating_it():
    found = _simulated_reliabilities("darts", None, None, "variational", 0)
    assert found["aim"] == pytest.approx(0.8, abs=0.06)  # four throws with the variance of the aims
    assert found["quirk"] < 0.2


@pytest.mark.parametrize("options", [["--effect", "nan"], ["--participants", "5"], ["--design", "paper"]])
def test_power_refuses_nonsense(options):
    assert CliRunner().invoke(main, ["power", *options], catch_exceptions=False).exit_code


def test_an_unknown_measure_is_refused_before_the_fit(monkeypatch):
    monkeypatch.delattr(inference, "fit")
    ran = CliRunner().invoke(
        main, ["power", "--task", "asteroids", "--measure", "threat"], catch_exceptions=False
    )
    assert "no fitted measure “threat”" in ran.stderr
    assert "threat_bias" in ran.stderr
