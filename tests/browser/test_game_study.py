import json

from tests.browser.full_flight import check_export, take_part
from tests.studies import exported

SCHEDULE = {
    "positions_B": [1, 0, 3, -999, -999, -999, 2, 1],
    "positions_A": [-999, -999, -999, 18, 22, 20, 19, -999],
}


def test_from_a_prolific_link_to_the_code_the_export_matches_the_screen(page, make_study, serve, tmp_path):
    steps = [{"kind": "asteroids", "schedule": "belts.json"}, {"kind": "asteroids-control", "trials": 2}]
    app = make_study(steps, files={"belts.json": json.dumps(SCHEDULE)})
    log, code = take_part(page, serve(app), belts=8)

    assert code == "C0MPLETE"
    tables = exported(app, tmp_path / "export")
    check_export(tables, log)
    rows = tables["task-asteroids"]
    assert "".join(row["top_safe"] for row in rows) == "1100011"
    assert "".join(row["bottom_safe"] for row in rows) == "0011110"
    assert float(rows[1]["position"]) > 0.7  # it had learned to wait at the top
    assert float(rows[5]["position"]) < 0.3
    assert len(tables["task-asteroidscontrol"]) == 2
