"""Run a command, request or function, and note its CPU time and what it has covered."""

import gc
import re
import resource
import secrets
import shlex
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from unittest import mock

import click

from app.cli import main
from app.db.tables import db
from app.factory import create_app
from app.management import jobs, supervisor
from tests.prolific.lab import text_of
from tests.researcher import signed_in


def _children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


class Meter:
    def __init__(self, table, size, folder, only=""):
        self.table, self.size, self.folder, self.only = table, size, folder, only
        self.names = {}  # for the {placeholders} of commands and addresses
        self.covered, self.routes = set(), set()

    @contextmanager
    def timing(self, label, clock=time.thread_time):
        """By default this thread and its children, which leaves out the stand-ins' threads."""
        gc.freeze()  # or a row would now and then pay for searching all that this script has loaded
        started = clock() + _children()
        yield
        if label:
            self.table.add(label, self.size, clock() + _children() - started)

    def call(self, label, function, *arguments, **options):
        with self.timing(f"Python: {label}", time.process_time):
            return function(*arguments, **options)

    def wanted(self, label):
        return re.search(self.only, label)

    def wary(self, line, typed=None, timed=True, exits=0):
        label, words = f"`wary {_shown(line)}`", shlex.split(line.format(**self.names))
        if not self.wanted(label):
            return None
        with self.timing(timed and label):
            done = subprocess.run(
                [*jobs.WARY, *words], cwd=self.folder, input=typed, capture_output=True, text=True
            )
        assert done.returncode == exits, f"{label}: {done.stdout[-2000:]}{done.stderr}"
        if timed:
            self.covered |= {words[0], " ".join(words[:2])}
        return done.stdout

    def console(self, study, note=""):
        return Console(self, create_app(self.folder / study), note)

    @staticmethod
    def missing(meters, untimed):
        context, commands = click.Context(main), set()
        for name in main.list_commands(context):
            parts = getattr(main.get_command(context, name), "commands", [""])
            commands |= {f"{name} {part}".strip() for part in parts}
        wanted = commands.union(*(meter.routes for meter in meters))
        return sorted(wanted.difference(untimed, *(meter.covered for meter in meters)))


class Console:
    """A signed-in researcher, in this process. Templates are compiled first, as in a server at work."""

    def __init__(self, meter, app, note):
        self.meter, self.app, self.note = meter, app, note
        self.researcher = signed_in(app)
        self.client = self.researcher.client
        for name in app.jinja_env.list_templates(["html"]):
            app.jinja_env.get_template(name)
        for rule in app.url_map.iter_rules():
            if rule.endpoint.startswith("console."):
                meter.routes |= {f"{method} {rule.endpoint}" for method in rule.methods & {"GET", "POST"}}

    def get(self, *paths):
        """Each is the first look, so that no cache flatters it. Returns the last."""
        return [self.request("GET", path) for path in paths][-1]

    def post(self, path, files=None, page="password", label="", may_warn=False, **form):
        token = field(self.researcher.get(page.format(**self.meter.names)), "csrf_token")
        data = {"csrf_token": token, "once": secrets.token_hex(16)} | form
        return self.request("POST", path, label, may_warn, data=data, files=files)

    def request(self, method, path, label="", may_warn=False, **options):
        address = f"/console/{path.format(**self.meter.names)}"
        label = f"`{method} /console/{_shown(path)}`{label}{self.note}".replace("`GET ", "`")
        with self.meter.timing(label):
            response = self.client.request(method, address, follow_redirects=False, **options)
        endpoint = self.app.url_map.bind("localhost").match(address.partition("?")[0], method)[0]
        self.meter.covered.add(f"{method} {endpoint}")
        assert response.status_code < 400, f"{label}: {text_of(response)[-2000:]}"
        if response.is_redirect:  # a form may refuse by a warning on the next page
            said = re.findall(r'warning" role="status">([^<]*)', self.researcher.get("password").text)
            assert may_warn or not said, f"{label}: {said}"
        return response

    def job(self, shelf, **form):
        """Run at the ordinary priority, so that other work doesn't starve it. Returns its name."""
        with mock.patch.object(jobs, "subprocess"):
            self.post(shelf, **form)
        with self.app.app_context():
            [job] = (job for job in jobs.jobs(shelf) if job.state == "running")
        with self.meter.timing(f"The job that `POST /console/{shelf}` starts{self.note}"):
            supervisor.supervise(job.folder)
        assert (job.folder / supervisor.EXIT_FILE).read_text() == "0", job.output
        return job.name

    def download(self, path):
        """Without keeping it, since it may be gigabytes."""
        cookies = "; ".join(f"{name}={value}" for name, value in self.client.cookies.items())
        fetch = partial(self.app.test_client(use_cookies=False).get, headers={"Cookie": cookies})
        address = f"/console/{path.format(**self.meter.names)}"
        with self.meter.timing(f"`/console/{_shown(path)}`{self.note}"), fetch(address) as response:
            assert response.status_code == 200 and sum(map(len, response.response))
        self.meter.covered.add(f"GET {self.app.url_map.bind('localhost').match(address)[0]}")

    def close(self):
        with self.app.app_context():
            db.engine.dispose()


def field(page, name):
    return re.search(rf'name="{name}" value="([^"]*)"', page.text)[1]


def _shown(text):
    """Placeholders in capitals, and without the arguments that only say where files go."""
    text = re.sub(r" --(out|url|seed) \S+| --yes", "", text)
    return re.sub(r"{(\w+)}", lambda found: found[1].upper(), text)
