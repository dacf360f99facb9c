import numpy as np
import pandas as pd
import pytest

from app.questionnaires import factors
from app.questionnaires.instruments import FACTORS, INSTRUMENTS, TRANSDIAGNOSTIC
from app.questionnaires.outside import score_file
from tests.questionnaires import questionnaire
from tests.reference import reference

SHORT_SET = [f"{name}_{number}" for name in TRANSDIAGNOSTIC for number in INSTRUMENTS[name].items]


def test_the_packed_moments_are_the_sources():
    source = pd.read_csv(reference("questionnaires/transdiagnostic_moments.csv"), index_col=0)
    known = factors.moments()
    assert list(known.index) == list(source.index)
    np.testing.assert_allclose(np.column_stack([known.mean, known.covariance]), source, atol=1e-12)


@pytest.mark.parametrize(
    ("left_out", "least"), [("nothing", (0.97, 0.91, 0.97)), ("stai", (0.93, 0.90, 0.97))]
)
def test_r2_on_people_who_answered_all_209_items(left_out, least):
    people = pd.read_csv(reference("questionnaires/transdiagnostic_people.csv"))
    scores = score_file(people.drop(columns=people.filter(like=left_out).columns), keyed=True).scores
    for name, target in zip(FACTORS, least, strict=True):
        assert 1 - ((scores[name] - people[name]) ** 2).mean() / people[name].var(ddof=0) >= target


def test_batched_scores_equal_each_persons_own_regression(monkeypatch):
    monkeypatch.setattr(factors, "BATCH_CELLS", 500)
    rng, known = np.random.default_rng(1), factors.moments()
    answers = rng.integers(0, 4, (200, 63)).astype(float)
    answers[rng.random(answers.shape) < np.linspace(0, 1, 200)[:, None]] = np.nan
    scores, r2 = factors.predict(SHORT_SET, answers)
    for person, row in enumerate(answers):
        seen = [known.index[name] for name, value in zip(SHORT_SET, row, strict=True) if not np.isnan(value)]
        toward = known.covariance[seen, -3:]
        weights = np.linalg.solve(known.covariance[np.ix_(seen, seen)], toward)
        expected = known.mean[-3:] + (row[~np.isnan(row)] - known.mean[seen]) @ weights
        np.testing.assert_allclose(scores[person], expected, atol=1e-9)
        explained = (weights * toward).sum(axis=0) / np.diag(known.covariance)[-3:]
        np.testing.assert_allclose(r2[person], explained, atol=1e-9)


def test_too_few_items_give_no_score_for_that_factor():
    sds = [f"sds_{number}" for number in INSTRUMENTS["sds"].items]
    frame = pd.DataFrame([[2] * 8, [None] * 4 + [2] * 4, [None] * 8], columns=sds, dtype=object)
    scored, columns = factors.add_factor_scores(frame)
    assert [column.name for column in columns] == list(scored.columns[8:])
    assert scored["anxious_depression"].notna().tolist() == [True, False, False]
    assert scored["social_withdrawal"].isna().all()
    assert scored["social_withdrawal_r2"].notna().tolist() == [True, True, False]


def test_stand_in_columns_give_no_factor_scores(tmp_path):
    names = [c.name for name in TRANSDIAGNOSTIC for c in questionnaire(tmp_path, name).person_columns()]
    scored, columns = factors.add_factor_scores(pd.DataFrame(1, index=[0], columns=names))
    assert (list(scored.columns), columns) == (names, [])


def test_expected_r2_of_a_study(tmp_path):
    def lines(names):
        return factors.expected_r2_lines([questionnaire(tmp_path, name) for name in names])

    assert lines(TRANSDIAGNOSTIC)[0].startswith("anxious_depression: expected R² 0.98 from 63 items (against")
    assert lines(["sds"])[2].endswith("too few for a score")
    assert lines(["ius12"]) == []
