"""What a researcher does, in the console without a browser, and on the command line."""

import csv
import io
import re
import subprocess
import sys
import time
from functools import partial
from unittest import mock

from click.testing import CliRunner
from sqlalchemy import update
from werkzeug.security import generate_password_hash

from app.cli import main
from app.db.tables import Run, db
from app.management import account, jobs
from tests.studies import finish, in_process_client, join, prolific

PASSWORD = "three quiet balloons"
QUICK_HASH = partial(generate_password_hash, method="scrypt:1024:8:1")
PAID_STEPS = [{"kind": "demographics"}, {"kind": "bart", "balloons": 4, "bonus_per_100_points": 10}]


class Researcher:
    def __init__(self, app, client=None):
        self.app = app
        self.client = client or in_process_client(app)
        self.client.follow_redirects = True

    def get(self, path=""):
        return self.client.get(f"console/{path}")

    def post(self, path, files=None, **form):
        """With the CSRF token of any page that this browser is given."""
        token = re.search(r'name="csrf_token" value="([^"]+)"', self.get("password").text)
        token = token or re.search(r'name="csrf_token" value="([^"]+)"', self.get(path).text)
        return self.client.post(f"console/{path}", data=form | {"csrf_token": token[1]}, files=files)

    def set_password(self, password=PASSWORD):
        """With a cheap hash. The tests of the welcome page, and those in a browser, make the real one."""
        with self.app.app_context():
            link = account.password_link("").removeprefix("console/")
        with mock.patch.object(account, "generate_password_hash", QUICK_HASH):
            self.post(link, password=password, again=password).raise_for_status()
        return self

    def finished_job(self, shelf):
        while True:
            with self.app.app_context():
                job = jobs.jobs(shelf)[0]
            if job.state != "running":
                return job
            time.sleep(0.1)


def signed_in(app):
    return Researcher(app).set_password()


def wary(app, command, *arguments, **options):
    return CliRunner().invoke(
        main, [command, str(app.config["STUDY_FOLDER"]), *map(str, arguments)], **options
    )


def completer(app, name):
    return finish(app, join(app, prolific(name, f"{name}-session")))


def fall_silent(app, visitor):
    with app.app_context():
        db.session.execute(
            update(Run).filter_by(pseudonym=visitor.pseudonym).values(last_seen_at=time.time() - 7200)
        )
        db.session.commit()


def files_holding(app, text):
    paths = (path for path in app.config["STUDY_FOLDER"].rglob("*") if path.is_file())
    # In another process, since closing a database's file drops this one's locks on it.
    found = subprocess.run(
        [sys.executable, "-c", _SEARCH, text, *paths], capture_output=True, check=True, text=True
    )
    return found.stdout.splitlines()


_SEARCH = """
import sys
[print(path) for path in sys.argv[2:] if sys.argv[1].lower().encode() in open(path, "rb").read().lower()]
"""


def filled_in(blank_sheet):
    """A wording sheet (CSV) with made-up text in every empty cell."""
    header, *rows = csv.reader(io.StringIO(blank_sheet.decode("utf-8-sig")))
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            header,
            *([name, item, given or f"Made-up text for {name} {item}.", ""] for name, item, given, _ in rows),
        ]
    )
    return text.getvalue().encode()
