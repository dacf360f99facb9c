"""The contract between the server and every step of a study, task or questionnaire.

A step is a pure state machine. The server keeps its state, feeds it the browser's numbered records one at a
time, and stores what it returns. Nothing here touches Flask or SQL, so simulation and analysis use it too.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict

Json = dict[str, Any]
Player = Callable[[Json], Json]
"""Given a step's view, returns the record that a browser would send."""
FactValue = float | str | None
Facts = Mapping[str, FactValue]
"""Answers, scores and groups by name. None is a blank, and what is yet to come is absent."""


class Rejected(Exception):
    """A well-formed record that makes no sense at this point of the step."""


class Schema(BaseModel):
    """Base of settings and records. A field's docstring documents it in `wary init`'s study file."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


@dataclass(frozen=True)
class Column:
    """One exported column and its codebook entry."""

    name: str
    meaning: str
    units: str = ""
    coding: str = ""
    free_text: bool = False  # typed by a participant, so exported only on request
    wording: str = ""  # may be licensed, so in the codebook only on request
    identity: str = ""  # of the question and its codes: columns of one name that differ in it are kept apart


@dataclass(frozen=True)
class Fact:
    """What an answer, score or group can be, so that conditions on it can be checked."""

    options: tuple[str, ...] | None = None  # makes it text, and one of these
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    labels: tuple[str, ...] = ()  # of the whole numbers from `low` up

    def describe(self) -> str:
        if self.options is not None:
            return "one of " + (", ".join(f'"{option}"' for option in self.options) or "(none)")
        ends = f" from {self.low:g}" * math.isfinite(self.low) + f" up to {self.high:g}" * math.isfinite(
            self.high
        )
        coding = ", ".join(f"{self.low + place:g} = {label}" for place, label in enumerate(self.labels))
        return f"a {'whole ' * self.whole}number{ends}" + f" ({coding})" * bool(coding)


@dataclass(frozen=True)
class SafetyRule:
    """A rule that comes with a step: once `when` holds, show the support page and alert the researcher."""

    name: str
    when: str


@dataclass(frozen=True)
class Question:
    """One question of a comprehension check."""

    prompt: str
    options: tuple[str, ...]
    answer: int
    hint: str


@dataclass(frozen=True)
class Briefing:
    """What comes before a task: pages of Markdown, then the task's own practice, then the questions."""

    pages: tuple[str, ...]
    questions: tuple[Question, ...] = ()


SettingsT = TypeVar("SettingsT", bound=Schema)
RecordT = TypeVar("RecordT", bound=Schema)


class Step(ABC, Generic[SettingsT, RecordT]):
    """One step of one run. Instances are cached and shared between threads: keep them immutable."""

    kind: ClassVar[str]  # `kind` in study.toml
    label: ClassVar[str] = ""  # what the console calls it, above the class's docstring
    Settings: type[SettingsT]  # its other keys there
    Record: type[RecordT]  # what the browser sends
    script: ClassVar[str]  # its ES module, under static/
    template: ClassVar[str | None] = None  # if set, the server renders each view with it
    min_window: ClassVar[tuple[int, int]] = (0, 0)  # width and height, in CSS pixels

    def __init__(self, settings: SettingsT, materials: Json, seed: int, simulated: bool = False) -> None:
        self.settings = settings
        self.materials = materials
        self.seed = seed
        self.simulated = simulated

    def reseeded(self, seed: int) -> Self:
        """The same step for another run."""
        return type(self)(self.settings, self.materials, seed, self.simulated)

    @property
    def needs_keyboard(self) -> bool:
        return False

    # Preparing a study

    @classmethod
    def load_materials(cls, settings: SettingsT, folder: Path) -> Json:
        """Read what the step needs from the study folder, or raise WaryError. Runs keep a copy."""
        return {}

    def materials_after(self, earlier: Sequence["Step[Any, Any]"]) -> Json:
        """The materials to keep, for a step whose wording depends on the steps before it."""
        return self.materials

    def default_name(self) -> str:
        """The step's name where study.toml gives none."""
        return self.kind

    def problems(self) -> list[str]:
        """What must be put right before the study goes live."""
        return []

    @abstractmethod
    def title(self) -> str:
        """The heading participants see."""

    @abstractmethod
    def minutes(self) -> float:
        """The expected duration, briefing included."""

    def activity(self) -> str:
        """For the consent page: what the person will do. It must not differ between conditions."""
        return ""

    def explanation(self) -> str:
        """For the debrief: what the step measures."""
        return ""

    # Running

    def briefing(self) -> Briefing | None:
        return None

    def setup(self) -> Json:
        """Constants that the browser gets once a page."""
        return {}

    @abstractmethod
    def start(self) -> Json:
        """The first state. It is saved with every record, so keep it small."""

    def start_knowing(self, facts: Facts) -> Json:
        """The first state, for a step that depends on the person's earlier answers or group."""
        return self.start()

    @abstractmethod
    def apply(self, state: Json, record: RecordT) -> tuple[Json, Json]:
        """Return the next state and the entry to store (the record and its outcome), or raise Rejected."""

    def skip(self, state: Json) -> Json:
        """The state after a record that was rejected but can't be made again, such as a flown trial."""
        raise Rejected("This step's records can't be skipped.")

    @abstractmethod
    def view(self, state: Json) -> Json:
        """What the browser may know now. It is sent with every acknowledgement."""

    @abstractmethod
    def progress(self, state: Json) -> float:
        """From 0 to 1. The step is over at exactly 1."""

    def promises_bonus(self) -> bool:
        """Whether its instructions say that there is money to win."""
        return False

    def best_bonus(self) -> float:
        """What the best play earns with average luck, in the study's currency."""
        return 0.0

    def bonus(self, state: Json) -> float:
        """Money earned so far, in the study's currency."""
        return 0.0

    def flags(self, state: Json) -> set[str]:
        """Quality concerns so far, as names from FLAGS. They exclude nobody."""
        return set()

    def settled_flags(self, state: Json) -> set[str]:
        """Those that nothing later can undo, so that the researcher sees them before the step is over."""
        return set()

    def faults(self, entries: Sequence[Json]) -> list[str]:
        """What went wrong in the browser, for the researcher."""
        return []

    def screens_out(self, state: Json) -> bool:
        """Whether the finished step shows that the person is not eligible."""
        return False

    def too_young(self, entries: Sequence[Json]) -> bool:
        """Whether the person was screened out as a child, whose consent therefore doesn't stand."""
        return False

    def failed_attention_checks(self, state: Json) -> int:
        return 0

    def rejectable_checks(self, entries: Sequence[Json]) -> int:
        """How many of those failures Prolific's rules count toward a rejection."""
        return 0

    # Conditions. Elsewhere in the study, a step's facts are named STEP.FACT.

    def declared_facts(self) -> dict[str, Fact]:
        return {}

    def facts(self, entries: Sequence[Json]) -> dict[str, FactValue]:
        """Those known from the entries so far. A fact never changes, so scores come only at the end."""
        return {}

    def needs(self) -> set[str]:
        """The facts from outside the step that `start_knowing` looks at."""
        return set()

    def check_conditions(self, earlier: Mapping[str, Fact]) -> None:
        """Raise WaryError if a condition within the step doesn't fit what is known when it starts."""
        return

    def safety_rules(self, name: str) -> Sequence[SafetyRule]:
        """Given the step's name in study.toml."""
        return ()

    # Exporting

    def exported_name(self, name: str) -> str:
        """What the `step` column says, given the step's name in study.toml."""
        return name

    def tables(self) -> dict[str, Sequence[Column]]:
        """Trial tables by Psych-DS file stem, such as `task-bart`. Export adds `participant`, `step`."""
        return {}

    def rows(self, entries: Sequence[Json]) -> Iterator[tuple[str, Sequence[Any]]]:
        """(table, values in column order) for a run's stored entries, which may stop anywhere."""
        return iter(())

    def samples(self, entries: Sequence[Json]) -> Iterator[tuple[str, int, Iterable[str]]]:
        """For tables too long for `rows`: (table, trial, each of its rows' other numbers as a CSV line)."""
        return iter(())

    def person_columns(self) -> Sequence[Column]:
        """This step's columns in the participants table."""
        return ()

    def person_row(self, entries: Sequence[Json]) -> Json:
        return {}


FLAGS = {
    "attention": "Failed an attention item",
    "straight_lining": "Gave the same answer throughout a questionnaire",
    "too_fast": "Answered faster than anyone can read",
    "honeypot": "Filled in a field that people can't see",
    "automation": "The browser says that a program drives it",
    "comprehension": "Needed three or more tries at a comprehension check",
    "no_movement": "Barely moved the ship",
    "low_frame_rate": "Played under 25 frames a second",
    "hidden_tab": "Left the tab during a task, or opened Help in mid-flight",
    "skipped_record": "The browser sent a trial that could not be read",
    "script_error": "A task of the lab's own met an error in its script",
    "restarted_task": "Started a task of the lab's own again, after it had saved something",
}
