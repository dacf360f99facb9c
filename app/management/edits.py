"""Edits to the study folder, and the protocol that new arrivals get.

A page shows an edit at once, from memory. The next consent, command or round of upkeep stores it.
"""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app
from sqlalchemy import select

from app.db.connections import lock_study, study_folder, the_study
from app.db.ledger import Claim
from app.db.protocols import is_stored, store, stored_protocol
from app.db.tables import Run, Study, db
from app.errors import WaryError, advice
from app.management import publications
from app.management.readiness import problems
from app.settings import editing
from app.study.loading import load_protocol
from app.study.protocol import Protocol
from app.study.schema import ONLY_VISIT
from app.study.task_files import files_under
from app.tasks.own.manifest import TASKS_FOLDER

NOT_MATERIALS = (".sqlite", "-wal", "-shm", ".log", ".lock", ".draft")
FEW_FILES = 200  # the tasks' files are checked at every look if there are no more, and else once a second


def broken_promises(protocol: Protocol, study: Study) -> list[str]:
    return _changed_currency(protocol, study) + _lost_visits(protocol)


def _lost_visits(protocol: Protocol) -> list[str]:
    """Under a new name, a visit could be made and paid for again."""
    names = [visit.visit.name for visit in protocol.visits]
    lost = db.session.scalars(
        select(Run.visit).filter_by(kind="live").where(Run.visit.not_in(names)).distinct()
    )
    return [
        f'study.toml: live participants have made the visit "{name}", so it must stay, under that name.'
        + advice(" That is the name of the steps that are not under [[visits]].", "") * (name == ONLY_VISIT)
        for name in lost
    ]


def _changed_currency(protocol: Protocol, study: Study) -> list[str]:
    """Payment lists hold bare amounts, so everyone on them must have been promised the same currency."""
    promised = study.protocol_id and stored_protocol(study.protocol_id).details.pay.currency
    if promised in (None, protocol.details.pay.currency) or not any(
        db.session.scalar(select(table.kind).filter_by(kind="live").limit(1)) for table in (Run, Claim)
    ):
        return []
    return [
        f"study.toml: live participants have been promised {promised}, so pay.currency can't change. "
        f'Put back currency = "{promised}", or start a new study for the other currency.'
    ]


def is_home() -> bool:
    return db.engine.name == "sqlite" or the_study().home in (None, str(study_folder()))


def require_home() -> None:
    """Servers may share a PostgreSQL database, but a copy of the folder must not change their study."""
    if not is_home():
        raise WaryError(
            f"DATABASE_URL holds the study that is run from {the_study().home}, and only that folder may "
            "change it. If this copy is a new study, give it a database of its own, and a new id in "
            f"study.toml. If the folder has moved, run `wary rehome {study_folder()}`."
        )


def require_fit(protocol: Protocol, study: Study) -> None:
    if study.protocol_id not in (None, protocol.id):
        require_home()
        publications.require_current()
    if broken := broken_promises(protocol, study):
        raise WaryError("\n".join(broken))
    if study.status == "live" and (found := problems(protocol)):
        raise WaryError("The study is not ready to be live:\n" + "\n".join(f"- {line}" for line in found))


def adopt(protocol: Protocol, study: Study) -> None:
    """Give new arrivals this protocol. The caller holds the study's lock, and commits."""
    require_fit(protocol, study)
    for visit in protocol.visits:
        store(visit, visit.id)
    study.protocol_id = protocol.id


def _load_whole() -> Protocol:
    """Never some of the files from before a publication and some from after it."""
    while True:
        begun = editing.finish(study_folder())
        protocol = load_protocol(study_folder())
        if editing.finish(study_folder()) == begun:
            return protocol


def adopt_folder() -> None:
    protocol = _load_whole()
    if protocol.id != the_study().protocol_id:
        try:
            adopt(protocol, lock_study())
            db.session.commit()
        finally:
            db.session.rollback()


@dataclass
class _Seen:
    """What this process has read in the folder."""

    files: object = None
    edit: Protocol | None = None  # fit for use, but not yet adopted
    offered: dict[str, Protocol] = field(default_factory=dict)
    media: set[str] = field(default_factory=set)  # these files may lie deeper than the others
    task_files: tuple[int, int] = (0, 0)  # how many, and a hash of their versions
    walked_at: float = 0


def _look_for_edit() -> _Seen:
    seen: _Seen = current_app.extensions.setdefault("edits", _Seen())
    study = the_study()
    # An edit that a live study refused may do for a pilot, so the status counts as a change too.
    if seen.task_files[0] <= FEW_FILES or time.monotonic() > seen.walked_at + 1:
        seen.walked_at = time.monotonic()
        seen.task_files = _task_versions(study_folder() / TASKS_FOLDER)
    if (files := (study.status, _file_versions(study_folder(), seen.media), seen.task_files)) != seen.files:
        try:
            if (protocol := _load_whole()).id != study.protocol_id:
                require_fit(protocol, study)
            seen.edit = protocol
            seen.offered |= {visit.id: visit for visit in protocol.visits}
            seen.media = {name for visit in protocol.visits for name in visit.media.keys}
        except WaryError as error:
            seen.edit = None
            if not study.protocol_id:
                raise
            current_app.logger.error("The edited study is not in use. %s", error)
        seen.files = files
    if (edit := seen.edit) and edit.id == study.protocol_id:
        seen.edit = None
    keep_for_refusals(seen.edit or stored_protocol(str(study.protocol_id)))
    return seen


def keep_for_refusals(protocol: Protocol) -> None:
    """They give its contact and support in its language, even without a database."""
    current_app.config.update(LANGUAGE=protocol.language, PROTOCOL=protocol)


def current_protocol() -> tuple[str, Protocol]:
    """The protocol for new arrivals and its id. A mistaken edit leaves the last good one in force."""
    edit = _look_for_edit().edit
    protocol_id = edit.id if edit else str(the_study().protocol_id)
    return protocol_id, edit or stored_protocol(protocol_id)


def offered_protocol(protocol_id: str) -> Protocol | None:
    """The one that a page showed, unless it was edited again before it could be stored."""
    offered = _look_for_edit().offered
    return stored_protocol(protocol_id) if is_stored(protocol_id) else offered.get(protocol_id)


def store_edit() -> None:
    with suppress(WaryError):
        if (seen := _look_for_edit()).edit:
            seen.files = None  # so that it is judged afresh if this fails
            adopt_folder()


def _task_versions(folder: Path) -> tuple[int, int]:
    """With ctime, since unpacking an archive may put back a file's old mtime."""
    versions = []
    with suppress(OSError):
        for entry in files_under(folder):
            versions.append((entry.path, entry.stat().st_mtime_ns, entry.stat().st_ctime_ns))
    return len(versions), hash(frozenset(versions))


def _file_versions(folder: Path, media: set[str]) -> set[tuple[Path, int]]:
    versions = set()
    for path in (*folder.glob("*.*"), *folder.glob("*/*.*"), *(folder / name for name in media)):
        if not path.name.endswith(NOT_MATERIALS):
            with suppress(OSError):  # an editor's or a backup's temporary file
                versions.add((path, path.stat().st_mtime_ns))
    return versions
