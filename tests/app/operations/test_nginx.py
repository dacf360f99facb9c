"""deploy/nginx.conf, in a real nginx on loopback with a self-signed certificate."""

import os
import re
import shutil
import ssl
import subprocess
from contextlib import contextmanager

import pytest

from tests.servers import ROOT, Process, Served, accepts, client_for, free_port
from tests.services import missing
from tests.studies import finish, join, prolific

SURROUNDINGS = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {}
http {
    access_log access.log;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    include site.conf;
}
"""
CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=wary "
    "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
)


@contextmanager
def nginx(folder, changes):
    """Only names, ports and paths differ from the file that researchers install."""
    program = shutil.which("nginx", path=f"{os.defpath}:/usr/sbin") or missing("nginx is not installed")
    folder.mkdir()
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    site = re.sub(r".*listen \[::\].*\n", "", (ROOT / "deploy/nginx.conf").read_text())
    paths = dict.fromkeys(("/etc/letsencrypt/live/lab.example.org", "/var/log/nginx"), str(folder))
    for old, new in (paths | changes).items():
        assert old in site
        site = site.replace(old, new)
    (folder / "site.conf").write_text(site)
    (folder / "nginx.conf").write_text(SURROUNDINGS)
    with Process([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        yield process


@pytest.mark.parametrize("prefix", ["/", "/lab/study1/"])
def test_a_study_runs_over_https_and_nginx_logs_nobody(make_study, tmp_path, prefix):
    app, http, https, folder = make_study(), free_port(), free_port(), tmp_path / "nginx"
    url = f"https://127.0.0.1:{https}{prefix}"
    with Served(app.config["STUDY_FOLDER"], "--url", url) as server:
        changes = {
            "listen 80": f"listen 127.0.0.1:{http}",
            "listen 443": f"listen 127.0.0.1:{https}",
            ":8000": f":{server.port}",
            "location / {\n        proxy_pass": f"location {prefix} {{\n        proxy_pass",
        }
        with nginx(folder, changes) as proxy:
            proxy.wait_for(lambda: accepts(https))
            trust = ssl.create_default_context(cafile=folder / "fullchain.pem")
            client = client_for(url, verify=trust, headers={"X-Forwarded-Host": "forged.example"})

            plain = client.get(f"http://127.0.0.1:{http}{prefix}?PROLIFIC_PID=HUSH")
            assert plain.headers["Location"] == f"https://127.0.0.1{prefix}?PROLIFIC_PID=HUSH"
            visitor = finish(app, join(app, prolific("HUSH", "HUSH"), client))
            assert "C0MPLETE" in client.get(f"run/{visitor.pseudonym}/finish").text
            [cookie] = client.cookies.jar
            assert cookie.secure and cookie.path == (prefix.rstrip("/") or "/")
            debrief = client.get(f"run/{visitor.pseudonym}")
            assert url in debrief.text and debrief.headers["Strict-Transport-Security"]
            styles = client.get(debrief.url.join(re.search(r'href="([^"]+\.css)"', debrief.text)[1]))
            assert (styles.status_code, styles.headers["Content-Encoding"]) == (200, "gzip")

            welcome = client.get(re.search(rf"{url}console/\S+", server.output)[0])
            form = dict.fromkeys(("password", "again"), "a few unrelated words")
            form["csrf_token"] = re.search(r'name="csrf_token" value="([^"]+)"', welcome.text)[1]
            launch = client.post(welcome.url, data=form, follow_redirects=True)
            assert f"{url}?PROLIFIC_PID=" in launch.text
            assert all(cookie.secure for cookie in client.cookies.jar)

            server.kill()
            away = client.get("", params=prolific("HUSH", "HUSH"))
            assert away.status_code == 503 and away.headers["Refresh"] and "progress is safe" in away.text
            assert visitor.post("open").status_code == 503

    logs = "".join(path.read_text() for path in folder.glob("*.log"))
    assert "POST 200" in logs
    for private in ("HUSH", visitor.pseudonym, "127.0.0.1", "welcome"):
        assert private not in logs
