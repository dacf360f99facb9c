"""Alembic's entry point, run inside the application by Flask-Migrate."""

from alembic import context

from app.tables import db

with db.engine.connect() as connection:
    context.configure(connection=connection, target_metadata=db.metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()
