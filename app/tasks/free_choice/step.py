"""The free-choice task as a step of a study. A trial is two records: an option, then an arm within it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from app.languages import _
from app.steps import Briefing, Column, Json, Rejected
from app.tasks.choices.draws import remembered
from app.tasks.choices.forms import SHORT, DesignSettings
from app.tasks.choices.points import BRIEFING_MINUTES, PointsStep, Response, in_column_order
from app.tasks.free_choice import instructions
from app.tasks.free_choice.columns import COLUMNS, TABLE
from app.tasks.free_choice.designs import (
    ARMS,
    DESIGNS,
    FREE_ARMS,
    POINTS_PER_REWARD,
    SHORT_BLOCKS,
    SHORT_FORMS,
    SYMBOLS,
    Design,
    sides,
)

SECONDS_A_TRIAL = 3.5
OFFERS = {None: ("free", "fixed"), "free": FREE_ARMS, "fixed": ("fixed",)}  # by the option already taken


class FreeChoiceSettings(DesignSettings):
    design: Literal["blocks", "losses", "paper", "short"] = "blocks"
    """blocks: new bandits in each block. losses: as blocks, but in four none wins. paper: coin tosses.
    short: four long blocks, each picked to suit the choices so far."""

    blocks: int | None = Field(None, ge=1, le=len(SYMBOLS) // len(ARMS))
    """Leave out for the design's own number: 10, or 4 for short, or 1 for paper."""

    trials_per_block: int | None = Field(None, ge=1, le=1000)
    """Leave out for the design's own number: 15, or 22 for short, or 100 for paper."""

    starting_points: int | None = Field(None, ge=0, le=100_000)
    """Points given at the start, so that early losses cost something. They count towards the bonus.
    Leave out for the design's own number: 300, or 1000 for short."""

    @model_validator(mode="after")
    def _has_those_blocks(self) -> Self:
        if self.design == SHORT and (self.blocks or 0) > SHORT_BLOCKS:
            raise ValueError(f"short has only {SHORT_BLOCKS} blocks. For more play, raise trials_per_block")
        return self


class FreeChoiceRecord(Response):
    choice: Literal["free", "fixed", "a", "b"]


class FreeChoice(PointsStep[FreeChoiceSettings, FreeChoiceRecord]):
    """People choose between a box of two tokens and a box of one, and learn what the tokens pay."""

    kind = "free-choice"
    label = "Free-choice task"
    Settings = FreeChoiceSettings
    Record = FreeChoiceRecord
    script = "free_choice/task.js"

    @cached_property
    def design(self) -> Design:
        return self.settings.among(DESIGNS, SHORT_FORMS)

    @property
    def starting_points(self) -> int:
        given = self.settings.starting_points
        return self.design.starting_points if given is None else given

    @property
    def blocks(self) -> int:
        return self.settings.blocks or len(self.design.block_means)

    @cached_property
    def trials_per_block(self) -> int:
        return self.settings.trials_per_block or self.design.trials_per_block

    @cached_property
    def trial_count(self) -> int:
        return self.blocks * self.trials_per_block

    def title(self) -> str:
        return _("Boxes and tokens")

    def minutes(self) -> float:
        return BRIEFING_MINUTES + self.trial_count * SECONDS_A_TRIAL / 60

    def briefing(self) -> Briefing:
        return instructions.briefing(
            self.settings.design, self.blocks, self.trials_per_block, self.starting_points, self.bonus_terms()
        )

    def setup(self) -> Json:
        return {
            "blocks": self.blocks,
            "trials_per_block": self.trials_per_block,
            "shows_both": self.design.shows_both,
        }

    def block(self, trial: int) -> int:
        return (trial - 1) // self.trials_per_block + 1

    @remembered
    def _symbols(self, block: int) -> dict[str, str]:
        return self.design.symbols(self.seed, block)

    @remembered
    def _means(self, block: int, earlier_free_choices: tuple[int, ...]) -> dict[str, float]:
        shares = [count / self.trials_per_block for count in earlier_free_choices]
        return self.design.means(self.seed, block, shares)

    @remembered
    def scene(self, trial: int) -> Json:
        block = self.block(trial)
        return {
            "block": block,
            "symbols": self._symbols(block),
            "sides": sides(self.seed, trial),
        }

    def start(self) -> Json:
        counts = {"free_choices": [0] * self.blocks} if self.design.tree else {}
        return super().start() | {"total": self.starting_points, "option": None, **counts}

    def apply(self, state: Json, record: FreeChoiceRecord) -> tuple[Json, Json]:
        state = self.after_response(state, record)
        trial, option = state["trial"], state["option"]
        if record.choice not in OFFERS[option]:
            raise Rejected(f"{record.choice!r} is not on offer.")
        entry = {"trial": trial, "rt": record.rt, "hidden": int(record.hidden)}
        if option is None:
            return state | {"option": record.choice}, entry | {"option": record.choice}

        arm, block, counts = record.choice, self.block(trial), list(state.get("free_choices", ()))
        means = self._means(block, tuple(counts[: block - 1]))
        if counts:
            counts[block - 1] += option == "free"
            state["free_choices"] = counts
        shown = OFFERS[option] if self.design.shows_both else (arm,)
        outcomes = {each: self.design.points(self.seed, trial, each, means[each]) for each in shown}
        total = state["total"] + outcomes[arm]
        last = {"trial": trial, "option": option, "arm": arm, "outcomes": outcomes}
        state |= {"trial": trial + 1, "option": None, "total": total, "last": last}
        return state, entry | self.scene(trial) | {
            "arm": arm,
            "outcomes": outcomes,
            "means": means,
            "total": total,
        }

    def view(self, state: Json) -> Json:
        return super().view(state) | {"option": state["option"]}

    def best_points(self) -> float:
        design = self.design
        best_mean = fmean(map(max, design.block_means[: self.blocks] if design.tree else design.block_means))
        return self.starting_points + self.trial_count * POINTS_PER_REWARD * best_mean

    def final_total(self, entry: Json) -> int | None:
        return entry.get("total") if entry["trial"] == self.trial_count else None

    def tables(self) -> dict[str, Sequence[Column]]:
        return {TABLE: COLUMNS}

    def rows(self, entries: Sequence[Json]) -> Iterator[tuple[str, Sequence[Any]]]:
        for first, second in zip(entries[::2], entries[1::2], strict=False):
            arm, outcomes = second["arm"], second["outcomes"]
            row = second | {
                "design": self.settings.design,
                "free": int(first["option"] == "free"),
                "reward": outcomes[arm] / POINTS_PER_REWARD,
                **{f"reward_{each}": points / POINTS_PER_REWARD for each, points in outcomes.items()},
                **{f"mean_{each}": mean for each, mean in second["means"].items()},
                **{f"symbol_{each}": symbol for each, symbol in second["symbols"].items()},
                "free_side": second["sides"]["free"],
                "arm_side": second["sides"][arm],
                "option_rt": first["rt"],
                "arm_rt": second["rt"],
                "points": outcomes[arm],
                "hidden": first["hidden"] | second["hidden"],
            }
            yield TABLE, in_column_order(COLUMNS, row)
