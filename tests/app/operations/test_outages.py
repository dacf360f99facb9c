"""When the database can't take a record, the answer says to try again, and trying again works."""

import resource
from types import SimpleNamespace

import psycopg
import pytest

from app.errors import WaryError
from app.factory import create_app
from tests.servers import Served
from tests.studies import join, step_records

FULL_AT_COMMIT = """
CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
CREATE CONSTRAINT TRIGGER no_room AFTER INSERT ON records INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION no_room()
"""


def part_way(app, client=None):
    visitor = join(app, client=client)
    records = step_records(app, visitor)
    visitor.post("records", records[:3]).raise_for_status()
    return visitor, records


def assert_retryable(response):
    assert (response.status_code, response.json()["error"]["code"]) == (503, "unavailable")
    assert response.headers["Retry-After"]


def assert_recovers(visitor, records):
    assert visitor.post("open").json()["next_seq"] == 3
    assert visitor.post("records", records[3:]).json()["done"]


def test_a_disk_that_takes_no_more_acknowledges_nothing(make_study):
    app = make_study()
    with Served(app.config["STUDY_FOLDER"]) as server:
        visitor, records = part_way(app, server.client())
        server.limit_files_to(0)
        for _ in range(3):
            assert_retryable(visitor.post("records", records[3:]))
        server.limit_files_to(resource.RLIM_INFINITY)
        assert_recovers(visitor, records)


def test_a_commit_that_postgres_has_no_room_for_is_not_acknowledged(postgres, make_study):
    visitor, records = part_way(make_study())
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(FULL_AT_COMMIT)
        assert_retryable(visitor.post("records", records[3:]))
        admin.execute("DROP TRIGGER no_room ON records")
    assert_recovers(visitor, records)


def test_an_unreachable_database_is_waited_for(postgres, make_study):
    visitor, records = part_way(app := make_study())
    server, _, name = postgres.rpartition("/")
    with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name]
        )
        for _ in range(2):  # on a connection that has died, then on none
            assert_retryable(visitor.post("records", records[3:]))
        assert_retryable(visitor.client.get("health"))
        page = visitor.client.get(f"run/{visitor.pseudonym}")
        assert page.status_code == 503 and page.headers["Refresh"] and "Nothing is lost" in page.text
        with pytest.raises(WaryError, match="Can't use the database"):
            create_app(app.config["STUDY_FOLDER"])
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert visitor.client.get("health").json() == {"status": "ok"}
    assert_recovers(visitor, records)


def test_health_fails_before_the_disk_is_full(make_study, monkeypatch):
    client = make_study().test_client()
    assert client.get("/health").json == {"status": "ok"}
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10**6))
    response = client.get("/health")
    assert (response.status_code, response.json["error"]["code"]) == (503, "disk_full")


def test_a_command_without_the_database_url_does_not_open_an_empty_study(postgres, make_study, monkeypatch):
    folder = make_study().config["STUDY_FOLDER"]
    monkeypatch.delenv("DATABASE_URL")
    with pytest.raises(WaryError, match="DATABASE_URL is not set"):
        create_app(folder)
    assert not (folder / "wary.sqlite").exists()
