"""Pages of the researcher's own, and the files in them."""

import re
import shutil
import subprocess
import sys

import pytest

from app.db.media import PIECE_BYTES
from app.db.tables import db
from app.errors import WaryError
from app.factory import create_app
from app.study.loading import load_protocol
from app.study.pages import media
from tests.researcher import signed_in, wary
from tests.studies import exported, in_process_client, join, prolific, write_folder

PAGE = {"kind": "page", "file": "info.md"}
FILM = "".join(f"{n:08}" for n in range(80_000))
FILES = {"info.md": "# Watch\n\n![A film](media/a%20film.mp4)", "media/a film.mp4": FILM}
NAME = "media/a film.mp4"


def address_in(page):
    return re.search(r"/media/\w+\.\w+", page)[0]


def film_of(visitor):
    return address_in(visitor.client.get(f"run/{visitor.pseudonym}").text)


def test_a_run_keeps_its_media_on_every_server(either_database, make_study, tmp_path):
    app = make_study([PAGE], files=FILES)
    early, folder = join(app, prolific("early")), app.config["STUDY_FOLDER"]
    (folder / NAME).write_text("a new cut")
    late = join(app, prolific("late"))
    assert late.client.get(film_of(late)).text == "a new cut"
    (folder / NAME).unlink()
    assert early.client.get(film_of(early)).text == FILM

    (folder / NAME).write_text("a new cut")
    other = create_app(
        shutil.copytree(folder, tmp_path / "copy") if either_database == "postgres" else folder
    )
    assert in_process_client(other).get(film_of(early)).text == FILM
    with other.app_context():
        db.engine.dispose()


def test_any_range_of_a_file_is_served(either_database, make_study):
    visitor = join(make_study([PAGE], files=FILES))
    address, size = film_of(visitor), len(FILM)
    for asked, start, stop in [
        ("0-1", 0, 2),
        (f"{PIECE_BYTES - 3}-{2 * PIECE_BYTES}", PIECE_BYTES - 3, 2 * PIECE_BYTES + 1),
        (f"{PIECE_BYTES}-", PIECE_BYTES, size),
        ("-5", size - 5, size),
        (f"9-{10 * size}", 9, size),
    ]:
        part = visitor.client.get(address, headers={"Range": f"bytes={asked}"})
        assert (part.status_code, part.text) == (206, FILM[start:stop])
        assert part.headers["Content-Range"] == f"bytes {start}-{stop - 1}/{size}"
        assert part.headers["Content-Type"] == "video/mp4"
    assert visitor.client.get(address, headers={"Range": f"bytes={size}-"}).status_code == 416


def test_consent_shows_an_edit_s_picture_at_once_and_no_other_file_is_served(make_study):
    app = make_study(files={"logo.svg": "<svg/>", "private.png": "not for participants"})
    folder, client = app.config["STUDY_FOLDER"], in_process_client(app)
    (folder / "consent.md").write_text('![Logo](logo.svg) <img src="private.png">')
    page = client.get("").text
    assert '<img src="private.png">' not in page
    logo = client.get(address_in(page))
    assert logo.text == "<svg/>" and "sandbox" in logo.headers["Content-Security-Policy"]
    unnamed = media.key_of(folder / "private.png")
    for name in (
        "private.png",
        unnamed,
        "logo.svg",
        "wary.sqlite",
        "study.toml",
        "..%2Fstudy.toml",
        "%00.png",
    ):
        assert client.get(f"media/{name}").status_code == client.get(name).status_code == 404


@pytest.mark.parametrize(
    ("markdown", "problem"),
    [
        ("![Logo](logo.png)", "logo.png is missing"),
        ("[Sheet](sheet.pdf)", "sheet.pdf is missing"),
        ("![](../outside.png)", "outside the study folder"),
        ("![](linked.png)", "outside the study folder"),
        ("![](https://example.org/logo.png)", "on another site"),
        ("![](study.toml)", "not a file that pages can use"),
        ("[Lab](www.example.org)", "begins with https://"),
        ("![](empty.png)", "is empty"),
        ("![](large.mp4)", "over the limit of 50 MB"),
        (f"![]({'x' * 300}.png)", "can't be read"),
    ],
)
def test_a_file_that_cannot_be_served_is_a_problem(tmp_path, markdown, problem):
    folder = write_folder(tmp_path / "study", [PAGE])
    (tmp_path / "outside.png").write_text("picture")
    (folder / "linked.png").symlink_to(tmp_path / "outside.png")
    (folder / "empty.png").touch()
    with (folder / "large.mp4").open("wb") as file:
        file.truncate(media.MAX_FILE_BYTES + 1)
    for page in ("info.md", "consent.md", "debrief.md", "support.md"):
        (folder / page).write_text(markdown)
    found = load_protocol(folder).media
    assert not found.keys and len(found.problems) == 4
    assert all(problem in line for line in found.problems)


def test_check_fails_on_a_missing_picture(make_study):
    checked = wary(make_study(status="pilot", files={"debrief.md": "![Logo](logo.png)"}), "check")
    assert checked.exit_code == 1 and "debrief.md: logo.png is missing" in checked.output


def test_a_page_outside_the_folder_and_too_much_media_are_refused(tmp_path, monkeypatch):
    (tmp_path / "notes.md").write_text("Private")
    with pytest.raises(WaryError, match="outside the study folder"):
        load_protocol(write_folder(tmp_path / "study", [PAGE | {"file": "../notes.md"}]))
    monkeypatch.setattr(media, "MAX_TOTAL_BYTES", 3)
    (tmp_path / "film.mp4").write_text("four")
    with pytest.raises(WaryError, match="the limit is"):
        media.find_media(tmp_path, {"info.md": "![](film.mp4)"})


def test_the_server_holds_people_to_the_time_and_the_film_and_exports_both(make_study, tmp_path):
    visitor = join(app := make_study([PAGE | {"min_seconds": 8, "must_play": True}], files=FILES))

    def finish(seconds, *stretches):
        playbacks = {NAME: {"duration": 20, "plays": 2, "stretches": stretches}}
        record = {"seconds": seconds, "playbacks": playbacks, "finished": True}
        return visitor.post("records", [{"seq": 1, "data": record}])

    assert "long enough" in finish(7.9, (0, 20)).text
    assert "played through" in finish(30, (0, 5), (15, 20)).text
    assert "played through" in finish(30, (0, 10), (0, 10)).text
    assert finish(30, (0, 12.5), (13, 20)).json()["done"]
    tables = exported(app, tmp_path / "out")
    [page], [film] = tables["description-pages"], tables["description-media"]
    assert (page["step"], float(page["seconds_viewed"]), page["finished"]) == ("info", 30, "1")
    assert (film["file"], film["stretches"], float(film["share_played"])) == (NAME, "0-12.5 13-20", 0.975)


def test_previews_show_a_page_s_film_and_the_support_page(make_study):
    researcher = signed_in(make_study([PAGE], files=FILES | {"support.md": "Ring {contact}."}))
    assert researcher.client.get(address_in(researcher.get("preview/info").text)).text == FILM
    assert "Ring lab@example.org." in researcher.get("pages/support").text


def test_markdown_is_ready_for_threads_once_imported():
    """A crowd at a new worker met tables that were still being filled."""
    script = (
        "import app.study.pages.markup, mdurl._decode as d, mdurl._encode as e;"
        "print([len(table) for table in (*e.encode_cache.values(), *d.decode_cache.values())])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[128, 128]"
