"""Drive a choice task without a server."""

import json


def build(task, seed=1, **settings):
    return task(task.Settings(**settings), {}, seed)


def send(step, state, **record):
    """Apply one record. The state and the entry go through JSON, as they do in the database."""
    return json.loads(json.dumps(step.apply(state, step.Record(**record))))


def play(step, player):
    """The final state, and the entries."""
    state, entries = step.start(), []
    while step.progress(state) < 1:
        state, entry = send(step, state, **player(step.view(state)))
        entries.append(entry)
    return state, entries


def tables(step, entries):
    """{table: rows as dicts}"""
    found = {table: [] for table in step.tables()}
    for table, values in step.rows(entries):
        found[table].append(dict(zip((column.name for column in step.tables()[table]), values, strict=True)))
    return found
