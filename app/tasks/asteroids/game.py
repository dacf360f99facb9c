"""The asteroid game: where the player waits for a belt shows where they expect safety."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from math import sqrt
from pathlib import Path
from statistics import fmean, median
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from app.errors import WaryError
from app.languages import _
from app.steps import Briefing, Column, Fact, FactValue, Json, Rejected, Schema
from app.tasks.asteroids import briefings, flight, rules
from app.tasks.asteroids.schedule import (
    MAX_TRIALS,
    PUBLISHED_TRIALS,
    Schedule,
    generate_schedule,
    read_schedule,
)
from app.tasks.asteroids.short import FORMS, SHORT_TRIALS, short_schedule

TRIAL_TABLE = "task-asteroids"
TRACE_TABLE = "task-asteroids_description-trace"
TRIALS_TO_JUDGE_MOVEMENT = 15
RATING_SECONDS = 4

TRIAL_COLUMNS = (
    flight.TRIAL,
    Column(
        "position",
        "The ship's mean position over the second before the belt was visible; empty if seen_before",
        coding="0 bottom to 1 top",
    ),
    Column("top_safe", "The belt had a hole at the top", coding="0/1"),
    Column("bottom_safe", "The belt had a hole at the bottom", coding="0/1"),
    Column("top_hole", "The first of the top hole's four slots, counted from 0 at the top", coding="0–3"),
    Column("bottom_hole", "The last of the bottom hole's four slots", coding="18–22"),
    *flight.FLIGHT_COLUMNS,
    Column(
        "side_rating",
        "Which side was thought more likely to have a hole, if the short design asked before this belt",
        coding="3 the top, by far; 0 no difference; -3 the bottom, by far",
    ),
    Column("side_rating_ms", "The time taken over that rating, pauses aside", units="ms"),
)
PERSON_COLUMNS = (
    Column("ships_lost", "Ships lost in the asteroid game"),
    Column("best_score", "The highest score in the asteroid game", units="points"),
    Column("hit_rate", "The share of belts in which the ship was hit", coding="0 to 1"),
    Column("position_sd", "The standard deviation of position over the asteroid game's trials"),
    Column("game_frame_rate", "The median frame rate in the asteroid game", units="Hz"),
    Column(
        "game_focus_losses",
        "Times the asteroid game was paused because the tab was hidden or lost focus, or Help was opened",
    ),
)


class GameSettings(Schema):
    design: Literal["published", "short"] = "published"
    """The published game, or Wary's short one, which adds belts with no hole and a few ratings."""
    form: int | None = Field(default=None, ge=1, le=FORMS, title="Form of the short design")
    """One of four matched sets of belts, so that each visit can have its own. Left out: 1."""
    trials: int | None = Field(default=None, ge=1, le=MAX_TRIALS, title="Belts")
    """Analysed belts, of 4 seconds each. Left out: 269 as published, 180 if short, or the whole file."""
    schedule: str | None = Field(
        default=None, title="Schedule file", json_schema_extra={"suggestions": "schedules"}
    )
    """A JSON file in the study folder, in the published layout. Left out: drawn by the published rule."""
    schedule_seed: int = Field(default=0, ge=0, title="Number of the drawn schedule")
    """Picks the drawn schedule, which is the same for every participant."""
    max_bonus: float = Field(default=0.0, ge=0, le=100, title="Largest bonus")
    """The bonus for never losing a ship. Others earn a share of it, in proportion to their best score."""

    @model_validator(mode="after")
    def _suits_the_design(self) -> Self:
        if self.design == "published":
            if self.form not in (None, 1):
                raise ValueError("`form` is only for the short design. To vary this one, set `schedule_seed`")
        elif self.schedule is not None or self.schedule_seed:
            raise ValueError(
                "the short design has its own belts. Set `form`, not `schedule` or `schedule_seed`"
            )
        elif (self.trials or 0) > SHORT_TRIALS:
            raise ValueError(f"the short design has {SHORT_TRIALS} trials. Lower `trials` or leave it out")
        return self


class FlownBelt(flight.FlownTrial):
    rating: int | None = Field(default=None, ge=-rules.MAX_RATING, le=rules.MAX_RATING)
    rating_ms: int | None = Field(default=None, ge=0, le=rules.LONGEST_RATING_MS)


def _add_position(moments: Sequence[float], position: float) -> list[float]:
    count, total, squares = moments
    return [count + 1, total + position, squares + position**2]


def _position_sd(count: float, total: float, squares: float) -> float:
    return sqrt(max(0.0, squares - total**2 / count) / (count - 1))


class Game(flight.Flight[GameSettings, FlownBelt]):
    """A spaceship game that measures how people learn from danger and from safety."""

    kind = "asteroids"
    label = "Asteroid game"
    Settings = GameSettings
    Record = FlownBelt

    @classmethod
    def load_materials(cls, settings: GameSettings, folder: Path) -> Json:
        if settings.design == "short":
            return asdict(short_schedule(settings.form or 1, settings.trials or SHORT_TRIALS))
        if settings.schedule is not None:
            path = folder / settings.schedule
            if "\0" in settings.schedule or not path.resolve().is_relative_to(folder.resolve()):
                raise WaryError(f"The schedule file {settings.schedule} must lie inside the study folder.")
            return asdict(read_schedule(path, settings.trials))
        return asdict(generate_schedule(settings.trials or PUBLISHED_TRIALS, settings.schedule_seed))

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(**self.materials)

    @cached_property
    def belts(self) -> int:
        return len(self.materials["top"])

    def title(self) -> str:
        return _("Asteroid run")

    def flying_minutes(self) -> float:
        return super().flying_minutes() + len(self.schedule.rated) * RATING_SECONDS / 60

    def minutes(self) -> float:
        return self.flying_minutes() + (2 if self.settings.design == "short" else 1.5)

    def briefing(self) -> Briefing:
        if self.settings.design == "short":
            return briefings.short_game(
                self.flying_minutes(), self.promises_bonus(), self.schedule.hit_damage
            )
        return briefings.game(self.flying_minutes(), pays_bonus=self.promises_bonus())

    def explanation(self) -> str:
        return _("In the asteroid game, where you waited showed where you expected to be safe.")

    def setup(self) -> Json:
        schedule = self.schedule
        setup = {**super().setup(), "holes": {"top": schedule.top, "bottom": schedule.bottom}}
        if self.settings.design == "short":
            setup |= {"rated": schedule.rated, "hit_damage": schedule.hit_damage}
        return setup

    def start(self) -> Json:
        return {**super().start(), "moments": [0, 0.0, 0.0]}

    def apply(self, state: Json, record: FlownBelt) -> tuple[Json, Json]:
        if record.rating is not None and record.belt not in self.schedule.rated:
            raise Rejected(f"No rating is asked before belt {record.belt}.")
        state, entry = super().apply(state, record)
        # Someone who has seen the belt knows its holes, so their position would not be a prediction.
        entry["position"] = None if record.seen_before else rules.waiting_position(record.trace)
        if record.belt > 0 and entry["position"] is not None:
            state["moments"] = _add_position(state["moments"], entry["position"])
        return state, entry

    def promises_bonus(self) -> bool:
        return self.settings.max_bonus > 0

    def best_bonus(self) -> float:
        return self.settings.max_bonus

    def bonus(self, state: Json) -> float:
        return round(self.settings.max_bonus * state["best"] / (self.belts * rules.TRIAL_POINTS), 2)

    def flags(self, state: Json) -> set[str]:
        moments = state["moments"]
        still = moments[0] >= TRIALS_TO_JUDGE_MOVEMENT and _position_sd(*moments) < rules.MIN_POSITION_SD
        return super().flags(state) | ({"no_movement"} if still else set())

    def declared_facts(self) -> dict[str, Fact]:
        return {"best_score": Fact(low=0, whole=True)}

    def facts(self, entries: Sequence[Json]) -> dict[str, FactValue]:
        finished = entries and entries[-1]["belt"] == self.belts - 1
        return {"best_score": max(entry["score"] for entry in entries)} if finished else {}

    def tables(self) -> dict[str, Sequence[Column]]:
        return {TRIAL_TABLE: TRIAL_COLUMNS, TRACE_TABLE: flight.TRACE_COLUMNS}

    def rows(self, entries: Sequence[Json]) -> Iterator[tuple[str, Sequence[Any]]]:
        flown = {entry["belt"]: entry for entry in entries}
        schedule = self.schedule
        for trial in range(1, max(flown, default=0) + 1):
            top, bottom = schedule.top[trial], schedule.bottom[trial]
            holes = (int(top is not None), int(bottom is not None), top, bottom)
            if entry := flown.get(trial):
                rating = entry.get("rating"), entry.get("rating_ms")
                yield TRIAL_TABLE, (trial, entry["position"], *holes, *flight.flight_values(entry), *rating)
            else:  # its record was unreadable, but the player saw the belt and learned from it
                yield TRIAL_TABLE, (trial, None, *holes, *[None] * len(flight.FLIGHT_COLUMNS), None, None)

    def samples(self, entries: Sequence[Json]) -> Iterator[tuple[str, int, Iterable[str]]]:
        return ((TRACE_TABLE, entry["belt"], flight.trace_lines(entry)) for entry in entries)

    def person_columns(self) -> Sequence[Column]:
        return PERSON_COLUMNS

    def person_row(self, entries: Sequence[Json]) -> Json:
        if not entries:
            return {}
        positions = [
            entry["position"] for entry in entries if entry["belt"] and entry["position"] is not None
        ]
        moments = len(positions), sum(positions), sum(position**2 for position in positions)
        return {
            "ships_lost": flight.ships_lost(entries),
            "best_score": max(entry["score"] for entry in entries),
            "hit_rate": round(fmean([bool(entry["hits"]) for entry in entries]), 4),
            "position_sd": round(_position_sd(*moments), 4) if len(positions) > 1 else None,
            "game_frame_rate": round(median(entry["frame_rate"] for entry in entries), 1),
            "game_focus_losses": sum(entry["focus_losses"] for entry in entries),
        }
