"""Stored protocols."""

from functools import lru_cache

from app.db.tables import ProtocolRow, db
from app.study.protocol import Protocol


@lru_cache(maxsize=64)
def stored_protocol(protocol_id: str) -> Protocol:
    """An id is the hash of its content, so one cache serves every study."""
    return Protocol.model_validate_json(db.session.get_one(ProtocolRow, protocol_id).content)
