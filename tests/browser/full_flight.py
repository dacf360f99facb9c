"""A player who goes by the pixels alone from a Prolific link to the code, and a check of its export."""

from dataclasses import dataclass
from random import Random

import pytest

from tests.browser import walk
from tests.browser.pilot import PROMPT, Pilot, Sight, fly_through
from tests.studies import prolific


@dataclass(frozen=True)
class Logged:
    sight: Sight
    gauges: tuple[int, int]  # integrity in percent and score, as the trial ended
    lost: bool


def gauges(page):
    integrity, score = page.locator(".asteroids :is(.integrity, .score) b").all_inner_texts()
    return int(integrity.partition("%")[0]), int(score.replace(",", ""))


def fly_game(page, belts, reload_before):
    """Lean towards the zone that has lately had more gaps. Returns what was seen of each belt."""
    rng, log = Random(0), []
    y, lead = 300, 0.0
    pilot = Pilot(page)
    pilot.start()
    for belt in range(belts):
        if belt == reload_before:
            pilot.wait(30)
            page.reload()
            page.locator(PROMPT).get_by_text("Welcome back").wait_for()
            assert gauges(page) == ((100, 0) if log[-1].lost else log[-1].gauges)
            pilot = Pilot(page)
            pilot.start()
        target = min(max(300 - 260 * lead + rng.gauss(0, 30), 90), 510)
        sight = pilot.meet_belt(target - y)
        assert sight.ship_y == pytest.approx(target, abs=15)
        pilot.end_trial()
        shown = gauges(page)
        log.append(Logged(sight, shown, lost=shown[0] == 0))
        if log[-1].lost and belt + 1 < belts:
            pilot.relaunch()
        y = 300 if log[-1].lost else sight.ship_y
        lead += 0.6 * (sight.top_gap - sight.bottom_gap - lead)
    pilot.finish()
    return log


def take_part(page, url, belts):
    """For a study of the game and the control task. Returns the game's log and the completion code."""
    walk.enter(page, url, prolific())
    brief(page)
    log = fly_game(page, belts, reload_before=belts // 2)
    brief(page)
    fly_through(page)
    return log, walk.completion_code(page)


def brief(page):
    walk.read_instructions(page)
    fly_through(page)
    walk.pass_quiz(page)


def check_export(tables, log):
    """Returns the largest difference between a position on screen and in the export."""
    rows = tables["task-asteroids"]
    assert [int(row["trial"]) for row in rows] == list(range(1, len(log)))
    errors = []
    for row, logged in zip(rows, log[1:], strict=True):
        assert (row["top_safe"], row["bottom_safe"]) == (
            f"{logged.sight.top_gap:d}",
            f"{logged.sight.bottom_gap:d}",
        )
        assert row["ship_lost"] == f"{logged.lost:d}"
        assert 100 * float(row["integrity"]) == pytest.approx(logged.gauges[0], abs=1)
        assert int(row["score"]) // 10 * 10 == logged.gauges[1]
        errors.append(abs(float(row["position"]) - (1 - logged.sight.ship_y / 600)))
    assert max(errors) < 2 / 600
    assert len(tables["task-asteroids_description-trace"]) == 80 * len(log)
    [person] = tables["description-participants"]
    assert (person["status"], person["flags"]) == ("complete", "automation")
    assert int(person["ships_lost"]) == sum(logged.lost for logged in log)
    assert 0 < float(person["control_score"]) < 1
    return max(errors)
