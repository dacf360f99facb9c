"""What follows from an upload: the rules that it sets off, and the step that comes next."""

from collections.abc import Callable, Iterable

from pydantic_core import from_json
from sqlalchemy import Executable, bindparam, update
from werkzeug.utils import cached_property

from app.db.alerts import alert_insert
from app.db.history import History
from app.db.protocols import stored_protocol
from app.db.runs import RunRow, plans_of, step_of
from app.db.tables import Participant, Run, db
from app.participant.allocation import allocate_under_way, stratum_of
from app.participant.place import BRIEFING_SEQ, Place
from app.steps import Facts, Json
from app.study.schema import Rule

_PARTICIPANTS = db.metadata.tables[Participant.__tablename__]
_SET_GROUP = update(_PARTICIPANTS).where(_PARTICIPANTS.c.pseudonym == bindparam("whose"))


def try_next_step(run: Run | RunRow, facts: Callable[[Iterable[str]], Facts], now: float) -> bool:
    """Open the step at `step_index`, or complete the run. False if that step was skipped instead."""
    if run.step_index == len(plans := plans_of(run)):
        run.status, run.finished_at = "complete", now
        return True
    plan = plans[run.step_index]
    if plan.when and not plan.when.holds(facts(plan.when.names)):
        run.skipped = f"{run.skipped} {plan.name}".strip()
        return False
    step = step_of(run, run.step_index)
    for column, value in Place.at_start(step, facts(step.needs())).columns().items():
        setattr(run, column, value)
    return True


class Course:
    """Changes its own copy of the run. It reads the database only if a condition asks about an answer."""

    def __init__(self, run: RunRow) -> None:
        self.run = run
        self.statements: list[tuple[Executable, Json]] = []  # for the upload's transaction
        self.shows_support = False
        self.group = ""  # that a rule has put them in
        self._unread: dict[int, Place] = {}  # by step, until the history is asked for

    def follow(self, place: Place, now: float) -> None:
        run, protocol = self.run, stored_protocol(self.run.protocol_id)
        self._unread[run.step_index] = place
        if not place.done:
            if protocol.urgent_rules:
                self._apply(protocol.urgent_rules.get(plans_of(run)[run.step_index].name, ()), now)
            return
        step, state = place.step, place.state
        run.step_index += 1
        run.bonus += step.bonus(state)
        while True:  # a skipped step's answers are blank, which may settle a rule or the stratum
            self._apply(protocol.rules, now)
            if step.screens_out(state) or self._is_ruled_out():
                run.status, run.finished_at = "screened_out", now
                return
            if run.stratum is None and (stratum := stratum_of(run, self._history)) is not None:
                allocate_under_way(run, stratum, self._history)
            if try_next_step(run, self._facts, now):
                return

    def _is_ruled_out(self) -> bool:
        """Also by a rule that fired in mid-step."""
        rules, fired = stored_protocol(self.run.protocol_id).rules, self.run.rules.split()
        return any("screen_out" in rule.then and rule.name in fired for rule in rules)

    @cached_property
    def _stored_history(self) -> History:
        return History.around(self.run)

    @property
    def _history(self) -> History:
        while self._unread:
            index, place = self._unread.popitem()
            readable = (row for row in place.accepted if row["seq"] != BRIEFING_SEQ and not row["skipped"])
            self._stored_history.add_unsaved(index, [from_json(row["entry"]) for row in readable])
        return self._stored_history

    def _facts(self, names: Iterable[str]) -> Facts:
        return self._history.facts(names) if names else {}

    def _apply(self, rules: Iterable[Rule], now: float) -> None:
        for rule in rules:
            if rule.name not in self.run.rules.split() and rule.when.holds(self._facts(rule.when.names)):
                self._fire(rule, now)

    def _fire(self, rule: Rule, now: float) -> None:
        run = self.run
        if rule.group and not self._history.group:
            self.group = self._history.group = rule.group
            self.statements.append((_SET_GROUP, {"whose": run.pseudonym, "group": rule.group}))
        run.rules = f"{run.rules} {rule.name}".strip()
        if "flag" in rule.then:
            run.flags = " ".join(sorted({*run.flags.split(), rule.name}))
        if rule.is_urgent:
            support, alert = "support" in rule.then, "alert" in rule.then
            self.statements.append(alert_insert(run.id, rule.name, support, alert, now))
            self.shows_support |= support
