"""Put the draft in the study's folder and in force: all of it or none."""

from contextlib import closing

from app.db import log
from app.db.connections import lock_study, study_folder, the_study
from app.db.tables import db
from app.errors import WaryError
from app.management import edits, publications
from app.management.building import draft
from app.management.building.view import draft_folder
from app.settings.editing import ChangedMeanwhile, content_of, digest, replace_files
from app.study.loading import load_protocol

MOST_LOGGED = 10


def publish(version: str) -> bool:
    """`version` is the draft that the researcher read through. False if there was nothing left to publish."""
    folder = study_folder()
    with draft.locked():
        if not (changes := draft.changes()):
            return False
        if version != draft.version() or any(change.clashes for change in changes.values()):
            raise WaryError(
                "The draft or the study's folder has changed since you opened this page, so nothing was "
                "published. Read the changes again."
            )
        _require_current_copy()
        with draft_folder() as drafted:
            edits.require_fit(load_protocol(drafted), the_study())
        before = {name: content_of(folder / name) for name in changes}
        if moved := [name for name, change in changes.items() if digest(before[name]) != change.before]:
            raise ChangedMeanwhile(moved)
        after = {
            name: content_of(draft.stored(one.after)) if one.after else None for name, one in changes.items()
        }
        replace_files(folder, before, after)
        try:
            _put_in_force(list(changes))
        except BaseException:
            replace_files(folder, after, before)
            raise
        draft.clear()
    return True


def _require_current_copy() -> None:
    """Another server's console may take over, if its copy of the folder is up to date."""
    edits.require_home()
    if publications.is_behind() and load_protocol(study_folder()).id == the_study().protocol_id:
        publications.mark_current()
    publications.require_current()


def _put_in_force(names: list[str]) -> None:
    with closing(db.session):
        protocol = load_protocol(study_folder())
        edits.adopt(protocol, lock_study())
        more = f" and {len(names) - MOST_LOGGED} more" * (len(names) > MOST_LOGGED)
        log.record(publications.ACTION, f"Published changes to {', '.join(names[:MOST_LOGGED])}{more}")
        publications.mark_current()
        db.session.commit()
