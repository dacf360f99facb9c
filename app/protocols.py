"""Stored protocols, and which of them new arrivals get."""

import time
from functools import lru_cache
from pathlib import Path

from flask import current_app

from app.database import lock_study, study_folder, the_study
from app.errors import WaryError
from app.study.loading import load_protocol
from app.study.protocol import Protocol
from app.study.readiness import problems
from app.tables import ProtocolRow, Study, db

NOT_MATERIALS = (".sqlite", "-wal", "-shm", ".log", ".lock")


@lru_cache(maxsize=64)
def stored_protocol(protocol_id: str) -> Protocol:
    """An id is the hash of its content, so one cache serves every study."""
    return Protocol.model_validate_json(db.session.get_one(ProtocolRow, protocol_id).content)


def adopt(protocol: Protocol, study: Study) -> None:
    """Give new arrivals this protocol. The caller holds the study's lock, and commits."""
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
    files = _file_versions(study_folder())
    if files != current_app.config.get("STUDY_FILES"):
        try:
            adopt_folder()
        except WaryError as error:
            if not the_study().protocol_id:
                raise
            current_app.logger.error("The edited study is not in use. %s", error)
        current_app.config["STUDY_FILES"] = files
    protocol_id = str(the_study().protocol_id)
    return protocol_id, stored_protocol(protocol_id)


def _file_versions(folder: Path) -> set[tuple[Path, int]]:
    paths = [*folder.glob("*.*"), *folder.glob("*/*.*")]
    return {
        (path, path.stat().st_mtime_ns)
        for path in paths
        if not path.name.endswith(NOT_MATERIALS) and path.is_file()
    }
