"""Edits to the study folder, and the protocol that new arrivals get."""

import time
from contextlib import suppress
from pathlib import Path

from flask import current_app
from sqlalchemy import select

from app.db.connections import lock_study, study_folder, the_study
from app.db.protocols import stored_protocol
from app.db.tables import Claim, ProtocolRow, Run, Study, db
from app.errors import WaryError
from app.management.readiness import problems
from app.study.loading import load_protocol
from app.study.protocol import Protocol

NOT_MATERIALS = (".sqlite", "-wal", "-shm", ".log", ".lock")


def broken_promises(protocol: Protocol, study: Study) -> list[str]:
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


def adopt(protocol: Protocol, study: Study) -> None:
    """Give new arrivals this protocol. The caller holds the study's lock, and commits."""
    if broken := broken_promises(protocol, study):
        raise WaryError("\n".join(broken))
    if study.status == "live" and (found := problems(protocol)):
        raise WaryError("The study is not ready to be live:\n" + "\n".join(f"- {line}" for line in found))
    if not db.session.get(ProtocolRow, protocol.id):
        db.session.add(
            ProtocolRow(id=protocol.id, content=protocol.model_dump_json(), created_at=time.time())
        )
        db.session.flush()
    study.protocol_id = protocol.id


def adopt_folder() -> None:
    protocol = load_protocol(study_folder())
    if protocol.id != the_study().protocol_id:
        try:
            adopt(protocol, lock_study())
            db.session.commit()
        finally:
            db.session.rollback()


def current_protocol() -> tuple[str, Protocol]:
    """The protocol for new arrivals and its stored id. A mistaken edit leaves the last good one in force."""
    # An edit that a live study refused may do for a pilot, so the status counts as a change too.
    files = the_study().status, _file_versions(study_folder())
    if files != current_app.config.get("STUDY_FILES"):
        try:
            adopt_folder()
        except WaryError as error:
            if not the_study().protocol_id:
                raise
            current_app.logger.error("The edited study is not in use. %s", error)
        current_app.config["STUDY_FILES"] = files
    protocol_id = str(the_study().protocol_id)
    protocol = stored_protocol(protocol_id)
    current_app.config["CONTACT"] = protocol.details.contact  # for error pages, which may have no database
    return protocol_id, protocol


def _file_versions(folder: Path) -> set[tuple[Path, int]]:
    versions = set()
    for path in (*folder.glob("*.*"), *folder.glob("*/*.*")):
        if not path.name.endswith(NOT_MATERIALS):
            with suppress(FileNotFoundError):  # an editor's or a backup's temporary file
                versions.add((path, path.stat().st_mtime_ns))
    return versions
