"""The two nginx files in deploy/, in a real nginx on loopback with a self-signed certificate."""

import os
import re
import shutil
import ssl
import subprocess
from contextlib import contextmanager

from tests.servers import ROOT, Process, accepts, free_port
from tests.services import missing

CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=wary "
    "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
)
TEMPORARY = "".join(
    f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
)


def _changed(name, changes):
    text = re.sub(r".*listen \[::\].*\n", "", (ROOT / "deploy" / name).read_text())
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


@contextmanager
def nginx(folder, upstream, https, prefix="/"):
    """Only names, ports and paths differ from what researchers install. One worker takes every connection."""
    program = shutil.which("nginx", path=f"{os.defpath}:/usr/sbin") or missing("nginx is not installed")
    (folder / "sites-enabled").mkdir(parents=True)
    (folder / "mime.types").write_text("types {}")
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    site = {
        "/etc/letsencrypt/live/lab.example.org": folder,
        "/var/log/nginx": folder,
        "listen 80": f"listen 127.0.0.1:{(http := free_port())}",
        "listen 443": f"listen 127.0.0.1:{https}",
        ":8000;": f":{upstream};",
        "location / {\n        proxy_pass": f"location {prefix} {{\n        proxy_pass",
    }
    main = dict.fromkeys(("/etc/nginx", "/var/log/nginx", "/run"), folder)
    main |= {"user www-data;": "daemon off; master_process off;", "http {": f"http {{ {TEMPORARY}"}
    (folder / "sites-enabled/wary").write_text(_changed("nginx.conf", site))
    (folder / "nginx.conf").write_text(_changed("nginx-main.conf", main))
    with Process([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        process.wait_for(lambda: accepts(https))
        process.http_port, process.trust = http, ssl.create_default_context(cafile=folder / "fullchain.pem")
        yield process
