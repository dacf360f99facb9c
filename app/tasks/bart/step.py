"""The BART as a step of a study."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal

from pydantic import Field

from app.languages import _
from app.steps import Briefing, Column, Json, Rejected
from app.tasks.bart import instructions
from app.tasks.bart.columns import BALLOONS, DECISIONS, TABLES
from app.tasks.bart.designs import DESIGNS, SHORT_FORMS, Balloon, Design
from app.tasks.choices.draws import remembered
from app.tasks.choices.forms import DesignSettings
from app.tasks.choices.ladder import Ladder, LadderStep
from app.tasks.choices.points import BRIEFING_MINUTES, Response, in_column_order


class BartSettings(DesignSettings):
    design: Literal["paper", "probe", "classic", "short"] = "paper"
    """paper: two colours, two sizes. probe: risks and payoffs shown. short: the most telling probes.
    classic: bursts anywhere up to 128."""

    balloons: int | None = Field(None, ge=1, le=1000)
    """Leave out for the design's own number: paper 60, probe 108, short 48, classic 30."""


class Press(Response):
    action: Literal["pump", "bank"]
    ahead: bool = False


class BartRecord(Press):
    """A press and, where the design looks ahead, those that queued behind it in the browser."""

    later: tuple[Press, ...] = ()


class Bart(LadderStep[BartSettings, BartRecord]):
    """People pump balloons for points, and bank them before they burst."""

    kind = "bart"
    label = "Balloon task (BART)"
    Settings = BartSettings
    Record = BartRecord
    script = "bart/task.js"

    @cached_property
    def design(self) -> Design:
        return self.settings.among(DESIGNS, SHORT_FORMS)

    @property
    def rules(self) -> str:
        """The design whose instructions and practice apply."""
        return "probe" if self.design.shows_stakes else self.settings.design

    @cached_property
    def trial_count(self) -> int:
        return self.settings.balloons or self.design.balloons

    def title(self) -> str:
        return _("Balloons")

    def minutes(self) -> float:
        return BRIEFING_MINUTES + self.trial_count * self.design.seconds_a_balloon / 60

    def briefing(self) -> Briefing:
        return instructions.briefing(self.rules, self.trial_count, self.bonus_terms())

    def setup(self) -> Json:
        return {
            "design": self.rules,
            "trials": self.trial_count,
            "lookahead": self.design.lookahead,
        }

    @remembered
    def balloon(self, trial: int) -> Balloon:
        return self.design.balloon(self.seed, trial)

    def ladder(self, trial: int) -> Ladder:
        return self.balloon(trial).ladder

    @remembered
    def scene(self, trial: int) -> Json:
        balloon = self.balloon(trial)
        ladder = balloon.ladder
        scene = {"colour": balloon.colour, "start_pot": ladder.pots[0], "max_pumps": ladder.top}
        if self.design.shows_stakes:
            scene["stakes"] = [
                {"gain": ladder.gain(rung), "risk": risk} for rung, risk in enumerate(ladder.risks)
            ]
        return scene

    def apply(self, state: Json, record: BartRecord) -> tuple[Json, Json]:
        if len(record.later) > self.design.lookahead:
            raise Rejected("Too many presses in one record.")
        trial = state["trial"]
        balloon = self.balloon(trial)
        decisions = []
        for press in (record, *record.later):
            state, decision = self.decide(state, press.action == "pump", press)
            decisions.append(
                decision | next_stakes(balloon.ladder, decision["rung"]) | {"ahead": int(press.ahead)}
            )
            if state["last"]:
                break  # presses queued behind a burst were meant for this balloon, not the next
        entry: Json = {"colour": balloon.colour, **balloon.condition, "decisions": decisions}
        if state["last"]:
            entry["ending"] = {"max_pumps": balloon.ladder.top, "burst_point": self.failing_step(trial)}
        return state, entry

    def final_total(self, entry: Json) -> int | None:
        return super().final_total(entry["decisions"][-1])

    def tables(self) -> dict[str, Sequence[Column]]:
        return dict(TABLES)

    def rows(self, entries: Sequence[Json]) -> Iterator[tuple[str, Sequence[Any]]]:
        hidden = 0
        for entry in entries:
            for decision in entry["decisions"]:
                row = entry | decision
                row.update(
                    design=self.settings.design, pumps_before=row["rung"], pump=row["go"], burst=row["failed"]
                )
                hidden |= row["hidden"]
                yield DECISIONS, in_column_order(TABLES[DECISIONS], row)
            if "ending" in entry:
                row.update(entry["ending"], pumps=row["rung"] + row["go"], hidden=hidden)
                hidden = 0
                yield BALLOONS, in_column_order(TABLES[BALLOONS], row)


def next_stakes(ladder: Ladder, rung: int) -> Json:
    if rung + 1 == ladder.top:
        return {}
    return {"next_gain": ladder.gain(rung + 1), "next_risk": ladder.risks[rung + 1]}
