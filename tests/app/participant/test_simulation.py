"""Simulated people who skip HTTP leave the rows that a browser would have left."""

from functools import partial

import numpy as np
import pytest
from sqlalchemy import delete, select

from app.db.tables import Participant, db
from app.errors import WaryError
from app.questionnaires.respondent import _cuts
from app.simulation import direct, playing
from tests.app.participant.course import AGE, ASK, FILES, MOOD, visit
from tests.studies import in_process_client, plain_player, simulate

WORRIES = (9, 1, 6, 0, 7)
FOLLOW_UP = (
    MOOD
    + """
[[items]]
name = "why"
type = "text"
text = "Why?"
when = "mood.worry >= 5"
"""
)
STEPS = [
    AGE,
    ASK,
    {"kind": "questionnaire", "instrument": "more"},
    {"kind": "asteroids", "trials": 3, "max_bonus": 1},
    {"kind": "bart", "balloons": 3, "when": 'group == "high"'},
    {"kind": "free-choice", "blocks": 1, "trials_per_block": 2},
]
STUDY = {
    "files": FILES | {"questionnaires/more.toml": FOLLOW_UP},
    "groups": ["high"],
    "conditions": {"a": {}, "b": {}},
    "stratify_by": ["group"],
    "rules": [
        {"name": "worried", "when": "mood.worry >= 5", "group": "high"},
        {"name": "at_risk", "when": "mood.worry >= 9", "then": ["alert", "flag"]},
        {"name": "calm", "when": "more.worry == 0", "then": ["screen_out"]},
        {"name": "scored", "when": "asteroids.best_score > 0", "then": ["flag"]},
    ],
    "visits": [visit("first", *STEPS), visit("again", when='group == "high"')],
}
RANDOM = ("key", "pseudonym", "ticket", "resume_code", "receipt_code", "writer")


def worrying(worry, groups):
    def player_for(step, _visit, group):
        groups.append(group)
        play = plain_player(step)
        if step.kind != "questionnaire":
            return play

        def answer(view):
            record = play(view)
            record["answers"][0]["value"] = worry
            return record

        return answer

    return player_for


def stored():
    found = {}
    for name in ("participants", "runs", "records", "finished_steps", "alerts"):
        columns = db.metadata.tables[name].columns
        kept = [one for one in columns if one.name not in RANDOM and not one.name.endswith("_at")]
        found[name] = sorted(db.session.execute(select(*kept)).all(), key=str)
    return found


def test_both_ways_in_store_the_same_rows(make_study):
    outcomes = []
    for over_http in (True, False):
        app, groups = make_study([], **STUDY), []
        way = partial(playing.take_part, in_process_client(app)) if over_http else direct.take_part
        with app.app_context():
            for seed, worry in enumerate(WORRIES):
                simulate(seed, worrying(worry, groups), way=way)
            outcomes.append(stored() | {"groups": groups})
    assert outcomes[0] == outcomes[1]
    runs = outcomes[1]["runs"]
    assert sorted((run.visit, run.status, run.skipped) for run in runs) == [
        *[("again", "complete", "")] * 3,
        *[("first", "complete", "")] * 3,
        ("first", "complete", "bart"),
        ("first", "screened_out", ""),
    ]
    assert sum("scored" in run.flags for run in runs) == 4
    assert len(outcomes[1]["alerts"]) == 2  # one person, at both visits
    assert sum("more_why" in record.entry for record in outcomes[1]["records"]) == 3


def test_a_person_who_is_erased_meanwhile_leaves_nothing(make_study):
    def erasing(step, *_):
        db.session.execute(delete(Participant))
        db.session.commit()
        return plain_player(step)

    with make_study().app_context():
        with pytest.raises(WaryError, match="erased"):
            simulate(0, erasing)
        assert not any(stored().values())


def test_answers_have_the_mean_and_variance_asked_for():
    from scipy.special import ndtr

    chances, scores = np.diff(ndtr([-np.inf, *_cuts(4, 1.2, 1.5), np.inf])), np.arange(5)
    assert (chances @ scores, chances @ (scores - 1.2) ** 2) == pytest.approx((1.2, 1.5))
