import gc
import itertools
import os
import shutil
import time
import uuid
from contextlib import contextmanager

import pytest
from hypothesis import settings

from app.cli import OBJECTS_BETWEEN_COLLECTIONS
from tests.services import missing

os.environ.pop("DATABASE_URL", None)  # never a real study's
os.environ.pop("WARY_PROLIFIC_TOKEN", None)  # and never a real account
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


def pytest_collection_modifyitems(items):
    """The longest test goes first, or it would end the run with every other worker idle."""
    items.sort(key=lambda item: "walk_through" not in item.name)


def pytest_collection_finish():
    gc.freeze()  # or each full collection would search every library again


@contextmanager
def postgres_database(template):
    import psycopg

    server = os.environ.get("WARY_TEST_POSTGRES") or missing("WARY_TEST_POSTGRES is not set")
    name = f"wary_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE {template}")
        yield name, f"{server}/{name}"
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def migrated_postgres():
    """The name of a database with empty tables, which is quicker to copy than to make."""
    from sqlalchemy import NullPool, create_engine, make_url

    from app.db.migrations import migrate

    with postgres_database("template0") as (name, url):
        migrate(create_engine(make_url(url).set(drivername="postgresql+psycopg"), poolclass=NullPool))
        yield name


@pytest.fixture
def postgres(request, monkeypatch, migrated_postgres):
    """Point DATABASE_URL at a new database on the server that WARY_TEST_POSTGRES names.

    It has no tables, unless the test also uses `make_study`.
    """
    template = migrated_postgres if "make_study" in request.fixturenames else "template0"
    with postgres_database(template) as (_, url):
        monkeypatch.setenv("DATABASE_URL", url)
        yield url


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request):
    """Runs a test once on each database."""
    if request.param == "postgres":
        request.getfixturevalue("postgres")
    return request.param


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Migrated once, since that takes longer than most tests."""
    from app.db.migrations import migrate
    from app.db.sqlite import create_private, file_engine

    create_private(path := tmp_path_factory.mktemp("empty") / "wary.sqlite")
    migrate(file_engine(path))
    return path


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    from jinja2 import FileSystemBytecodeCache

    return FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))


@pytest.fixture
def make_study(tmp_path, empty_database, compiled_templates):
    """make_study(steps, status="live", **keys of study.toml) gives an application with a fresh database."""
    from app.db.tables import db
    from app.factory import create_app
    from app.management.edits import current_protocol
    from tests.studies import GAME, set_status, write_folder

    apps, numbers = [], itertools.count(1)

    def make(steps=(GAME,), status="live", files=None, from_scratch=False, **details):
        folder = write_folder(tmp_path / f"study{next(numbers)}", list(steps), **details)
        for name, text in (files or {}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        if not from_scratch and "DATABASE_URL" not in os.environ:
            shutil.copy(empty_database, folder)
        apps.append(app := create_app(folder))
        app.jinja_env.bytecode_cache = compiled_templates
        with app.app_context():
            current_protocol()
        set_status(app, status)
        return app

    yield make
    for app in apps:
        with app.app_context():
            db.engine.dispose()


@pytest.fixture
def stand_in(monkeypatch, tmp_path_factory):
    """Prolific on loopback, with a token for it. Its exchanges are checked at the end."""
    from tests.prolific.description import check_all
    from tests.prolific.stand_in import TOKEN, StandIn

    prolific = StandIn()
    monkeypatch.setenv("WARY_PROLIFIC_URL", prolific.url)
    monkeypatch.setenv("WARY_PROLIFIC_TOKEN", TOKEN)
    config = tmp_path_factory.mktemp("config")
    monkeypatch.setattr("app.recruiting.prolific.token.user_config_path", lambda name: config / name)
    yield prolific
    prolific.close()
    check_all(prolific.exchanges)


@pytest.fixture
def let_pass(monkeypatch):
    """let_pass(seconds) moves this process's clock on."""
    real, ahead = time.time, [0.0]
    monkeypatch.setattr(time, "time", lambda: real() + ahead[0])
    return lambda seconds: ahead.__setitem__(0, ahead[0] + seconds)


@pytest.fixture(autouse=True)
def internet(monkeypatch):
    """No test reaches a real CDN."""
    from tests.cdn import Internet

    return Internet(monkeypatch)
