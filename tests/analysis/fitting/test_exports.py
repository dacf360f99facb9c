import pandas as pd
import pytest

from analysis.fitting import Export, load_trials
from app.errors import WaryError
from tests.studies import GAME, exported, finish, join, prolific, step_records


@pytest.fixture
def export(make_study, tmp_path):
    """Two people who finished and one who left after 12 of 20 trials."""
    app = make_study()
    for name in "ab":
        finish(app, join(app, prolific(name, name)))
    leaver = join(app, prolific("c", "c"))
    leaver.post("records", step_records(app, leaver)[:13]).raise_for_status()
    exported(app, tmp_path / "export")
    return Export(tmp_path / "export")


@pytest.mark.parametrize("part", ["", "data", "data/task-asteroids_data.csv"])
def test_unfinished_and_excluded_runs_are_skipped_however_the_export_is_named(export, part):
    path = export.data / "description-participants_data.csv"
    people = pd.read_csv(path, dtype=str).set_index("participant")
    kept, dropped = people.index[people.status == "complete"]
    (leaver,) = people.index[people.status != "complete"]
    people.loc[dropped, ["excluded", "exclusion_reason"]] = "1", "a bot"
    people.to_csv(path)

    trials = load_trials(export.folder / part, "asteroids")
    assert set(trials.frame.participant) == {kept}
    assert trials.excluded == {
        dropped: "excluded by the researcher (a bot)",
        leaver: "did not finish the study",
    }
    assert not trials.simulated


def test_a_task_that_was_not_run(export):
    with pytest.raises(WaryError, match="Its tasks are: asteroids"):
        load_trials(export.folder, "bart")


def test_a_task_in_two_steps_needs_a_choice(make_study, tmp_path):
    app = make_study([GAME | {"name": "before"}, GAME | {"name": "after", "trials": 12}])
    finish(app, join(app, prolific()))
    exported(app, tmp_path / "export")
    with pytest.raises(WaryError, match="Choose one with --step: before, after"):
        load_trials(tmp_path / "export", "asteroids")
    assert len(load_trials(tmp_path / "export", "asteroids", step="after").frame) == 12
