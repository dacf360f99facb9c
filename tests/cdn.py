"""Other sites, as `wary add-task` meets them. Nothing here opens a socket."""

import json
import re
import socket
from pathlib import Path

import httpx

from app.study.adding import downloads
from tests.services import missing

PACKAGES = Path(__file__).parents[1] / "node_modules"
PUBLIC = "93.184.216.34"
UNPKG = re.compile(r"/(?P<name>(@[^/]+/)?[^/@]+)(@(?P<major>\d+)[^/]*)?(?P<path>/.*)?")


def need_packages():
    if not PACKAGES.exists():
        missing("npm install has not been run")


class Internet:
    """unpkg.com serves node_modules. `pages` holds text or a response for any other address."""

    def __init__(self, monkeypatch):
        self.pages, self.addresses, self.asked, self.is_down = {}, {}, [], False
        transport = httpx.MockTransport(self._answer)
        monkeypatch.setattr(downloads, "resolve", self._resolve)
        monkeypatch.setattr(downloads, "connect", lambda: httpx.Client(transport=transport))

    def _resolve(self, host):
        if self.is_down:
            raise socket.gaierror
        return self.addresses.get(host, [PUBLIC])

    def _answer(self, request):
        self.asked.append(url := str(request.url))
        if url in self.pages:
            page = self.pages[url]
            return page if isinstance(page, httpx.Response) else httpx.Response(200, content=page)
        path = _package_file(request.url.path) if request.url.host == "unpkg.com" else None
        return httpx.Response(200, content=path.read_bytes()) if path else httpx.Response(404)


def _package_file(address):
    if not (asked := UNPKG.fullmatch(address)):
        return None
    older = PACKAGES / f"{asked['name']}{asked['major']}"
    package = older if older.exists() else PACKAGES / asked["name"]
    if not package.exists():
        return None
    inner = asked["path"] or json.loads((package / "package.json").read_bytes())["unpkg"]
    return path if (path := package / inner.lstrip("/")).is_file() else None
