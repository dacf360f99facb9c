"""Ways to look into a study's database."""

from sqlalchemy import select

from app.db.tables import Run, db


def folder_of(app):
    return app.config["STUDY_FOLDER"]


def pseudonyms(app):
    with app.app_context():
        return db.session.scalars(select(Run.pseudonym).order_by(Run.id)).all()


def close(app):
    with app.app_context():
        db.engine.dispose()


def all_rows(app):
    with app.app_context():
        tables = (table for table in db.metadata.sorted_tables if table.name != "log")
        return {table.name: set(db.session.execute(select(table))) for table in tables}
