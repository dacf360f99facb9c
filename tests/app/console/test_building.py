"""Building a study in the console: the forms, the draft, and publishing it."""

from pathlib import Path
from typing import Literal

import pytest
from pydantic import Field

from app.console.building.typed import value_of
from app.errors import WaryError
from app.management.building import draft
from app.management.building.checking import judge
from app.questionnaires.steps import Ratings
from app.settings import editing
from app.settings.values import notes_in
from app.steps import Schema
from app.study.protocol import step_kinds
from tests.building import Lab
from tests.researcher import wary
from tests.studies import join, prolific

STUDY = """# Approved as amendment 2.
title = "Sleep"  # as on the advert
contact = "lab@example.org"
recruiter = "plain"
consent_statements = ["I agree."]
counterbalance = ["bart", "predator"]

[conditions.few]
bart.balloons = 2

[conditions.many]

# First, so that children are screened out.
[[steps]]
kind = "demographics"

# The pilot was too long.
[[steps]]
kind = "bart"
balloons = 4

[[steps]]
kind = "predator"
"""


@pytest.fixture
def lab(make_study):
    return Lab(make_study(status="pilot", files={"study.toml": STUDY}))


def test_a_draft_reaches_nobody_until_it_is_published_and_then_changes_only_its_own_lines(lab):
    for path in ("/details", "/pay", "/groups", "/edit/steps.1", "/condition/few", "/page/consent.md"):
        assert "This is the study as its folder has it" in lab.open(path).send().text, path
    lab.open("/details").send({"title": "Rest"})
    lab.open("/pay").send({"pay.reward": "£4,50"})
    lab.open().send(do="up:steps.1")
    assert (lab.file.read_text(), lab.in_force().details.title) == (STUDY, "Sleep")

    review = lab.open("/changes")
    for words in (
        "<del>Sleep</del>",
        "Fixed payment",
        "<ins>4.50</ins>",
        "<ins>bart, demographics, predator</ins>",
    ):
        assert words in review.text
    assert "Published." in review.press("publish").text
    assert "Published." in review.press("publish").text  # a double-click
    assert wary(lab.app, "log").output.count("Published changes to study.toml") == 1
    assert (lab.in_force().details.title, lab.in_force().details.pay.reward) == ("Rest", 4.5)
    assert 'title = "Rest"  # as on the advert\n' in (text := lab.file.read_text())
    assert sorted(notes_in(text)) == sorted(notes_in(STUDY))
    assert text.index('# The pilot was too long.\n[[steps]]\nkind = "bart"') < text.index("# First")


def test_a_new_kind_of_step_gets_its_form_from_its_settings(lab, monkeypatch):
    class Settings(Schema):
        walls: int = Field(3, ge=1, title="Number of walls")
        """More make it harder."""
        light: Literal["day", "night"] = "day"
        timed: bool = True
        exits: tuple[int, ...] = ()
        extras: dict[str, int | str] = Field({})

    members = {"kind": "maze", "label": "Dark maze", "Settings": Settings}
    monkeypatch.setitem(step_kinds(), "maze", type("Maze", (Ratings,), members | {"__doc__": "A maze."}))
    assert "Dark maze" in lab.open("/add").text
    form = lab.open("/edit/steps.new?kind=maze")
    assert "Number of walls" in form.text and "More make it harder." in form.text
    typed = {
        "walls": "1 000",
        "light": "night",
        "timed": "",
        "exits": "1, 2;3",
        "extras": 'a = 1\nb = "1"\nc = x',
    }
    form.send({f"steps.3.{key}": text for key, text in typed.items()})
    assert lab.drafted()["steps"][3] == {
        "kind": "maze", "walls": 1000, "light": "night", "timed": False, "exits": [1, 2, 3],
        "extras": {"a": 1, "b": "1", "c": "x"},
    }  # fmt: skip


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("4,5", "number", 4.5),
        ("1,500", "number", "1,500"),
        ("1.000", "integer", 1000),
        ("nan", "number", "nan"),
    ],
)
def test_a_number_is_read_as_it_was_meant_or_not_at_all(text, kind, value):
    assert value_of(text, {"type": kind}) == value


def test_mistakes_stand_beside_their_fields_and_keep_the_draft_from_being_published(lab):
    cases = [
        ("/pay", {"quota": "0", "pay.reward": "lots"}, {"quota": "at least 1", "pay.reward": "a number"}),
        ("/details", {"title": " "}, {"title": "needed"}),
        ("/groups", {"counterbalance": "bart"}, {"counterbalance": "two or more"}),
        ("/edit/steps.0", {"steps.0.when": "bart.points > 1"}, {"steps.0.when": "not known at this point"}),
        ("/edit/rules.new", {"rules.0.when": "demographics.age > 200"}, {"rules.0.when": "never above"}),
        ("/edit/visits.new", {"visits.0.closes_after_days": "1", "visits.0.opens_after_days": "2"},
         {"visits.0.closes_after_days": "above “Opens after (days)”"}),
        ("/condition/few", {"conditions.few.bart.balloons": "0"},
         {"conditions.few.bart.balloons": "at least"}),
        ("/condition", {"_condition.name": "few"}, {"_condition.name": "Another condition"}),
        ("/questionnaire/rest", {"new_questions": "Why?"}, {"items.0": "needs options"}),
        ("/page/consent.md", {"text": "![](media/no.png)"}, {"text": "Upload it under Pages and media"}),
        ("/edit/steps.new?kind=bart", {"steps.3.form": "2"},
         {"steps.3.form": "“Form of the short design” is only for"}),
    ]  # fmt: skip
    for path, typed, expected in cases:
        marks = lab.open(path).send(typed, do="check").marks
        assert marks.keys() == expected.keys(), path
        assert all(words in marks[name][0] for name, words in expected.items()), marks
    saved = lab.open("/pay").send({"pay.reward": "lots", "quota": "9"})
    assert (saved.fields["pay.reward"], list(saved.marks)) == (["lots"], ["pay.reward"])
    assert 'pay#pay.reward">Recruiting and pay</a>: “Fixed payment” must be a number' in lab.publish().text
    assert lab.file.read_text() == STUDY


def test_what_names_a_step_condition_or_visit_follows_it(lab):
    lab.open("/edit/steps.1").send({"steps.1.name": "balloons"})
    lab.open("/edit/steps.0").send({"steps.0.only": ["few", "many"]})
    lab.open("/condition/few").send({"_condition.name": "brief"})
    lab.open("/edit/visits.new?repeat=1").send({"visits.0.opens_after_days": "7"})
    lab.open("/page/consent-2.md").send({"text": "Welcome back."})
    assert lab.open("/edit/visits.0").send({"visits.0.name": "../x"}).response.status_code == 400
    lab.open("/edit/visits.0").send({"visits.0.name": "again"})
    values = lab.drafted()
    assert values["conditions"] == {"brief": {"balloons": {"balloons": 2}}, "many": {}}
    assert (values["counterbalance"], values["steps"][0]["only"]) == (
        ["balloons", "predator"],
        ["brief", "many"],
    )
    lab.open().send(do="remove:").send(do="remove:visits.0.steps.1").send(do="remove-condition:many")
    lab.publish()
    [visit] = lab.in_force().visits
    assert (visit.visit.name, visit.consent) == ("again", "Welcome back.")
    assert visit.cells() == [("brief", "demographics predator")]


def test_two_tabs_and_double_clicks_lose_nothing_and_repeat_nothing(lab):
    outline, step, other = lab.open(), lab.open("/edit/steps.1"), lab.open("/edit/steps.1")
    new, review = lab.open("/edit/steps.new?kind=ratings"), lab.open("/details").send({"title": "A"})
    for _ in range(2):
        outline.send(do="down:steps.1")
        new.send()
        step.send({"steps.1.balloons": "9"})
    kinds = [step["kind"] for step in lab.drafted()["steps"]]
    assert (sorted(kinds), kinds.index("bart") > kinds.index("predator")) == (
        ["bart", "demographics", "predator", "ratings"],
        True,
    )
    clash = other.send({"steps.1.balloons": "7"})
    assert clash.response.status_code == 409 and "<ins>9</ins>" in clash.text
    assert {"kind": "bart", "balloons": 9} in lab.drafted()["steps"]
    clash.send()
    assert {"kind": "bart", "balloons": 7} in lab.drafted()["steps"]
    assert "nothing was done" in review.press("undo").text
    lab.open().press("undo")
    assert {"kind": "bart", "balloons": 9} in lab.drafted()["steps"]

    review = lab.open("/changes")
    lab.open("/details").send({"title": "Not yet read through"})
    assert "nothing was published" in review.press("publish").text
    assert lab.file.read_text() == STUDY


def test_a_change_in_the_folder_is_never_overwritten(lab):
    consent = lab.folder / "consent.md"
    lab.open("/details").send({"title": "Ours", "contact": "us@example.org"})
    lab.open("/page/consent.md").send({"text": consent.read_text().replace("Information", "Welcome")})
    review = lab.open("/changes")
    lab.by_hand("balloons = 4", "balloons = 5  # by hand")
    lab.by_hand('"Sleep"', '"Theirs"')
    consent.write_text(consent.read_text() + " Really.")
    theirs = lab.file.read_text()
    assert "<ins>Theirs</ins>" in review.press("publish").text
    lab.publish()
    assert lab.file.read_text() == theirs
    lab.open("/changes").press("give_way").press("publish")
    assert lab.file.read_text() == theirs.replace("lab@", "us@")
    assert consent.read_text() == "# Welcome\n\nThis takes {minutes} minutes. Really.\n"


def test_a_live_study_refuses_what_it_would_refuse_from_the_folder(make_study):
    lab = Lab(make_study([{"kind": "demographics"}]))
    join(lab.app, prolific())
    before = lab.file.read_text()
    lab.open("/page/debrief.md").send({"text": "Changed."})
    for path, typed, words in [
        ("/pay", {"pay.currency": "USD"}, "have been promised GBP"),
        ("/pay", {"codes.completed": ""}, "is empty"),
        ("/edit/steps.new?kind=questionnaire", {"steps.1.instrument": "gad7"}, "Install the wording of gad7"),
    ]:
        lab.open(path).send(typed)
        assert words in lab.publish().text
        assert (lab.file.read_text(), lab.in_force().debrief) == (before, "# Debrief\n\nThank you.")
        assert ("gad7" in lab.researcher.get("wording").text) == ("gad7" in words)
        lab.open().press("undo")


def test_publishing_is_all_or_nothing(lab, monkeypatch):
    lab.open("/details").send({"title": "Rest"})
    lab.open("/page/debrief.md").send({"text": "Changed."})
    with monkeypatch.context() as patch:
        patch.setattr("app.management.edits.store", lambda *_: (_ for _ in ()).throw(WaryError("Disk full.")))
        assert "Disk full." in lab.publish().text
    assert (lab.file.read_text(), lab.drafted()["title"]) == (STUDY, "Rest")

    real, moved = Path.replace, []

    def die_after_one(source, target):
        if Path(target).name in ("study.toml", "debrief.md") and (moved.append(target) or moved[1:]):
            raise OSError(5, "The machine went down")
        return real(source, target)

    with monkeypatch.context() as patch, lab.app.app_context(), pytest.raises(WaryError):
        patch.setattr(Path, "replace", die_after_one)
        after = {name: draft.read(name) for name in draft.changes()}
        editing.replace_files(lab.folder, {name: (lab.folder / name).read_bytes() for name in after}, after)
    assert (lab.in_force().details.title, lab.in_force().debrief) == ("Rest", "Changed.")
    assert "Nothing is waiting" in lab.open("/changes").text


def test_media_and_a_draft_step_can_be_tried_but_only_in_the_console(lab):
    lab.researcher.post("build/media", files={"file": ("C:\\My cat (1).PNG", b"picture")})
    page = lab.open("/new/page?title=Über uns&to=").send({"text": "![A cat](media/My-cat-1.png)"})
    assert lab.drafted()["steps"][-1] == {"kind": "page", "file": "uber_uns.md"} and not page.marks
    assert "/console/build/media/media/My-cat-1.png" in lab.researcher.get("preview/uber_uns?draft=1").text
    assert lab.researcher.get("build/media/media/My-cat-1.png").content == b"picture"
    assert not (lab.folder / "media").exists()
    lab.publish()
    assert list(lab.in_force().media.keys) == ["media/My-cat-1.png"]


def test_the_console_writes_only_the_studys_own_kinds_of_file(lab, tmp_path):
    (lab.folder / "elsewhere").symlink_to(tmp_path)
    (lab.folder / "dataset").mkdir()
    (lab.folder / "dataset/people.csv").write_text("data")
    assert lab.researcher.post("build/media", files={"file": ("model.py", b"1")}).status_code == 400
    assert lab.researcher.post("build/materials", remove="study.toml").status_code == 400
    assert lab.researcher.get("build/media/wary.sqlite").status_code == 404
    refused = [
        "models/a.py",
        "tasks/a/b.PY",
        "../a.md",
        "/a.md",
        "elsewhere/a.md",
        "wary.draft/a.md",
        ".git/a.md",
    ]
    with lab.app.app_context():
        for name in [*refused, "backups/a.json", "payments.log", "a\0.md", "tasks/a/../../b"]:
            with pytest.raises(WaryError, match="not a file of the kinds"):
                draft.save("", {name: b""})
        judge({"consent.md": b"New"})
    assert not list(lab.folder.glob("wary.draft/**/*.csv"))


def test_a_read_only_folder_is_shown_and_says_so(lab, monkeypatch):
    monkeypatch.setattr("os.access", lambda *_: False)
    before = set(lab.folder.iterdir())
    assert all(
        "may not write to the study" in lab.open(path).text for path in ("", "/pay", "/page/support.md")
    )
    assert "may not write" in lab.open("/details").send({"title": "Rest"}).text
    assert set(lab.folder.iterdir()) == before


def test_another_servers_older_copy_does_not_undo_a_publication(postgres, lab):
    lab.open("/details").send({"title": "Rest"})
    lab.publish()
    published = lab.file.read_text()
    lab.file.write_text(STUDY)  # as the other server has the folder
    (lab.folder / "wary.published.log").unlink()
    wary(lab.app, "status")
    assert lab.in_force().details.title == "Rest"
    lab.open("/details").send({"contact": "us@example.org"})
    assert "another server" in lab.publish().text
    lab.file.write_text(published)
    lab.publish()
    assert (lab.in_force().details.title, lab.in_force().details.contact) == ("Rest", "us@example.org")


def test_the_translation_page_follows_the_drafts_language(lab):
    lab.open("/details").send({"language": "de"})
    assert (
        "translation-sheet-de" in lab.researcher.get("translation/sheet.csv").headers["Content-Disposition"]
    )
    lab.researcher.post("translation/checked")
    assert [path.name for path in lab.folder.glob("translation-*")] == ["translation-de.json"]
    lab.publish()
    assert (lab.in_force().language.code, lab.in_force().language.machine_translated) == ("de", False)


def test_a_schedule_is_checked_as_it_is_uploaded_and_then_offered_to_the_game(lab):
    refused = lab.researcher.post("build/schedule", files={"file": ("Belts.json", b"{}")})
    assert refused.status_code == 400 and "file Belts.json can" in refused.text
    belts = b'{"positions_B": [2, -999, 2], "positions_A": [-999, 20, 20]}'
    lab.researcher.post("build/schedule", files={"file": ("../Our belts.JSON", belts)})
    form = lab.open("/edit/steps.new?kind=asteroids")
    assert '<option value="schedules/Our-belts.json"' in form.text
    form.send({"steps.3.schedule": "schedules/Our-belts.json"})
    lab.publish()
    assert lab.in_force().all_plans[-1].materials["top"] == [2, None, 2]


def test_a_file_that_nothing_uses_says_so_and_can_be_removed(make_study):
    files = {"media/a.png": "a", "media/b.png": "b", "consent-gone.md": "![](media/a.png)", "one.md": "One"}
    files["other.md"] = "![](./media/b.png)"
    conditions = {"x": {"one": {"file": "other.md"}}, "y": {}}
    lab = Lab(make_study([{"kind": "page", "file": "one.md"}], files=files, conditions=conditions))
    rows = [row for row in lab.open("/materials").text.split("<li") if "Not in use" in row]
    assert [name for name in files if any(f'"{name}"' in row for row in rows)] == [
        "media/a.png",
        "consent-gone.md",
    ]
    lab.researcher.post("build/materials", remove="media/a.png")
    lab.publish()
    assert [path.name for path in lab.folder.glob("media/*")] == ["b.png"]
