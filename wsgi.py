"""For any WSGI server: `WARY_STUDY=my-study gunicorn --threads 16 wsgi:app`."""

import os
from pathlib import Path

from app.factory import create_app

app = create_app(Path(os.environ.get("WARY_STUDY", ".")))
