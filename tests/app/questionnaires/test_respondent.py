import numpy as np
import pandas as pd
import pytest

from app.questionnaires.factors import add_factor_scores
from app.questionnaires.instruments import INSTRUMENTS
from app.questionnaires.respondent import Respondent
from app.questionnaires.steps import Demographics, Ratings
from tests.questionnaires import SLEEP, play, questionnaire


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "questionnaires").mkdir()
    (folder / "questionnaires" / "sleep.toml").write_text(SLEEP)
    steps = [questionnaire(folder, name, True, attention_checks=["instructed"]) for name in INSTRUMENTS]
    steps += [questionnaire(folder, "sleep"), Ratings(Ratings.Settings(), {}, 1)]
    steps.append(Demographics(Demographics.Settings(min_age=30, max_age=40), {}, 1))
    rng, rows = np.random.default_rng(3), []
    for anxiety in rng.standard_normal(200):
        person, row = Respondent(rng, anxiety), {"anxiety": anxiety}
        for step in steps:
            row |= step.person_row(play(step, person.player(step))[1])
        rows.append(row)
    return add_factor_scores(pd.DataFrame(rows))[0]


@pytest.mark.parametrize(
    ("score", "low", "high"),
    [
        ("sticsa_trait", 0.93, 0.97),
        ("sticsa_state", 0.65, 0.88),
        ("ius12", 0.4, 0.7),
        ("anxious_depression", 0.6, 0.85),
        ("social_withdrawal", 0.15, 0.55),
        ("task_anxiety", 0.2, 0.55),
    ],
)
def test_scores_follow_anxiety(people, score, low, high):
    assert low < people[score].corr(people["anxiety"]) < high


def test_answers_look_like_a_careful_samples(people):
    assert people["ius12"].mean() == pytest.approx(35, abs=2.5)
    assert people["compulsivity"].std() == pytest.approx(1, abs=0.2)
    assert people["lsas_fear_2"].corr(people["lsas_avoidance_2"]) > 0.5
    assert people["sleep_1"].corr(people["sleep_2"]) < -0.2
    assert people["age"].between(30, 40).all()
    assert not people.filter(like="_flags").stack().dropna().str.contains("attention|too_fast").any()
