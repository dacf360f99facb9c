"""For a host that brings its own WSGI server. It reads WARY_STUDY, WARY_URL and DATABASE_URL."""

import os
from pathlib import Path

from flask_migrate import Migrate

from app.db.tables import db
from app.factory import create_app
from app.management import upkeep
from app.paths import MIGRATIONS
from app.web.logs import keep_logs_private
from app.web.proxy import behind_proxy

keep_logs_private()
app = create_app(Path(os.environ.get("WARY_STUDY", ".")))
app.wsgi_app = behind_proxy(app.wsgi_app, os.environ.get("WARY_URL"))  # type: ignore[method-assign, assignment]
app.before_request(lambda: upkeep.start(app))
Migrate(app, db, directory=str(MIGRATIONS))  # for `flask db migrate`
