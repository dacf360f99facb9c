import itertools

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def make_study(tmp_path):
    """make_study(steps, status="live", **keys of study.toml) gives an application with a fresh database."""
    from app.factory import create_app
    from app.protocols import current_protocol
    from app.tables import db
    from tests.studies import GAME, set_status, write_folder

    apps, numbers = [], itertools.count(1)

    def make(steps=(GAME,), status="live", files=None, **details):
        folder = write_folder(tmp_path / f"study{next(numbers)}", list(steps), **details)
        for name, text in (files or {}).items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        apps.append(app := create_app(folder))
        with app.app_context():
            current_protocol()
        set_status(app, status)
        return app

    yield make
    for app in apps:
        with app.app_context():
            db.engine.dispose()
