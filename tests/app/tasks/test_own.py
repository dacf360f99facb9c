"""A lab's own task on the server: its versions, its files, its records and its table."""

import csv
import json
import os
import re

import pytest

from app.db.runs import step_of
from app.errors import WaryError
from app.management import edits, erasure, remnants
from app.simulation.playing import run_of
from app.study.loading import load_protocol
from app.tabular import read_table
from app.tasks.own import records
from app.tasks.own.rewriting import as_framed_page, with_own_addresses
from tests.own_tasks import OWN, TABLE, plain_task, task_files
from tests.researcher import files_holding, signed_in, wary
from tests.studies import exported, in_process_client, join, prolific

DEEP = "tasks/mine/stimuli/set1/faces/a.txt"
FILES = plain_task("", **{DEEP.removeprefix("tasks/mine/"): "first", "empty.png": "", ".env": "secret"})
BEGIN, END = {"event": "begin"}, {"event": "end", "ending": "finished"}


def base_in(page):
    return json.loads(re.search(r'<script id="page"[^>]*>(.*?)</script>', page.text)[1])["setup"]["base"]


def base_of(visitor):
    return base_in(visitor.client.get(f"run/{visitor.key}"))


def rows(*values, start=0, typed=()):
    changes = [[0, index, row, typed] for index, row in enumerate(values, start)]
    return {"event": "rows", "text": json.dumps(changes)}


def send(visitor, *events):
    first = visitor.post("open").json()["next_seq"]
    return visitor.post("records", [{"seq": seq, "data": data} for seq, data in enumerate(events, first)])


def test_a_run_keeps_the_files_it_began_with_and_a_deep_edit_reaches_new_arrivals(
    either_database, make_study
):
    early = join(app := make_study([OWN], files=FILES), prolific("early"))
    path = app.config["STUDY_FOLDER"] / DEEP
    before = path.stat()
    path.write_text("later")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # as unpacking an archive may
    console = signed_in(app)
    unstored = base_in(console.get("preview/mine"))
    assert console.client.get(f"{unstored}stimuli/set1/faces/a.txt").text == "later"
    late = join(app, prolific("late"))
    path.unlink()
    stranger = in_process_client(app)
    for visitor, text in ((early, "first"), (late, "later")):
        assert stranger.get(f"{base_of(visitor)}stimuli/set1/faces/a.txt").text == text
        assert stranger.get(f"{base_of(visitor)}index.html").text.startswith("<!doctype html><script src=")


def test_a_task_of_many_files_is_walked_once_a_second(make_study, monkeypatch):
    monkeypatch.setattr(edits, "FEW_FILES", 1)
    monkeypatch.setattr(edits.time, "monotonic", lambda: now)
    now = 5.0
    with (app := make_study([OWN], files=FILES)).app_context():
        first = edits.current_protocol()[0]
        (app.config["STUDY_FOLDER"] / DEEP).write_text("longer than it was")
        assert edits.current_protocol()[0] == first
        now += 1.1
        assert edits.current_protocol()[0] != first


def test_only_the_tasks_own_files_are_served_and_always_in_a_sandbox(make_study):
    app = make_study([OWN], files=FILES | {"models/mine.py": "secret"})
    (app.config["STUDY_FOLDER"] / "tasks/mine/link.txt").symlink_to("../../study.toml")
    base, client = base_of(join(app)), in_process_client(app)
    for path in (".env", "wary.json", "link.txt", "..%2f..%2fstudy.toml", "%2e%2e/%2e%2e/models/mine.py"):
        assert client.get(base + path).status_code == 404, path
    assert client.get(f"{base[:-2]}x/index.html").status_code == 404
    assert client.post(f"{base}index.html").status_code == 405
    for path in ("index.html", "empty.png", "Stimuli//Set1/faces/A.txt", "jatos.js"):
        policy = client.get(base + path).raise_for_status().headers["Content-Security-Policy"]
        assert policy.startswith("sandbox allow-scripts") and "same-origin" not in policy
        assert f"default-src http://localhost{base} " in policy
    part = client.get(f"{base}stimuli/set1/faces/a.txt", headers={"Range": "bytes=1-2"})
    assert (part.status_code, part.text) == (206, "ir")


def test_addresses_are_swapped_whole_and_a_page_keeps_its_lines():
    copies = {
        "https://cdn.x/lib": "_c/lib.js",
        "https://cdn.x/lib/a b.css": "_c/a b.css",
        "//cdn.x/i/": "_c/i/",
    }
    text = b'"https://cdn.x/lib" "https://cdn.x/lib/a b.css" "https://cdn.x/lib@2" "https://cdn.x/i/" + name'
    swapped = b'"/t/_c/lib.js" "/t/_c/a%20b.css" "https://cdn.x/lib@2" "/t/_c/i/" + name'
    assert with_own_addresses(text, "/t/", copies) == swapped
    page = b'<!-- a -->\n<!DOCTYPE html><link rel="preconnect" href="//x"><script integrity="h" src="/a.js">'
    framed = b'<!-- a -->\n<!DOCTYPE html>B<script crossorigin src="/t/a.js"><a href="/b">'
    assert as_framed_page(page + b'<a href="/b">', "/t/", {"a.js": 1}.get, b"B") == framed


@pytest.mark.parametrize(
    "step, files, message",
    [
        ({"task": "min"}, FILES, "no task named min. Did you mean mine"),
        ({"task": "bart"}, FILES, "one of Wary's tasks"),
        ({"bonus_column": "points"}, FILES, "Set bonus_per_point too"),
        ({}, task_files({}, ["../../consent.md"]), "has no ../../consent.md"),
        ({}, FILES | {"tasks/mine/wary.json": "{"}, "wary.json is not JSON"),
    ],
)
def test_a_mistake_is_named(make_study, step, files, message):
    with pytest.raises(WaryError, match=message):
        make_study([OWN | step], files=files)


def test_a_file_past_the_limit_is_refused(make_study):
    folder = make_study([OWN], files=FILES).config["STUDY_FOLDER"]
    os.truncate(folder / DEEP, 50 * 10**6 + 1)
    with pytest.raises(WaryError, match=r"a\.txt is over the limit of 50 MB"):
        load_protocol(folder)


def test_records_past_a_limit_or_out_of_place_are_rejected(make_study, monkeypatch):
    monkeypatch.setattr(records, "MAX_ATTEMPTS", 2)
    monkeypatch.setattr(records, "MAX_ATTEMPT_CHARACTERS", 100)
    visitor = join(make_study([OWN], files=FILES))
    for events, message in (
        ([END], "has not begun"),
        ([BEGIN, rows({"text": "x" * 100})], "more than the limit"),
        ([BEGIN, BEGIN], "can't be started again"),
    ):
        assert message in send(visitor, *events).json()["error"]["message"]


@pytest.mark.parametrize("points, paid", [(50, "0.5"), (-50, "0.0"), (1e300, "1.5")])
def test_the_bonus_stays_between_nothing_and_the_cap(make_study, tmp_path, points, paid):
    step = OWN | {"bonus_column": "won", "bonus_per_point": 0.01, "max_bonus": 2}
    app = make_study([step], files=FILES, pay={"bonus_cap": 1.5})
    send(join(app), BEGIN, END | {"points": points}).raise_for_status()
    assert exported(app, tmp_path / "out")["description-participants"][0]["bonus"] == paid


def test_a_column_that_differs_from_warys_only_in_capitals_can_be_read_back(make_study, tmp_path):
    app = make_study([OWN], files=FILES)
    send(join(app), BEGIN, rows({"Participant": 5, "TRIAL": 7, "Task Trial": 8}), END).raise_for_status()
    exported(app, tmp_path / "out")
    table = read_table(tmp_path / f"out/data/{TABLE}_data.csv", ["participant", "trial", "task_trial"])
    assert [table.numbers(name)[0] for name in ("trial", "task_trial", "task_participant")] == [1, 7, 5]


def test_one_table_holds_everyones_columns_and_survives_nonsense(make_study, tmp_path):
    step = OWN | {"columns": {"cue": "The shell"}, "typed_columns": ["essay"]}
    app = make_study([step], files=FILES)
    first = rows({"cue": "a", "trial": 7, "task_trial": 8, "rt": 1.5}, {"cue": "gone"})
    send(join(app, prolific("a")), BEGIN, first, rows(None, start=1), BEGIN).raise_for_status()
    odd = {"cue": "=b", "@": "\ud83d", "ok": True, "deep": {"a": [1]}, "essay": "Dear diary"}
    deepest = {"event": "rows", "text": f'[[0,9,{{"a":{"[" * 900}"x"{"]" * 900}}},["x"]]]'}
    nonsense = [
        {"event": "rows", "text": text} for text in ("[[", "[1, [0]]", "[" * 9000, '[[0,8,{"a":NaN},[]]]')
    ]
    cut_off = {"event": "rows", "text": "[[0,5,{},[]]]", "more": True}
    send(join(app, prolific("b")), BEGIN, *nonsense, deepest, rows(odd), cut_off).raise_for_status()

    one, two = exported(app, tmp_path / "out")[TABLE]
    assert list(one)[:7] == ["participant", "visit", "step", "attempt", "component", "trial", "counted"]
    assert [one[name] for name in ("trial", "task_trial", "task_task_trial", "counted")] == list("1781")
    assert [two[name] for name in ("cue", "'@", "ok", "deep", "essay")] == [
        "'=b",
        "\ufffd",
        "1",
        '{"a":[1]}',
        "",
    ]
    with (tmp_path / "out/codebook.csv").open(encoding="utf-8") as file:
        book = {line["column"]: line for line in csv.DictReader(file) if TABLE in line["file"]}
    assert list(book) == list(one)
    assert (book["cue"]["meaning"], book["cue"]["coding"]) == ("The shell", 'one of: "=b", "a"')
    assert book["rt"]["units"] == "ms" and "Typed text is left out" in book["essay"]["meaning"]


def test_an_id_that_the_person_types_stays_out_even_with_free_text(make_study, tmp_path):
    app, typed = make_study([OWN], files=FILES), "5f3a9c0e1b2d4f6a7c8e9b01"
    form = rows({"trial_type": "survey-text", "responses": json.dumps({"Q0": f"I am {typed}"})})
    copied = rows({"sona_id": 4821, "score": 4821, "age": "31"}, start=1, typed=["4821", "31"])
    send(join(app), BEGIN, form, copied, END).raise_for_status()
    first, second = exported(app, tmp_path / "out", include_free_text=True)[TABLE]
    assert first["responses"] == '{"Q0": "I am [ID removed]"}'
    assert (second["sona_id"], second["age"]) == ("[ID removed]", "31")
    assert exported(app, tmp_path / "out")[TABLE][0]["responses"] == ""


def test_the_console_shows_an_error_at_once_and_erasure_removes_the_rows(make_study):
    visitor = join(app := make_study([OWN], files=FILES), prolific())
    send(visitor, BEGIN, rows({"said": "unmistakable"}), {"event": "error", "text": "<b> is not defined"})
    console = signed_in(app)
    assert 'id="script-errors"' in console.get().text
    assert "Attempt 1, error: &lt;b&gt; is not defined" in console.get(f"participants/{visitor.key}").text
    assert files_holding(app, "unmistakable")
    with app.app_context():
        erasure.erase(visitor.pseudonym, keep_pay=False)
        remnants.clear()
    assert not files_holding(app, "unmistakable")


def test_simulated_people_pass_the_step_or_save_a_models_rows(make_study, tmp_path):
    app = make_study([OWN, {"kind": "demographics"}], files=FILES)
    assert wary(app, "simulate", "--participants", 2).exit_code == 0
    tables = exported(app, tmp_path / "out", include_simulated=True)
    assert TABLE not in tables
    assert [person["status"] for person in tables["description-participants"]] == ["complete"] * 2
    with app.app_context():
        player = step_of(run_of(visitor := join(app)), 0).simulated_player([{"n": "x" * 30_000}] * 2)
    assert send(visitor, *(player({}) for _ in range(4))).json()["done"]
    assert [len(row["n"]) for row in exported(app, tmp_path / "out")[TABLE]] == [30_000] * 2


def test_exporting_again_keeps_what_the_researcher_wrote_in_the_export(make_study, tmp_path):
    send(join(app := make_study([OWN], files=FILES)), BEGIN, rows({"rt": 1}), END)
    ours, copy = (folder / "models/mine.toml" for folder in (app.config["STUDY_FOLDER"], tmp_path / "out"))
    ours.parent.mkdir()

    def export():
        return wary(app, "export", "--out", tmp_path / "out").output

    for text in ("title = 'First'", "title = 'Second'"):
        ours.write_text(text)
        assert "Kept" not in export() and copy.read_text().endswith(f"\n{text}")
    description = tmp_path / "out/dataset_description.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"license": "CC0-1.0"}))
    copy.write_text(edited := copy.read_text() + "\nrows = {}")
    assert "differs from the study's" in export() and copy.read_text() == edited
    ours.write_text(edited)  # taken back into the study
    assert "Kept" not in export() and copy.read_text().count("#") == 1
    ours.unlink()
    copy.write_text("title = 'Only here'")
    assert "Kept" in export() and copy.read_text() == "title = 'Only here'"
    assert json.loads(description.read_text())["license"] == "CC0-1.0"
