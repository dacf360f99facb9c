"""Changing text and adding a language, from a sheet."""

import io
import json
import unicodedata

import openpyxl
import pytest

from app.errors import WaryError
from app.languages import ngettext, sheet, speaking
from app.languages.loading import load_language, own_file
from app.languages.notices import notices, problems
from tests.languages import MADE_UP, as_csv, install, install_made_up, sheet_rows
from tests.researcher import completer, signed_in, wary
from tests.studies import exported

PART = "Part {n} of {total}"
WITHDRAW = "You may [withdraw and erase your data]({url}) at any time."
BANKED = ("{n} point banked.", "{n} points banked.")
AGE = {"kind": "demographics"}


@pytest.mark.parametrize(("code", "kind"), [("en", "csv"), ("de", "xlsx"), ("fr", "csv")])
def test_an_untouched_sheet_changes_nothing(code, kind, tmp_path):
    before = load_language(tmp_path, code)
    assert sheet.install(tmp_path, code, sheet.blank(tmp_path, code, kind), "s") == [
        "Installed s: 0 strings changed."
    ]
    assert load_language(tmp_path, code) == before


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


ROWS = [
    ("original", "de"),
    ("Help", "Unterstützung"),
    ("You're ready", "Los;\n\n- „geht's“"),
    ("Total", "'=Summe"),
]


@pytest.mark.parametrize(
    "saved",
    [
        as_csv(ROWS, delimiter=";"),
        as_csv(ROWS, delimiter="\t").decode().encode("utf-16"),
        as_csv([[cell.replace("\n", "\r\n") for cell in row] for row in ROWS]),
        unicodedata.normalize("NFD", as_csv(ROWS).decode()).encode(),
        as_csv([("Our changes", ""), (), ("English", "German"), *ROWS[1:], ("", "")]),
        as_csv([(text, f" {english}\xa0".replace("'", "’")) for english, text in ROWS]),
        workbook([[cell.replace("\n", "_x000D_\n") for cell in row] for row in ROWS]),
    ],
    ids=["semicolons", "unicode-text", "crlf-in-cells", "decomposed", "title", "retyped", "xlsx"],
)
def test_a_sheet_is_read_as_people_save_it(saved, tmp_path):
    sheet.install(tmp_path, "de", saved, "mine")
    changes = {key: forms["other"] for key, forms in load_language(tmp_path, "de").changes.items()}
    assert changes == {"Help": "Unterstützung", "You're ready": "Los;\n\n- „geht's“", "Total": "=Summe"}


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        ([("", PART, "Teil {n} von {gesamt}")], "row 3: {gesamt} is not a placeholder .* are {n}, {total}"),
        ([("", PART, "Teil {n.real} von {total}")], "{n.real} is not a placeholder"),
        ([("", PART, "Teil {n von {total}")], "{ is not a placeholder"),
        ([("", PART, "Teil {n}")], "must keep {total}"),
        ([("", WITHDRAW, "[Widerrufen] ({url})")], "the link is broken"),
        ([("", "Total", "**Summe")], r"needs \*\* both"),
        ([("", "Total", "?????")], "lost some letters"),
        ([("", "Total", "x" * 5001)], "over the limit of 5,000"),
        ([("", "Total", "Summe")] * 10_000, "over the limit of 10,000 rows"),
        ([("", "Summe", "Summe")], "original is “Summe”, which is none of Wary's"),
        ([("", "Help", "Rat")], "row 3: row 2 has another text"),
        ([("one", BANKED[0], "Ein Punkt")], "also needs a text for the count other"),
        ([("few", BANKED[1], "{n}")], "must be one of one, other"),
        ([("", BANKED[1], "{n}")], "count cell has been changed"),
    ],
)
def test_a_fault_is_named_and_nothing_is_installed(rows, named, tmp_path):
    with pytest.raises(WaryError, match=named):
        sheet.install(tmp_path, "de", as_csv([("count", "original", "de"), ("", "Help", "Info"), *rows]), "s")
    assert not list(tmp_path.iterdir())


def test_another_languages_sheet_an_empty_one_and_a_damaged_store_are_refused(tmp_path):
    with pytest.raises(WaryError, match="language is “fr”, but s has no column “fr”"):
        sheet.install(tmp_path, "fr", as_csv(ROWS), "s")
    with pytest.raises(WaryError, match="has no text yet"):
        sheet.install(tmp_path, "it", sheet.blank(tmp_path, "it", "csv"), "s")
    own_file(tmp_path, "de").write_text('{"Help": {"one": "Hilfe"}}')
    with pytest.raises(WaryError, match=r"translation-de\.json is damaged"):
        load_language(tmp_path, "de")


def test_sheets_add_up_and_an_empty_cell_puts_back_warys_text(tmp_path):
    install(tmp_path, "en", {"Help": "Assistance", "Total": "Sum"})
    assert install(tmp_path, "en", {"Total": ""}) == ["Installed mine.csv: 1 string changed."]
    assert load_language(tmp_path, "en").changes == {"Help": {"other": "Assistance"}}
    assert not notices(load_language(tmp_path, "en"))


def test_a_new_language_has_its_own_plurals_and_direction_and_says_what_it_lacks(tmp_path):
    assert "Wary has no text" in problems(load_language(tmp_path, "ar"))[0]
    header, *rows = sheet_rows(tmp_path, "ar")
    banked = [row for row in rows if row[2] in BANKED]
    assert [row[1] for row in banked] == ["zero", "one", "two", "few", "many", "other"]
    for row in banked:
        row[3] = "نقطتان" if row[1] == "two" else f"{{n}} {row[1]}"
    sheet.install(tmp_path, "ar", as_csv([header, *rows]), "s")
    with speaking(arabic := load_language(tmp_path, "ar")):
        assert [ngettext(*BANKED, n) for n in (2, 7, 11, 100)] == ["نقطتان", "7 few", "11 many", "100 other"]
    assert arabic.right_to_left and not arabic.machine_translated and not problems(arabic)
    assert "still in English: " in notices(arabic)[0] and "Balloon game (" in notices(arabic)[0]

    install_made_up(tmp_path)
    assert load_language(tmp_path, MADE_UP).right_to_left


def test_a_translation_is_marked_as_machine_made_until_it_is_checked(make_study, tmp_path):
    researcher = signed_in(app := make_study([AGE], language="de"))
    completer(app, "early")

    def marked():
        pages = (wary(app, "check").output, researcher.get().text, researcher.get("translation").text)
        return ["machine-translated" in page for page in pages]

    assert marked() == [True] * 3
    changes = as_csv([("original", "de"), ("Help", "<b>Rat</b>")])
    page = researcher.post("translation", files={"file": ("mine.csv", changes)}).text
    assert "1 string changed" in page and "&lt;b&gt;Rat" in page and "Sign out" in page
    assert (
        researcher.post("translation", files={"file": ("s.csv", b"original,de\nHelp,{x}")}).status_code == 400
    )
    assert marked() == [True] * 3
    researcher.post("translation/checked")
    assert marked() == [False] * 3
    completer(app, "late")
    exported(app, tmp_path / "out")
    protocols = json.loads((tmp_path / "out/study.json").read_bytes())["protocols"].values()
    described = {each["machine_translated"]: (each["language"], each["changed_text"]) for each in protocols}
    assert described == {True: ("de", {}), False: ("de", {"Help": {"other": "<b>Rat</b>"}})}
    assert b"<b>Rat</b>" in researcher.get("translation/sheet.csv").content


def test_the_command_gives_a_sheet_without_overwriting_one_and_takes_it_back(make_study):
    folder = (app := make_study([AGE], language="nl")).config["STUDY_FOLDER"]
    wary(app, "translate", "--format", "csv")
    mine = folder / "translation-sheet-nl.csv"
    mine.write_bytes(mine.read_bytes().replace(b",Hulp,", b",Info,"))
    assert "translation-sheet-nl-2.csv" in wary(app, "translate", "--format", "csv").output
    output = wary(app, "translate", mine, "--checked").output
    assert "1 string changed" in output and "machine-translated" not in output
    assert load_language(folder, "nl").wording("Help") == "Info"
