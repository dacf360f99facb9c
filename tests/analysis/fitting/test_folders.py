"""Folders and tables as an experiment left them: what can be read is, and the rest is accounted for."""

import pandas as pd
import pytest

from analysis.fitting import load_trials, load_visits
from analysis.fitting.trials import groups_of
from app.errors import WaryError

HEAD = "participant,trial,pumps,burst\n"


def balloons(person, *pumps):
    return "".join(f"{person},{trial},{count},0\n" for trial, count in enumerate(pumps, start=1))


@pytest.fixture
def read(tmp_path):
    def read(files, columns=None, load=load_trials, **options):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, "utf-8")
        return load(tmp_path, "bart", columns, max_pumps=32, **options)

    return read


def pumps(trials):
    return trials.frame.groupby("participant").pumps.agg(list).to_dict()


def test_every_file_and_person_left_out_is_named(read):
    trials = read(
        {
            "a.csv": "ID,trial,pumps,burst\n" + balloons("a", 3, 4),
            "b.csv": "ID,welcome.rt\nb,1.5\n",
            "c.csv": "",
            "faces.csv": "picture,rating\nx.png,3\ny.png,4,late\n",
            "log.txt": '{"a": 1}',
            "run.psydat": "",
        },
        {"participant": "ID"},
    )
    assert pumps(trials) == {"a": [3, 4]}
    assert trials.excluded == {"b": "no trials of this task"}
    assert trials.unread == {
        "b.csv": "no column pumps",
        "c.csv": "empty, or only column names",
        "faces.csv": "no column pumps",
        "log.txt": "not a table",
        "run.psydat": "not a table",
    }
    assert all(name in " ".join(trials.notes) for name in trials.unread)


@pytest.mark.parametrize(
    "extra",
    [
        "Total,3,7,0",
        "a,Mean,3.5,0",
        ",,7,0",
        "Final score: 35",
        "a,,,",
        ",,Sum,7",
        "participant,trial,pumps,burst",
    ],
)
def test_rows_under_the_trials_are_no_trials(read, extra):
    trials = read({"a.csv": f"{HEAD}{balloons('a', 3, 4)}{extra}\n", "b.csv": HEAD + balloons("b", 5)})
    assert (pumps(trials), trials.excluded) == ({"a": [3, 4], "b": [5]}, {})
    assert any(": 1 (a.csv, row 4)" in note for note in trials.notes)


def test_a_trial_without_a_number_among_the_others_is_refused(read):
    with pytest.raises(WaryError, match="row 3: trial is empty"):
        read({"a.csv": f"{HEAD}a,1,3,0\na,,4,0\na,3,5,0\n"})


@pytest.mark.parametrize(("yes", "no"), [("1.0", "0.0"), ("WAHR", "FALSCH"), ("y", "n")])
def test_practice_is_left_out_however_its_flag_is_written(read, yes, no):
    assert pumps(read({"a.csv": f"pumps,burst,practice\n9,0,{yes}\n3,0,{no}\n"})) == {"a": [3]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["None", "None", "SSRI", "ssri", "Ssri", "Ssri"], ["None", "SSRI", "SSRI"]),
        (["null", "patient", "control", "control", "NA", ""], ["patient", "control", "no group"]),
        (["1", "1", "2", "2", "None", "None"], ["1", "2", "no group"]),
    ],
)
def test_groups_among_the_trials_are_read_as_in_a_table_of_people(read, cells, expected):
    rows = "".join(f"{person},3,0,{cell}\n" for person, cell in zip("aabbcc", cells, strict=True))
    groups = groups_of(read({"all.csv": f"participant,pumps,burst,group\n{rows}"}, load=load_visits)).group
    assert [groups.dropna().get(person, "no group") for person in "abc"] == expected


def test_columns_that_nobody_filled_in_count_as_absent(read):
    trials = read({"a.csv": "visit,block,trial,pumps,burst\n,,,3,0\n,,,5,1\n"})
    assert pumps(trials) == {"a": [3, 5]}
    assert "Left out empty columns: visit, block, trial." in trials.notes


def test_an_accent_in_a_macs_file_name_makes_no_other_person(read):
    typed = f"{HEAD}Zo\N{LATIN SMALL LETTER E WITH ACUTE},2,5,0\n"
    files = {"Zoe\N{COMBINING ACUTE ACCENT}.csv": "trial,pumps,burst\n1,3,0\n", "b.csv": typed}
    assert list(pumps(read(files)).values()) == [[3, 5]]


@pytest.mark.parametrize("names", [("pre", "pre."), ("1", "1.0"), ("T1", "t 01"), ("follow-up", "followup")])
def test_a_slip_in_a_visits_name_makes_no_other_visit(read, names):
    rows = "".join(f"{name},3,0\n" for name in names)
    with pytest.raises(WaryError, match="Spell them one way"):
        read({"a.csv": f"visit,pumps,burst\n{rows}"}, load=load_visits)


def test_visits_that_differ_in_a_sign_or_a_point_are_told_apart(read):
    rows = "".join(f"{name},3,0\n" for name in ("-1", "1", "1.1", "11", "10"))
    assert len(read({"a.csv": f"visit,pumps,burst\n{rows}"}, load=load_visits)) == 5


def test_a_loop_counter_that_never_changes_is_ignored(read):
    head = "nPumps,popped,trials.thisN,trials.thisIndex,participant\n"
    files = {"a.csv": f"{head}9,FALSE,12,1,a\n7,TRUE,12,0,a\n7,TRUE,12,0,a\n"}
    trials = read(files)
    assert pumps(trials) == {"a": [9, 7, 7]}
    assert any("trials.thisN never changes in a.csv" in note for note in trials.notes)
    with pytest.raises(WaryError, match="Started again: a"):
        read({"again.csv": f"{head}2,FALSE,12,1,a\n"})


def test_copies_go_without_asking_and_other_repeats_need_a_choice(read):
    copied = f"{HEAD}{balloons('a', 3, 4)}a,2,4,0\n{balloons('b', 5, 6, 7)}"
    trials = read({"all.csv": copied})
    assert pumps(trials) == {"a": [3, 4], "b": [5, 6, 7]}
    assert "Left out rows that are identical copies of others: 1 (a trial 2)." in trials.notes

    files = {"all.csv": f"{copied}b,1,9,0\n"}
    with pytest.raises(WaryError, match=r"(?s)identical.*\(a trial 2\).*differ: 1 \(b trial 1\).*--repeats"):
        read(files)
    assert pumps(read(files, repeats="first"))["b"] == [5, 6, 7]
    assert pumps(read(files, repeats="last"))["b"] == [9, 6, 7]
    assert pumps(read({"all.csv": f"{copied}b,3,9,0\nb,3,7,0\n"}, repeats="last"))["b"] == [5, 6, 7]


def test_everyone_starting_again_in_one_file_may_be_a_second_visit(read):
    with pytest.raises(WaryError, match="--columns visit=NAME"):
        read({"all.csv": f"{HEAD}{balloons('a', 3, 4, 5)}{balloons('a', 6, 7, 8)}"})


ATTEMPTS = [(1, 2), (3, 2, 5, 6), (7, 8, 9)]


@pytest.mark.parametrize("in_one_file", [False, True])
@pytest.mark.parametrize(("choice", "kept"), [("first", 0), ("longest", 1), ("last", 2)])
def test_attempts_are_kept_whole(read, in_one_file, choice, kept):
    texts = [balloons("a", *attempt) for attempt in ATTEMPTS]
    files = {
        f"{number}.csv": HEAD + text for number, text in enumerate(["".join(texts)] if in_one_file else texts)
    }
    assert pumps(read(files, repeats=choice)) == {"a": list(ATTEMPTS[kept])}


def test_a_file_saved_halfway_adds_nothing_to_the_whole(read):
    head = "participant,pumps,burst\n"
    assert pumps(read({"1.csv": f"{head}a,3,0\n", "2.csv": f"{head}a,3,0\na,3,0\na,4,0\n"})) == {
        "a": [3, 3, 4]
    }


def test_one_message_lists_every_problem_and_its_options_settle_them(read):
    files = {
        "a.csv": HEAD + balloons("a", 3, 4) + "a,2,9,0\n",
        "b.csv": HEAD + balloons("b", 3, "lots", 40),
        "c.csv": HEAD + balloons("c", 3) + "c,2,4,0,5\n",
        "d.csv": HEAD + balloons("d", 5),
    }
    with pytest.raises(WaryError) as raised:
        read(files)
    for part in ("4 things", "c.csv, row 3", "a.csv, row 4", "“lots”", "“40”", "--repeats", "without b."):
        assert part in str(raised.value)
    trials = read(files, repeats="first", skip_faulty=True)
    assert pumps(trials) == {"a": [3, 4], "d": [5]}
    assert trials.excluded == {"b": "a faulty value of pumps"}
    assert "more values than column names" in trials.unread["c.csv"]


def test_folders_and_files_may_name_visits_and_people(read):
    text = "trial,pumps,burst\n1,{},0\n\n"
    files = {"pre/a.csv": text.format(3), "post/a.csv": text.format(4)}
    with pytest.raises(WaryError, match=r"visit=file\. For subfolders"):
        read(files)
    visits = read(files, {"visit": "folder"}, load=load_visits)
    assert [(name, pumps(one)) for name, one in visits.items()] == [("pre", {"a": [3]}), ("post", {"a": [4]})]


@pytest.mark.parametrize(("heading", "said"), [("Session Nr", True), ("time", True), ("pumps_rt", False)])
def test_visits_under_another_name_are_not_pooled_without_a_word(read, heading, said):
    trials = read({"a.csv": f"{heading},{HEAD}1,a,1,3,0\n2,a,2,4,0\n"})
    assert any(f"--columns visit={heading}" in note for note in trials.notes) == said


def test_a_session_that_was_left_out_is_not_said_to_be_pooled(read):
    trials = read(
        {"a.csv": f"session,{HEAD}1,a,1,3,0\n", "b.csv": f"session,{HEAD}2,a,1,4,0\n"}, repeats="last"
    )
    assert not any("visit=session" in note for note in trials.notes)


def test_bids_events_need_no_trial_numbers(read):
    def run(*events):
        return "onset\ttrial_type\n" + "".join(f"{n}\t{name}_demean\n" for n, name in enumerate(events))

    files = {
        "sub-01_task-bart_run-01_events.tsv": run(
            "pumps", "pumps", "explode", "control_pumps", "cash", "pumps"
        ),
        "sub-01_task-bart_run-02_events.tsv": run("pumps", "cash"),
        "sub-01_task-bart_run-02_copy_events.tsv": run("pumps", "cash"),
    }
    trials = read(files)
    assert trials.frame[["pumps", "burst"]].to_numpy().tolist() == [[2, 1], [0, 0], [1, 0]]
    assert "Left out balloons that were neither burst nor banked: 1." in trials.notes
    with pytest.raises(WaryError, match=r"^sub-02.*row 35: trial_type is “cash_demean”, after 33 pumps"):
        read({"sub-02_task-bart_events.tsv": run(*["pumps"] * 33, "cash", "pumps", "cash")})


def test_bids_names_give_visits_and_runs_even_if_the_files_name_people(read):
    runs = {"ses-1_task-bart_run-10": 4, "ses-1_task-bart_run-2": 3, "ses-2_task-bart": 5}
    files = {f"sub-01_{name}_beh.csv": HEAD + balloons("a", count) for name, count in runs.items()}
    assert [pumps(one) for one in read(files, load=load_visits).values()] == [{"a": [3, 4]}, {"a": [5]}]


def test_no_balloon_goes_on_into_the_next_file(read):
    head = "participant,block,onset,action\n"
    files = {"1.csv": f"{head}a,1,0,pump\na,1,1,cash\na,1,2,pump\n", "2.csv": f"{head}a,1,0,cash\n"}
    assert pumps(read(files)) == {"a": [1, 0]}


@pytest.mark.parametrize(
    ("task", "text", "column", "expected"),
    [
        ("asteroids", "position,top_safe,bottom_safe\n0.9,1,0\n0.1,0,1\n", "position", [0.9, 0.1]),
        ("free-choice", "arm,reward,phase\nb,1,practice\nfixed,0,main\na,1,main\n", "arm", ["fixed", "a"]),
        ("predator", "risk,tokens,go,caught\n0.1,0,1,0\n0.1,1,0,0\n0.2,0,1,1\n", "trial", [1, 1, 2]),
    ],
)
def test_one_persons_file_needs_no_id_or_trial_numbers(tmp_path, task, text, column, expected):
    (tmp_path / "kim.csv").write_text(text)
    trials = load_trials(tmp_path / "kim.csv", task)
    assert (set(trials.frame.participant), trials.frame[column].tolist()) == ({"kim"}, expected)
    assert any("order of play" in note for note in trials.notes)
    assert load_trials(pd.read_csv(tmp_path / "kim.csv"), task).frame[column].tolist() == expected


def test_people_under_an_unknown_heading_are_not_read_as_one(read):
    files = {"all.csv": "Code,pumps,burst\na,1,0\na,2,0\nb,3,0\nb,4,0\n"}
    with pytest.raises(WaryError, match="--columns participant=Code"):
        read(files)
    assert pumps(read(files, {"participant": "Code"})) == {"a": [1, 2], "b": [3, 4]}
