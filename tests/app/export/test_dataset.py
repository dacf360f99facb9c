import csv
import json
import re

import pytest
from sqlalchemy import update

from app.db.tables import Run, db
from app.errors import WaryError
from app.export.sheets import Sheet
from app.steps import Column
from app.tabular import read_table
from app.tabular.safe_csv import CsvFile, write_rows
from tests.studies import (
    GAME,
    export_around,
    exported,
    finish,
    join,
    plain_player,
    prolific,
    set_status,
    simulate,
    step_records,
)

STEPS = [{"kind": "demographics"}, GAME, {"kind": "bart", "balloons": 2}, {"kind": "ratings"}]
PEOPLE = "description-participants"


def test_the_export_is_valid_psych_ds_with_a_whole_codebook(either_database, make_study, tmp_path):
    app = make_study([*STEPS, {"kind": "questionnaire", "instrument": "sds"}], status="pilot")
    finish(app, join(app))
    join(app)
    exported(app, out := tmp_path / "out")

    described = json.loads((out / "dataset_description.json").read_text("utf-8"))
    assert described["@type"] == "Dataset" and "schema.org" in described["@context"]
    assert described["name"] and described["description"]
    columns = set()
    for path in (out / "data").iterdir():
        assert re.fullmatch(r"([a-z]+-[a-zA-Z0-9]+_)+data\.csv", path.name)
        header, *rows = csv.reader(path.read_text("utf-8").splitlines(True))
        assert len(set(header)) == len(header) and all(header)
        assert {len(row) for row in rows} == {len(header)}
        columns |= {(f"data/{path.name}", name) for name in header}
    assert {variable["name"] for variable in described["variableMeasured"]} == {name for _, name in columns}
    codebook = list(csv.DictReader((out / "codebook.csv").read_text("utf-8").splitlines(True)))
    assert {(row["file"], row["column"]) for row in codebook if row["meaning"]} == columns


def test_a_trace_has_a_row_for_each_sample_that_was_sent(make_study, tmp_path):
    visitor = join(app := make_study([GAME]))
    records = step_records(app, visitor)[:3]
    records[2]["data"]["trace"] = list(range(507, 587))
    visitor.post("records", records).raise_for_status()
    assert [
        tuple(row.values()) for row in exported(app, tmp_path / "out")["task-asteroids_description-trace"]
    ] == [
        (visitor.pseudonym, "1", "asteroids", str(belt), str(50 * sample - 2450), str(round(1 - y / 600, 4)))
        for belt, record in enumerate(records[1:])
        for sample, y in enumerate(record["data"]["trace"])
    ]


def test_no_id_code_or_secret_is_exported(make_study, tmp_path):
    app = make_study(STEPS)
    finish(app, join(app, prolific("00123", "12e345")))
    [person] = exported(app, out := tmp_path / "out")[PEOPLE]
    assert re.fullmatch(r"p[a-z0-9]{9}", person["participant"])
    everything = "".join(path.read_text("utf-8") for path in out.rglob("*.*"))
    with app.app_context():
        run = db.session.get(Run, 1)
        for private in (",00123", "12e345", "C0MPLETE", run.resume_code, run.receipt_code, app.secret_key):
            assert private not in everything


def test_simulated_and_pilot_runs_are_left_out_and_counted(make_study, tmp_path):
    app = make_study(status="pilot")
    with app.app_context():
        simulate(1, plain_player)
    with pytest.raises(WaryError, match="1 simulated run"):
        exported(app, tmp_path / "out")

    def kinds(**options):
        return [row["kind"] for row in exported(app, tmp_path / "out", **options)[PEOPLE]]

    join(app)
    assert kinds() == ["pilot"]
    set_status(app, "live")
    join(app, prolific())
    assert kinds(include_pilot=True, include_simulated=True) == ["simulated", "pilot", "live"]
    assert kinds() == ["live"]
    assert "Left out: 1 pilot run" in (tmp_path / "out/dataset_description.json").read_text("utf-8")
    assert not (tmp_path / "out/data/task-asteroids_data.csv").exists()


def test_unfinished_and_excluded_runs_are_marked_and_text_stays_text(make_study, tmp_path):
    visitor = join(app := make_study())
    visitor.post("records", step_records(app, visitor)[:5])
    with app.app_context():
        db.session.execute(update(Run).values(exclusion_reason="=1+1"))
        db.session.commit()
    tables = exported(app, tmp_path / "out")
    [person] = tables[PEOPLE]
    assert (person["status"], person["excluded"], person["exclusion_reason"]) == ("in_progress", "1", "'=1+1")
    assert [row["trial"] for row in tables["task-asteroids"]] == ["1", "2", "3"]


def test_an_export_is_one_moment_while_people_go_on(either_database, make_study, tmp_path):
    app = make_study()
    finish(app, join(app))
    later = join(app)
    export_around(app, tmp_path / "out", lambda: finish(app, later))
    assert later.pseudonym not in (tmp_path / "out/data/task-asteroids_data.csv").read_text()


def test_a_repeated_task_keeps_both_sets_of_columns(make_study, tmp_path):
    app = make_study([GAME, GAME | {"name": "again"}])
    finish(app, join(app))
    tables = exported(app, tmp_path / "out")
    assert {"ships_lost", "again_ships_lost"} <= set(tables[PEOPLE][0])
    assert {row["step"] for row in tables["task-asteroids"]} == {"asteroids", "again"}


def test_an_earlier_export_with_a_damaged_description_is_left_alone(make_study, tmp_path):
    visitor = join(app := make_study())
    finish(app, visitor)
    exported(app, out := tmp_path / "out")
    (out / "dataset_description.json").write_text('{"author": "A. Researcher",}')
    with pytest.raises(WaryError, match="has been edited"):
        exported(app, out)


def test_no_table_has_stand_in_answers_under_the_instruments_name(make_study, tmp_path):
    app = make_study([{"kind": "questionnaire", "instrument": "ius12"}], status="pilot")
    finish(app, join(app))
    tables = exported(app, tmp_path / "out")
    assert "ius12" not in str([tables["description-answers"], list(tables[PEOPLE][0])])


def test_a_folder_of_other_files_is_refused(make_study):
    join(app := make_study())
    with pytest.raises(WaryError, match="holds other files"):
        exported(app, app.config["STUDY_FOLDER"])


@pytest.mark.parametrize("typed", ["fine\r=1+1", "a\r\nb\n=1+1", 'a",\r"=1+1'])
def test_a_typed_answer_with_line_breaks_is_one_cell(either_database, make_study, tmp_path, typed):
    files = {"questionnaires/own.toml": 'title = "Own"\n[[items]]\ntext = "How are you?"\ntype = "text"'}
    visitor = join(app := make_study([{"kind": "questionnaire", "instrument": "own"}], files=files))
    page = {"page": 0, "answers": [{"value": typed}], "ms": 5000}
    visitor.post("records", [{"seq": 1, "data": page}]).raise_for_status()
    exported(app, tmp_path / "out", include_free_text=True)
    path = tmp_path / f"out/data/{PEOPLE}_data.csv"
    assert list(read_table(path, ["participant", "own_1"]).text("own_1")) == [typed]

    write_rows(tmp_path / "rows.csv", [["text"], [typed]])
    with CsvFile(tmp_path / "sheet.csv") as file:
        Sheet(file, [Column("text", "")], free_text=True).add(("p", "1", "step"), [[typed]])
    for name in ("rows.csv", "sheet.csv"):
        with (tmp_path / name).open(newline="") as file:
            assert [row[-1] for row in csv.reader(file)] == ["text", typed]
        assert not (tmp_path / name).read_bytes().endswith(b"\r\n")
