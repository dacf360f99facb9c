from collections import Counter
from statistics import fmean

import pytest

from app.tasks import task_steps
from app.tasks.predator import TABLE, Predator
from tests.app.tasks.choosing import build, play, tables


def fetch_up_to(tokens):
    return lambda view: {"action": "go" if view["rung"] < tokens else "stop", "rt": 300 + view["rung"]}


def test_the_task_is_found_without_being_registered():
    assert task_steps()["predator"] is Predator


def test_both_risks_come_equally_often():
    step = build(Predator)
    assert Counter(step.scene(trial)["risk"] for trial in range(1, 61)) == {0.10: 30, 0.15: 30}


def test_the_risk_is_the_one_shown_however_many_tokens_are_held():
    step = build(Predator, trials=1000)
    rows = tables(step, play(step, fetch_up_to(6))[1])[TABLE]
    for risk in (0.10, 0.15):
        for held in ((0, 1, 2), (3, 4, 5)):
            caught = [row["caught"] for row in rows if row["risk"] == risk and row["tokens"] in held]
            assert fmean(caught) == pytest.approx(risk, abs=0.025)


@pytest.mark.parametrize("wanted", [0, 3, 6])
def test_a_visit_pays_its_tokens_unless_the_predator_wakes(wanted):
    step = build(Predator, trials=20)
    state, entries = play(step, fetch_up_to(wanted))
    rows = tables(step, entries)[TABLE]
    endings = {row["trial"]: row for row in rows}.values()
    assert all(row["points"] == (0 if row["caught"] else wanted) for row in endings)
    assert state["total"] == sum(row["points"] for row in rows)
    assert all(row["rt"] == 300 + row["tokens"] for row in rows)
    assert max(row["tokens"] for row in rows) == min(wanted, 5)
