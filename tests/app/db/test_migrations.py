"""Opening and upgrading a database."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from app.db import migrations
from app.db.tables import db
from app.errors import WaryError
from app.factory import create_app
from app.management.storage import restore
from app.simulation.playing import run_of
from tests.app.db.looking import all_rows, folder_of, pseudonyms
from tests.researcher import PAID_STEPS, completer, signed_in, wary
from tests.servers import ROOT
from tests.studies import GAME, exported, finish, in_process_client, join, prolific, write_folder

NEXT_MIGRATION = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "next", "{head}"
def upgrade():
    recreate = "always" if op.get_bind().engine.name == "sqlite" else "auto"
    with op.batch_alter_table("runs", recreate=recreate) as runs:
        runs.add_column(sa.Column("added", sa.Text))
    {then}
"""


def revision(app):
    with app.app_context():
        return db.session.scalar(text("SELECT version_num FROM alembic_version"))


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    def add(app, then=""):
        copy = shutil.copytree(migrations.MIGRATIONS, tmp_path / "migrations")
        (copy / "versions/next.py").write_text(NEXT_MIGRATION.format(head=revision(app), then=then))
        monkeypatch.setattr(migrations, "MIGRATIONS", copy)

    return add


def test_the_migrations_make_the_tables_that_the_code_has(either_database, make_study):
    with make_study().app_context():
        assert compare_metadata(MigrationContext.configure(db.session.connection()), db.metadata) == []


def test_the_migrations_are_named_in_their_order():
    scripts = ScriptDirectory(migrations.MIGRATIONS).walk_revisions()
    assert migrations.known_revisions() == [script.revision for script in scripts]


def test_simultaneous_starts_migrate_once_and_share_a_secret(either_database, tmp_path):
    script = (
        "import sys, pathlib, app.factory as f; print(f.create_app(pathlib.Path(sys.argv[1])).secret_key)"
    )
    names = "aaa" if either_database == "sqlite" else "abc"
    folders = [write_folder(tmp_path / name, [GAME]) for name in names]
    starts = [
        subprocess.Popen([sys.executable, "-c", script, folder], stdout=subprocess.PIPE) for folder in folders
    ]
    assert len({start.communicate()[0] for start in starts}) == 1
    assert [start.returncode for start in starts] == [0, 0, 0]


def test_an_upgrade_backs_up_first_and_keeps_everything(either_database, make_study, add_migration, tmp_path):
    finish(app := make_study(), join(app))
    before, old_revision = exported(app, tmp_path / "before"), revision(app)
    add_migration(app)
    upgraded = create_app(folder_of(app))
    assert revision(upgraded) == "next"
    assert exported(upgraded, tmp_path / "after") == before
    [backup] = (folder_of(app) / "backups").glob("*before-upgrade.sqlite")
    with closing(sqlite3.connect(backup)) as file:
        assert file.execute("SELECT version_num FROM alembic_version").fetchall() == [(old_revision,)]
    with upgraded.app_context():
        restore(backup)
    assert exported(upgraded, tmp_path / "restored") == before


def test_the_upgrade_to_visits_keeps_two_spellings_of_an_id_and_reuses_no_runs_id(tmp_path):
    release = ROOT / "tests/formats/0002"
    folder = shutil.copytree(release / "study", tmp_path / "study")
    with closing(sqlite3.connect(folder / "wary.sqlite")) as old:
        old.executescript((release / "database.sql").read_text("utf-8"))
        old.executescript(
            "UPDATE identities SET recruiter = 'mturk', person_id = iif(run_id = 1, 'abc', 'ABC');"
            "UPDATE sqlite_sequence SET seq = 7 WHERE name = 'runs';"
        )
    app = create_app(folder)
    for name, (worker, assignment) in zip(pseudonyms(app), (("abc", "s1"), ("ABC", "s2")), strict=True):
        query = {"workerId": worker, "assignmentId": assignment, "hitId": "h"}
        assert f"/run/{name}" in in_process_client(app).get("", params=query).text
    newcomer = join(app)
    with app.app_context():
        assert run_of(newcomer).id == 8


def test_a_failed_upgrade_changes_nothing(either_database, make_study, add_migration):
    app = make_study()
    add_migration(app, then="raise RuntimeError")
    with pytest.raises(RuntimeError):
        create_app(folder_of(app))
    with app.app_context():
        assert compare_metadata(MigrationContext.configure(db.session.connection()), db.metadata) == []


def test_postgres_keeps_no_statistics_that_quote_anyone(postgres, make_study, add_migration):
    app = make_study(PAID_STEPS)
    for name in ("eraseme", "other"):
        completer(app, name)
    with psycopg.connect(postgres, autocommit=True) as admin:

        def statistics():
            return str(admin.execute("SELECT s::text FROM pg_stats s WHERE schemaname = 'public'").fetchall())

        admin.execute("ALTER TABLE identities ALTER person_id SET STATISTICS -1; ANALYZE")
        assert "eraseme" in statistics()
        add_migration(app)
        create_app(folder_of(app))
        admin.execute("ANALYZE")
        assert "step_index" in statistics()
        assert not any(private in statistics() for private in ("eraseme", "entry", "state", "secret"))


def test_a_notebook_does_not_hang_an_upgrade(postgres, make_study, add_migration, monkeypatch):
    monkeypatch.setattr(migrations, "LOCK_SECONDS", 0.1)
    add_migration(app := make_study())
    with psycopg.connect(postgres) as notebook:
        notebook.execute("SELECT * FROM runs")
        result = wary(app, "status")
        assert result.exit_code == 1 and "query in a notebook" in result.output
    assert wary(app, "status").exit_code == 0


def test_a_newer_database_is_refused(either_database, make_study):
    with (app := make_study()).app_context():
        db.session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        db.session.commit()
    with pytest.raises(WaryError, match="newer Wary"):
        create_app(folder_of(app))


def test_two_studies_cannot_share_a_database(postgres, make_study):
    make_study(id="one")
    with pytest.raises(WaryError, match="holds another study"):
        make_study(id="two")


def test_a_copy_of_the_folder_serves_the_study_but_cannot_change_it(postgres, make_study, tmp_path):
    app = make_study(id="one")
    copy = create_app(shutil.copytree(folder_of(app), tmp_path / "copy"))
    backup = wary(app, "backup").stdout.strip()
    join(copy, prolific("through-the-copy"))
    before = all_rows(app)
    for command in (["launch", "pilot"], ["restore", backup]):
        refused = wary(copy, *command)
        assert refused.exit_code == 1 and f"run from {folder_of(app)}" in refused.output
    assert signed_in(copy).post("launch/closed").status_code == 400

    write_folder(folder_of(copy), [GAME], id="one", title="Second study")
    assert "Second study" not in in_process_client(copy).get("").text
    with pytest.raises(WaryError, match="a database of its own"):
        create_app(folder_of(copy))
    assert all_rows(app)["study"] == before["study"]


def test_a_moved_folder_takes_its_study_along_when_told_to(postgres, make_study, tmp_path):
    app = make_study(id="one")
    moved = create_app(folder_of(app).rename(tmp_path / "moved"))
    assert "wary rehome" in wary(moved, "launch", "paused").output
    assert wary(moved, "rehome").exit_code == wary(moved, "launch", "paused").exit_code == 0


def test_a_preloading_server_forks_with_no_connection_open(either_database, make_study):
    script = "import wsgi; wsgi.app.app_context().push(); print(wsgi.db.engine.pool.checkedin())"
    environment = os.environ | {"WARY_STUDY": str(folder_of(make_study()))}
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment) == b"0\n"


def test_a_typing_slip_keeps_no_study_from_being_paused(either_database, make_study):
    app = make_study(id="one")
    (folder_of(app) / "study.toml").write_text('id = "one')
    assert wary(app, "launch", "paused").exit_code == 0
