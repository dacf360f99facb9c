"""The sleeping-predator task, played in Chromium against the server."""

from playwright.sync_api import expect

from app.tasks.predator import TABLE
from tests.browser import choices, walk
from tests.studies import exported

SEED = 44  # the first cat sleeps through all six fetches, and the second wakes on the first


def test_a_game_survives_a_reload_and_a_lost_connection(make_study, serve, new_page, monkeypatch, tmp_path):
    monkeypatch.setattr("secrets.randbits", lambda bits: SEED)
    app = make_study([{"kind": "predator", "trials": 3}])
    page = new_page(reduced_motion="reduce")
    choices.enter(page, serve(app), briefed=False)
    walk.read_instructions(page)
    choices.play(page)
    walk.pass_quiz(page)
    choices.choose(page, "go", "go")
    choices.offered(page)
    sign = page.locator(".sign").inner_text()
    choices.record_captions(page)
    page.reload()
    expect(page.locator(".pile .held")).to_have_count(2)
    choices.choose_offline(page, "go")
    choices.choose(page, "go", "go", "go", "go", "stop", pointer=True)
    choices.offered(page)
    captions = page.evaluate("captions")
    choices.choose(page, "continue")
    assert walk.completion_code(page) == "C0MPLETE"

    assert "That was the last piece. Home with 6 points." in captions
    assert "The cat woke! You leave with nothing." in captions
    rows = exported(app, tmp_path / "export")[TABLE]
    assert [(row["go"], row["caught"]) for row in rows] == [("1", "0")] * 6 + [("1", "1"), ("0", "0")]
    assert [bool(row["rt"]) for row in rows] == [True, True, False] + [True] * 5
    assert f"{float(rows[0]['risk']):.0%}" in sign
    assert rows[-1]["total"] == "6"
