"""`wary serve` as a real process."""

import gzip
import os
import re
import signal
import socket
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from sqlalchemy import update

from app.db.tables import Run, db
from app.factory import create_app
from app.simulation.visitor import Visitor
from app.web.proxy import behind_proxy
from tests.servers import ROOT, WARY, Served, client_for, wait_until
from tests.studies import GAME, export_around, finish, join, prolific, step_records, write_folder

FORWARDED = {
    "X-Forwarded-Proto": "https",
    "X-Forwarded-Ssl": "on",
    "X-Forwarded-Host": "forwarded.example",
    "X-Forwarded-Prefix": "/forwarded",
}
STALLS = (
    b"",
    b"POST /api/records HTTP/1.1\r\nHost: h\r\nContent-Le",
    b"POST /resume HTTP/1.1\r\nHost: h\r\nContent-Type: application/x-www-form-urlencoded\r\n"
    b"Content-Length: 99\r\n\r\ncode=",
    b"GET /nothing HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n",  # and then it never closes
)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """An application, and a server of the same study."""
    folder = write_folder(tmp_path_factory.mktemp("served"), [GAME], demo=True)
    with Served(folder) as server:
        yield create_app(folder), server


def exchange(server, data):
    with socket.create_connection(("127.0.0.1", server.port)) as line:
        line.sendall(data)
        line.shutdown(socket.SHUT_WR)
        return line.makefile("rb").read()


def test_stalled_clients_hold_up_nobody(running):
    app, server = running
    with ExitStack() as lines:
        for stall in STALLS * 60:
            lines.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(stall)
        # It would give up before the server gives up on them.
        visitor = finish(app, join(app, prolific("brisk"), client_for(server.url, timeout=25)))
    assert "C0MPLETE" in visitor.client.get(f"run/{visitor.pseudonym}/finish").text


def test_silent_connections_take_no_thread(running):
    def threads():
        return sum(len(list(Path(f"/proc/{worker}/task").iterdir())) for worker in running[1].workers())

    running[1].client().get("health").raise_for_status()
    before = threads()
    with ExitStack() as lines:
        for _ in range(600):
            lines.enter_context(socket.create_connection(("127.0.0.1", running[1].port)))
        running[1].client().get("health").raise_for_status()
        assert threads() < before + 10


@pytest.mark.parametrize("path", ["api/records", "consent", "console/sign-in"])
def test_an_upload_of_five_megabytes_gets_its_refusal_at_once(running, path):
    app, server = running
    headers = {"Wary-Token": join(app).link["token"], "Content-Type": "application/x-www-form-urlencoded"}
    # It would give up long before a stalled connection ends.
    response = client_for(server.url, timeout=15).post(path, content=b"x" * 5_000_000, headers=headers)
    assert response.status_code == 413


def test_an_upload_without_an_end_is_cut_off(running):
    with socket.create_connection(("127.0.0.1", running[1].port), timeout=15) as line:
        line.sendall(b"POST /consent HTTP/1.1\r\nHost: h\r\nContent-Length: 99999999999999\r\n\r\n")
        with pytest.raises(ConnectionError):
            while True:
                line.sendall(bytes(2**16))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_kept_connection_lets_its_worker_stop(make_study, stop):
    with Served(make_study().config["STUDY_FOLDER"]) as server, server.client() as client:
        client.get("").raise_for_status()
        server.process.send_signal(stop)
        assert server.process.wait() == 0
        assert not server.log


def test_a_busy_connection_does_not_keep_a_worker_whose_master_was_killed(make_study):
    def is_refused():
        try:
            client.get("nothing")
        except httpx.TransportError:
            return True

    with Served(make_study().config["STUDY_FOLDER"]) as server, server.client() as client:
        assert not is_refused()
        server.process.kill()
        wait_until(is_refused, 30)


def test_an_upload_cut_short_is_asked_for_again_and_not_called_malformed(running):
    app, server = running
    token = join(app, prolific("cut")).link["token"]
    head = f"POST /api/records HTTP/1.1\r\nHost: h\r\nWary-Token: {token}\r\nContent-Length: 500\r\n\r\n"
    assert b'"cut_short"' in exchange(server, head.encode() + b'{"step": 0, "wri')


def test_the_log_says_what_failed_and_names_nobody(running):
    app, server = running
    visitor = join(app, prolific("HUSH1", "HUSH2"), server.client())
    visitor.post("records", [{"seq": 0, "data": {"attempts": "HUSH3"}}])
    exchange(server, b"GET /?PROLIFIC_PID=HUSH4 HUSH5\r\n\r\n")
    exchange(server, b"GET / HTTP/1.1\r\nHost: h\r\nHUSH6\r\n\r\n")
    with app.app_context():  # so that a KeyError quotes a stored value
        db.session.execute(update(Run).filter_by(pseudonym=visitor.pseudonym).values(step_order="HUSH7"))
        db.session.commit()
    assert visitor.client.get(f"run/{visitor.pseudonym}?PROLIFIC_PID=HUSH1").status_code == 500

    for useful in ("Invalid request", "GET pages.current failed", "protocol.py", "KeyError"):
        assert useful in server.log
    for private in ("HUSH", visitor.pseudonym, "127.0.0.1"):
        assert private not in server.log


def test_forwarding_headers_are_ignored_even_from_loopback(running):
    response = running[1].client().post("someone-else", headers=FORWARDED | {"SCRIPT_NAME": "/someone"})
    assert response.headers["Location"] == "/"
    assert "Secure" not in response.headers["Set-Cookie"]


@pytest.mark.parametrize(
    ("url", "path", "root"),
    [
        ("https://lab.example/a/b", "/a/b/someone-else", "/a/b"),
        ("https://lab.example/a/b/", "/someone-else", "/a/b"),
        ("https://lab.example/some", "/someone-else", "/some"),
        (None, "/someone-else", "/forwarded"),
    ],
)
def test_a_configured_proxy_sets_the_prefix_and_secures_the_cookie(make_study, url, path, root):
    app = make_study()
    app.wsgi_app = behind_proxy(app.wsgi_app, url, trust_headers=True)
    response = app.test_client().post(path, headers=FORWARDED)
    assert response.headers["Location"] == f"{root}/"
    assert {"Secure", "HttpOnly", f"Path={root}"} <= set(response.headers["Set-Cookie"].split("; "))


def test_a_port_in_use_is_explained(running):
    app, server = running
    command = [*WARY, "serve", app.config["STUDY_FOLDER"], "--port", str(server.port)]
    second = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (second.returncode, second.stdout) == (1, "")
    assert second.stderr.startswith(f"Error: Port {server.port} is in use")


def test_static_files_are_compressed_cached_and_of_one_release(make_study):
    client = make_study().test_client()
    script = re.search(r"/static/(\w+)/shell/device\.js", client.get("/").text)
    response = client.get(script[0], headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(response.data) == (ROOT / "static/shell/device.js").read_bytes()
    assert "immutable" in response.headers["Cache-Control"]
    older = client.get(script[0].replace(script[1], "0" * 12))
    assert (older.status_code, older.headers["Cache-Control"]) == (404, "no-store")


def test_no_request_fails_during_a_restart_while_systemd_holds_the_port(make_study):
    app = make_study()
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        Served(app.config["STUDY_FOLDER"], listener=listener) as server,
        ThreadPoolExecutor(1) as background,
    ):
        visitor = join(app, prolific(), server.client())
        records, first = step_records(app, visitor), server.process.pid
        restart = background.submit(lambda: (server.stop(), server.start()))
        while not restart.done():
            assert visitor.post("records", records[:5]).json()["next_seq"] == 5
            wait([restart], timeout=0.2)
        assert restart.result() and server.process.pid != first
        assert visitor.post("records", records[5:]).json()["done"]


def test_a_hundred_arrivals_during_an_export_fill_the_quota_exactly(either_database, make_study, tmp_path):
    finish(app := make_study(quota=61), join(app))
    outcomes = Counter()
    with Served(app.config["STUDY_FOLDER"]) as server, ThreadPoolExecutor(100) as pool:
        visitors = [Visitor(server.client()) for _ in range(100)]

        def arrive_together():
            forms = list(pool.map(lambda n: visitors[n].consent_form(prolific(f"p{n}")), range(100)))
            pages = pool.map(lambda visitor, form: visitor.client.post("consent", data=form), visitors, forms)
            outcomes.update(page.status_code for page in pages)

        summary = export_around(app, tmp_path / "export", arrive_together)
        assert not server.log
    assert outcomes == {303: 60, 403: 40}
    assert summary.participants == 1


def test_serving_loads_no_library_of_the_analysis(make_study):
    script = "import sys, wsgi; wsgi.app.test_client().get('/'); print(*sys.modules)"
    environment = os.environ | {"WARY_STUDY": str(make_study().config["STUDY_FOLDER"])}
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment, text=True)
    assert "flask" in loaded.split() and not {"pandas", "jax"}.intersection(loaded.split())
