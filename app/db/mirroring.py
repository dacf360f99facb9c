"""Make one database's rows equal to another's, by copying only the runs that differ."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from sqlalchemy import BindParameter, Column, Connection, Table, bindparam, delete, func, select, true

from app.db.backups import copy_rows
from app.db.tables import Identity, ProtocolRow, Run, db

RUN_KEYS: dict[Table, Column[int]] = {
    table: table.c.id if table is Run.__table__ else table.c.run_id
    for table in db.metadata.sorted_tables
    if table is Run.__table__ or "run_id" in table.c
}


def runs_that_differ(one: Path, other: Path) -> set[int]:
    """Compares every value in two SQLite files."""
    found: set[int] = set()
    with closing(sqlite3.connect(one)) as files:
        files.execute("ATTACH ? AS other", [str(other)])
        for table, key in RUN_KEYS.items():
            same = " AND ".join(f'a."{column.name}" IS b."{column.name}"' for column in table.c)
            unmatched = (
                f"SELECT DISTINCT {key.name} FROM main.{table} AS a "
                f"WHERE NOT EXISTS (SELECT 1 FROM other.{table} AS b WHERE {same})"
            )
            ours, theirs = (
                set(files.execute(f"SELECT {key.name}, count(*) FROM {file}.{table} GROUP BY 1"))
                for file in ("main", "other")
            )
            found.update(row[0] for row in (*files.execute(unmatched), *(ours ^ theirs)))
    return found


def runs_that_moved(earlier: Connection, now: Connection) -> set[int]:
    """A quick comparison with a recent copy: whatever adds to a run's records also changes its row."""
    found: set[int] = set()
    for table in (Run.__table__, Identity.__table__):
        rows = set(earlier.execute(select(table))) ^ set(now.execute(select(table)))
        found.update(row._mapping[RUN_KEYS[table]] for row in rows)  # type: ignore[index]
    return found


def mirror(
    source: Connection, target: Connection, runs: Collection[int], kept: Collection[object] = ()
) -> None:
    """Replace these runs, and all that belongs to no run, except for the `kept` tables."""
    # Written into the SQL, since a statement can have only so many parameters.
    ids: BindParameter[list[int]] = bindparam("ids", list(runs), expanding=True, literal_execute=True)
    chosen = {
        table: RUN_KEYS[table].in_(ids) if table in RUN_KEYS else true()
        for table in db.metadata.sorted_tables
        if table not in kept
    }
    # The other runs stay, and so must their protocols.
    staying = target.scalars(select(Run.protocol_id).where(Run.id.not_in(ids)).distinct()).all()
    chosen[db.metadata.tables[ProtocolRow.__tablename__]] = ProtocolRow.id.not_in(staying)
    for table, rows in reversed(chosen.items()):
        target.execute(delete(table).where(rows))
    for table, rows in chosen.items():
        copy_rows(table, source, target, rows)
        if target.engine.name == "postgresql" and (key := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, key.name)
            target.execute(select(func.setval(sequence, func.max(key))))
