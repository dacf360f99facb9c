"""What is known of one person, for conditions. It is worked out from their entries when asked for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import select

from app.db.protocols import stored_protocol
from app.db.runs import BRIEF_COLUMNS, AnyRun, entries_of, plans_of, step_of
from app.db.tables import Participant, Run, db
from app.steps import Facts, FactValue, Json
from app.study.facts import CONDITION, GROUP, Reference, visit_prefix


@dataclass
class History:
    group: str
    runs: Sequence[AnyRun]  # the oldest first
    current: AnyRun | None = None  # the one of them whose answers may be yet to come
    _unsaved: dict[int, list[Json]] = field(default_factory=dict)  # its latest entries, by step
    _steps: dict[tuple[int, int], Facts] = field(default_factory=dict)

    @classmethod
    def around(cls, current: AnyRun) -> "History":
        """It sees later changes to `current`."""
        theirs = select(*BRIEF_COLUMNS, Participant.group).join(Participant).order_by(Run.id)
        rows = db.session.execute(theirs.where(Run.pseudonym == current.pseudonym)).all()
        earlier = [row for row in rows if row.id != current.id]
        return cls(rows[0].group if rows else "", [*earlier, current], current)

    def add_unsaved(self, index: int, entries: list[Json]) -> None:
        """Those of a step of `current` that the database doesn't hold yet."""
        self._unsaved[index] = entries
        self._steps = {key: facts for key, facts in self._steps.items() if key[1] != index}

    def facts(self, names: Iterable[str]) -> dict[str, FactValue]:
        """What was left blank or never asked is None, and what is yet to come is absent."""
        found: dict[str, FactValue] = {}
        for name in names:
            value, settled = self._look_up(name)
            if settled:
                found[name] = value
        return found

    def _look_up(self, name: str) -> tuple[FactValue, bool]:
        if name == GROUP:
            return self.group or None, bool(self.group) or not self._awaits_group()
        if name == CONDITION:
            return self.condition or None, bool(self.condition) or not self._awaits_cell()
        visit, step, fact = Reference.of(name)
        for run in reversed(self.runs):
            if visit in ("", visit_prefix(run.visit)) and step in stored_protocol(run.protocol_id).step_names:
                return self._answer(run, step, fact)
        return None, True

    @property
    def condition(self) -> str:
        return next(
            (run.condition for run in self.runs[::-1] if run.condition and run.stratum is not None), ""
        )

    def _awaits_cell(self) -> bool:
        return self.current is not None and self.current.stratum is None

    def _awaits_group(self) -> bool:
        rules = stored_protocol(self.current.protocol_id).rules if self.current else []
        names = {name for rule in rules if rule.group for name in rule.when.names} - {GROUP}
        return len(self.facts(names)) < len(names)

    def _answer(self, run: AnyRun, step: str, fact: str) -> tuple[FactValue, bool]:
        names, is_current = [plan.name for plan in plans_of(run)], run is self.current
        if step not in names:
            return None, not (is_current and self._awaits_cell() and step not in run.skipped.split())
        if (index := names.index(step)) > run.step_index:
            return None, not is_current
        if (run.id, index) not in self._steps:
            entries = entries_of(db.session.connection(), run, index).get(index, [])
            entries += self._unsaved.get(index, []) if is_current else []
            self._steps[run.id, index] = step_of(run, index).facts(entries) if entries else {}
        known = self._steps[run.id, index]
        return known.get(fact), fact in known or index < run.step_index or not is_current
