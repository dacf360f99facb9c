"""Run the application under a production server."""

import os
import sys
from collections.abc import Callable

from flask import Flask

from app.tables import db

THREADS = 16  # a stalled upload holds one thread, not a whole worker


def serve(app: Flask, host: str, port: int, when_ready: Callable[[], None]) -> None:
    with app.app_context():
        db.engine.dispose()  # workers must not inherit open connections
    if sys.platform == "win32":
        import waitress

        when_ready()
        waitress.serve(app, host=host, port=port, threads=THREADS)
        return

    from gunicorn.app.base import BaseApplication

    settings = {
        "bind": f"{host}:{port}",
        "worker_class": "gthread",
        "workers": min(os.cpu_count() or 1, 4),
        "threads": THREADS,
        "loglevel": "warning",
        "graceful_timeout": 3,
        "when_ready": lambda _arbiter: when_ready(),
    }

    class Server(BaseApplication):
        def load_config(self) -> None:
            for key, value in settings.items():
                self.cfg.set(key, value)

        def load(self) -> Flask:
            return app

    Server().run()
