import pytest
from click.testing import CliRunner

from app.cli import main


@pytest.fixture
def refusal(tmp_path, write_export):
    def refuse(analysis="", people=None):
        (tmp_path / "analysis.toml").write_text(analysis)
        export = write_export(tmp_path / "export", n=8, steps=("first", "second"))
        arguments = ["analyze", export, "--out", tmp_path / "out", "--analysis", tmp_path / "analysis.toml"]
        if people:
            (tmp_path / "people.csv").write_text(people)
            arguments += ["--people", tmp_path / "people.csv"]
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 1
        assert not (tmp_path / "out/fits").exists()
        return result.output

    return refuse


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ("permutation = 5", "Did you mean permutations?"),
        ("exclude_flags = ['atention']", "Did you mean attention?"),
        ("models.darts = 'mine.py'", "mine.py could not be run"),
        ("models.darts = 'mine'", "There is no model “mine”"),
        ("groups = ['sticsa_trait_1', 'diagnosis']", "names diagnosis"),
        ("symptoms = ['sleep']", "--people FILE"),
        ("regressions.a = 'first_aim ~ stisca_trait'", "Did you mean sticsa_trait"),
        ("regressions.a = 'aim ~ age'", "Did you mean first_aim or second_aim?"),
        ("regressions.a = 'sex ~ first_aim'", "needs numbers in sex"),
        ("regressions.a = 'first_aim ~ eval(age)'", "don't allow"),
    ],
)
def test_a_mistake_in_the_analysis_file_is_refused_before_any_fit(refusal, analysis, message):
    assert message in refusal(analysis)


@pytest.mark.parametrize(
    ("people", "message"),
    [
        ("participant,sleep\n5f3a,7\n", "ID key"),
        ("participant,sleep\np3,7\np3,8\n", "already in row 2"),
        ("participant,sleep\np3,7\np4,8\np5,lots\n", "row 4: sleep is “lots”"),
        ("participant,hours\np3,7\n", "has: participant, hours."),
    ],
)
def test_a_mistake_in_the_people_file_is_refused(refusal, people, message):
    assert message in refusal("symptoms = ['sleep']", people)


def test_someone_elses_figures_are_not_replaced(refusal, tmp_path):
    (tmp_path / "out/figures").mkdir(parents=True)
    (tmp_path / "out/figures/thesis.svg").write_text("mine")
    assert "would be lost" in refusal()
    assert (tmp_path / "out/figures/thesis.svg").read_text() == "mine"
