"""Alembic's entry point, for Wary's own upgrades and for `flask db migrate`."""

from contextlib import nullcontext

from alembic import context

from app.db.tables import db

given = context.config.attributes.get("connection")
with nullcontext(given) if given else db.engine.connect() as connection:
    context.configure(connection=connection, target_metadata=db.metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()
