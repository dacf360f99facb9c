"""Migrations, backups, restores and erasure, on both databases."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import delete, select, text, update

from app.db import log, mirroring
from app.db import migrations as migrating
from app.db import restore as restoring
from app.db.backups import back_up, backups_lock
from app.db.restore import restore
from app.db.tables import Erasure, Record, Run, db
from app.errors import WaryError
from app.factory import create_app
from app.management import account, erasure, withdrawal
from app.management.erasure import erase_runs
from app.payments.payees import payees
from tests.studies import GAME, exported, finish, join, prolific, step_records, write_folder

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


def folder_of(app):
    return app.config["STUDY_FOLDER"]


def pseudonyms(app):
    with app.app_context():
        return db.session.scalars(select(Run.pseudonym).order_by(Run.id)).all()


def revision(app):
    with app.app_context():
        return db.session.scalar(text("SELECT version_num FROM alembic_version"))


def close(app):
    with app.app_context():
        db.engine.dispose()


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    def add(app, then=""):
        copy = shutil.copytree(migrating.MIGRATIONS, tmp_path / "migrations")
        (copy / "versions/next.py").write_text(NEXT_MIGRATION.format(head=revision(app), then=then))
        monkeypatch.setattr(migrating, "MIGRATIONS", copy)

    return add


def test_the_migrations_make_the_tables_that_the_code_has(either_database, make_study):
    with make_study().app_context():
        assert compare_metadata(MigrationContext.configure(db.session.connection()), db.metadata) == []


def test_the_migrations_are_named_in_their_order():
    scripts = ScriptDirectory(migrating.MIGRATIONS).walk_revisions()
    assert migrating.known_revisions() == [script.revision for script in scripts]


def test_sqlite_is_private_in_wal_and_fully_synced(make_study):
    with (app := make_study()).app_context():
        values = [
            db.session.scalar(text(f"PRAGMA {name}"))
            for name in ("journal_mode", "synchronous", "foreign_keys", "secure_delete", "user_version")
        ]
    assert values == ["wal", 2, 1, 1, 1]
    assert (folder_of(app) / "wary.sqlite").stat().st_mode & 0o077 == 0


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


def test_a_failed_upgrade_changes_nothing(either_database, make_study, add_migration):
    app = make_study()
    add_migration(app, then="raise RuntimeError")
    with pytest.raises(RuntimeError):
        create_app(folder_of(app))
    with app.app_context():
        assert compare_metadata(MigrationContext.configure(db.session.connection()), db.metadata) == []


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


def test_a_restore_discards_later_work_only_when_told_to(either_database, make_study, tmp_path):
    visitor = join(app := make_study(), prolific())
    records = step_records(app, visitor)
    visitor.post("records", records[:5])
    with app.app_context():
        backup = back_up()
    visitor.post("records", records[:9])
    with app.app_context():
        with pytest.raises(WaryError, match="the work of 1 participant"):
            restore(backup)
        replaced = restore(backup, discard_newer=True)
    assert visitor.post("open").json()["next_seq"] == 5
    with app.app_context():
        restore(replaced)
    assert visitor.post("open").json()["next_seq"] == 9
    finish(app, join(app, prolific("next")))


def test_a_server_forgets_a_run_that_a_restore_put_at_the_same_place(either_database, make_study):
    visitor = join(app := make_study())
    records = step_records(app, visitor)
    with app.app_context():
        before = back_up()
        visitor.post("records", [{"seq": 0, "data": {"attempts": 1}}])
        careful = restore(before, discard_newer=True)
        visitor.post("records", [{"seq": 0, "data": {"attempts": 5}}])
        restore(careful)
        assert visitor.post("records", records[1:3]).json()["next_seq"] == 3
        assert db.session.scalar(select(Run.flags)) == ""


def all_rows(app):
    with app.app_context():
        tables = (table for table in db.metadata.sorted_tables if table.name != "log")
        return {table.name: set(db.session.execute(select(table))) for table in tables}


def test_a_restore_mends_any_difference_and_copies_no_other_run(either_database, make_study, monkeypatch):
    app, copied = make_study(), []
    for name in "abcde":
        finish(app, join(app, prolific(name)))
    before = all_rows(app)
    with app.app_context():
        backup = back_up()
        db.session.execute(update(Record).filter_by(run_id=1, seq=3).values(entry="{}"))
        db.session.execute(delete(Record).filter_by(run_id=2, seq=3))
        db.session.add(Record(run_id=3, step_index=9, seq=1, entry="{}", skipped=False, received_at=0))
        db.session.execute(update(Run).filter_by(id=4).values(exclusion_reason="later"))
        db.session.commit()
    join(app, prolific("later"))

    def mirror(source, target, runs, *kept):
        copied.extend(runs)
        mirroring.mirror(source, target, runs, *kept)

    monkeypatch.setattr(restoring, "mirror", mirror)
    with app.app_context():
        restore(backup, discard_newer=True)
    assert all_rows(app) == before
    assert sorted(copied) == [1, 2, 3, 4, 6]


@pytest.mark.parametrize("discard_newer", [False, True])
def test_work_saved_during_a_restore_is_not_lost(either_database, make_study, monkeypatch, discard_newer):
    visitor = join(app := make_study(), prolific())
    records, states = step_records(app, visitor), [all_rows(app)]

    def compare_while_people_work(*files):
        assert visitor.post("records", records[:5]).json()["next_seq"] == 5
        join(app, prolific("late"))
        states.append(all_rows(app))
        monkeypatch.setattr(restoring, "runs_that_differ", mirroring.runs_that_differ)
        return mirroring.runs_that_differ(*files)

    monkeypatch.setattr(restoring, "runs_that_differ", compare_while_people_work)
    with app.app_context():
        if discard_newer:
            replaced = restore(back_up(), discard_newer)
            assert all_rows(app) == states[0]
            restore(replaced)
        else:
            with pytest.raises(WaryError, match="the work of 2 participants"):
                restore(back_up())
    assert all_rows(app) == states[1]


def test_a_backup_moves_a_study_to_postgres_with_its_people_still_signed_in(make_study, tmp_path, request):
    visitor = join(old := make_study(), prolific())
    visitor.post("records", step_records(old, visitor)[:5])
    with old.app_context():
        backup = back_up()
    before = exported(old, tmp_path / "before")
    request.getfixturevalue("postgres")
    with (new := create_app(folder_of(old))).app_context():
        restore(backup)
    assert exported(new, tmp_path / "after") == before
    body = {"step": 0, "writer": "w"}
    assert (
        new.test_client()
        .post("/api/open", json=body, headers={"Wary-Token": visitor.link["token"]})
        .json["next_seq"]
        == 5
    )
    join(new, prolific("next"))


def test_a_file_that_is_no_backup_is_refused(make_study):
    with (app := make_study()).app_context(), pytest.raises(WaryError, match="not a Wary backup"):
        restore(folder_of(app) / "consent.md")


def test_erased_data_are_in_no_file_and_no_restore_revives_them(either_database, make_study, tmp_path):
    app = make_study()
    gone, kept = (finish(app, join(app, prolific(name, name))) for name in ("ERASEME", "KEEPME"))
    (folder_of(app) / "analyses").mkdir()
    (folder_of(app) / "analyses/parameters.csv").write_text("ERASEME")
    with app.app_context():
        offsite = shutil.copy(back_up(), tmp_path / "offsite.sqlite")
        erase_runs([gone.pseudonym])
        restore(offsite)
    assert pseudonyms(app) == [kept.pseudonym]

    # Read by another process: closing a file here would drop this one's SQLite locks.
    def files_holding(word):
        return subprocess.run(["grep", "-rl", word, folder_of(app)], capture_output=True).stdout

    assert files_holding("KEEPME") and not files_holding("ERASEME")
    assert gone.post("open").status_code == 410


def test_a_restore_costs_nobody_who_has_withdrawn_since_their_pay(either_database, make_study):
    app = make_study()
    early, late = (join(app, prolific(name)) for name in ("early", "late"))
    for visitor in (early, late):
        finish(app, visitor)
    with app.app_context():
        withdrawal.erase(early.pseudonym, keep_pay=True)
        backup = back_up()
        withdrawal.erase(late.pseudonym, keep_pay=True)
        owed = payees()
        restore(backup)
        assert payees() == owed and len(owed) == 2


def test_a_backup_made_before_the_files_are_scrubbed_is_scrubbed_too(make_study, monkeypatch):
    app, wiped = make_study(), []
    gone = join(app)
    monkeypatch.setattr(erasure, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(erasure, "_wipe", wiped.append)
    with app.app_context():
        with backups_lock():
            erase_runs([gone.pseudonym])
            backup, waiting = back_up(), app.extensions["scrubber"].start()
        waiting.join()
    assert wiped == [backup, folder_of(app) / "wary.sqlite"]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_scrub_that_fails_is_done_at_the_next_start(make_study, monkeypatch):
    gone = join(app := make_study())
    with app.app_context(), monkeypatch.context() as broken:
        broken.setattr(erasure.jobs, "PYTHON", (sys.executable, "-c", "pass"))
        erase_runs([gone.pseudonym])
        assert db.session.scalars(select(Erasure.scrubbed)).all() == [False]
    with create_app(folder_of(app)).app_context():
        assert db.session.scalars(select(Erasure.scrubbed)).all() == [True]


def test_copying_an_old_database_back_revives_nobody(make_study, tmp_path):
    gone = join(app := make_study())
    with app.app_context():
        offsite = shutil.copy(back_up(), tmp_path / "offsite.sqlite")
        erase_runs([gone.pseudonym])
    close(app)
    shutil.copy(offsite, folder_of(app) / "wary.sqlite")
    assert pseudonyms(create_app(folder_of(app))) == []


def test_a_restore_is_logged_and_keeps_the_present_password(either_database, make_study):
    with make_study().app_context():
        account.set_password("the old password")
        old_sign_in, backup = account.sign_in(), back_up()
        account.set_password("the new password")
        db.session.close()
        restore(backup)
        assert log.entries()[0].action == "restore" and backup.name in log.entries()[0].detail
        account.check_password("the new password", browser="")
        assert not account.is_signed_in(old_sign_in)


def test_a_database_moved_aside_is_restored_with_its_write_ahead_log(make_study):
    finish(old := make_study(), visitor := join(old))
    with (new := make_study()).app_context():
        restore(folder_of(old) / "wary.sqlite")
    assert pseudonyms(new) == [visitor.pseudonym]


def test_a_backup_damaged_in_the_middle_is_refused(make_study):
    finish(app := make_study(), join(app))
    with app.app_context():
        backup = back_up()
        backup.write_bytes(backup.read_bytes()[:-4096] + b"\xff" * 4096)
        with pytest.raises(WaryError, match="Nothing was changed"):
            restore(backup)
    assert len(pseudonyms(app)) == 1


def test_erasures_in_quick_succession_share_one_scrub(make_study, monkeypatch):
    app, rewrites = make_study(), []
    names = [join(app).pseudonym for _ in range(3)]
    monkeypatch.setattr(erasure, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(erasure, "_wipe", rewrites.append)
    with app.app_context():
        with backups_lock():
            for name in names:
                erase_runs([name])
            waiting = app.extensions["scrubber"].start()
        waiting.join()
        assert db.session.scalars(select(Erasure.scrubbed)).all() == [True] * 3
    assert len(rewrites) == 1
