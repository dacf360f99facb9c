"""A place within a step, and how numbered records move it on. No storage here, so previews use it too."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field, ValidationError
from pydantic_core import to_json

from app.steps import Facts, Json, Rejected, Schema
from app.study.protocol import AnyStep
from app.web.logs import OWN_LOGGER
from app.web.responses import Refusal

BRIEFING_SEQ = 0
MANY_ATTEMPTS = 3


class BriefingRecord(Schema):
    attempts: int = Field(ge=1, le=10_000)


class Numbered(Schema):
    """A record, or else the text of one that was rejected, so that those behind it can go on."""

    seq: int = Field(ge=0, le=1_000_000)
    data: Any = None
    unreadable: str | None = Field(None, max_length=8192)
    author: str = Field("", pattern=r"^[A-Za-z0-9-]{0,64}$")  # the page that made it


@dataclass
class Place:
    step: AnyStep
    next_seq: int
    state: Json
    author: str = ""  # of the last record taken
    flags: set[str] = field(default_factory=set)
    accepted: list[Json] = field(default_factory=list)  # rows for the records table

    @classmethod
    def at_start(cls, step: AnyStep, facts: Facts | None = None) -> "Place":
        return cls(
            step, BRIEFING_SEQ if step.briefing() else BRIEFING_SEQ + 1, step.start_knowing(facts or {})
        )

    @property
    def done(self) -> bool:
        return self.step.progress(self.state) >= 1

    def columns(self) -> Json:
        return {"next_seq": self.next_seq, "state": to_json(self.state).decode(), "author": self.author}

    def advance(self, records: Sequence[Numbered]) -> Refusal | None:
        """Take records up to the first bad one, whose refusal is returned. Repeats change nothing."""
        for record in records:
            if record.seq < self.next_seq:
                continue
            if record.seq > self.next_seq or self.done:
                message = f"Record {record.seq} came out of turn."
                return Refusal(409, "out_of_order", "Out of order", message, expected=self.next_seq)
            try:
                self.take(record.data, record.unreadable)
            except (Rejected, ValidationError) as error:
                return Refusal(422, "rejected", "Rejected", explain(error), seq=record.seq)
            except Exception:
                # A fault of ours. A 500 would have the page send this record for ever.
                logging.getLogger(OWN_LOGGER).exception("A %s step failed on a record", self.step.kind)
                return Refusal(422, "rejected", "Rejected", "This record could not be read.", seq=record.seq)
            self.author = record.author
        return None

    def take(self, data: Any, unreadable: str | None = None) -> None:
        """Take the record that is due, or raise and change nothing."""
        state, entry, flags = self._outcome(data, unreadable)
        row = {"seq": self.next_seq, "entry": to_json(entry).decode(), "skipped": unreadable is not None}
        self.accepted.append(row)
        self.state, self.next_seq = state, self.next_seq + 1
        self.flags |= flags

    def _outcome(self, data: Any, unreadable: str | None) -> tuple[Json, Any, set[str]]:
        if self.next_seq == BRIEFING_SEQ:
            if unreadable is not None:
                raise Rejected("The comprehension check can't be skipped.")
            briefing = BriefingRecord.model_validate(data)
            return self.state, briefing, {"comprehension"} if briefing.attempts >= MANY_ATTEMPTS else set()
        if unreadable is not None:
            return self.step.skip(self.state), unreadable, {"skipped_record"}
        state, entry = self.step.apply(self.state, self.step.Record.model_validate(data))
        return state, entry, self.step.settled_flags(state)


def explain(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors(include_input=False, include_url=False)[0]
    return f"{'.'.join(map(str, first['loc'])) or 'body':.100}: {first['msg']}"
