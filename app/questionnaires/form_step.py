"""The step that pages through any form."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import Field, StrictFloat, StrictInt

from app.languages import ENGLISH, speaking
from app.languages.language import Language
from app.languages.speech import spoken
from app.questionnaires import quality
from app.questionnaires.branching import Branching, shown_items, shown_places
from app.questionnaires.form import MAX_TEXT, STAND_IN, Form, Item, Section, Value, fingerprint
from app.steps import Column, Fact, Facts, FactValue, Json, Rejected, Schema, SettingsT, Step

SECONDS_AN_ITEM = {"likert": 4.5, "choice": 5, "slider": 7, "number": 6, "text": 30}
SECONDS_A_SECTION = 8

Count = Annotated[int, Field(ge=0, lt=2**53)]

WORDING = Column("wording", "Identifies the exact wording shown", coding=f"a fingerprint, or {STAND_IN}")
ANSWERS_TABLE = "description-answers"
ANSWER_COLUMNS = (
    Column("item", "The question, named as in the participants table"),
    Column("page", "The page of the form that it was on", coding="from 1"),
    Column(
        "option", "Position of the option chosen", coding="from 1; empty if blank or there are no options"
    ),
    Column("answer", "The raw answer, as in the participants table", coding="empty if blank or free text"),
    Column("response_ms", "Time to its first answer, from the answer before or the page's start", "ms"),
    Column("changes", "How many times the answer was changed"),
    Column("page_ms", "Time spent on the page", "ms"),
    Column("prompted", "Whether the person was reminded of blanks on the page", coding="0 no, 1 yes"),
    WORDING,
)


class Answer(Schema):
    value: StrictInt | StrictFloat | Annotated[str, Field(max_length=MAX_TEXT)] | None = None
    ms: Count | None = None  # from the page's start to the first answer
    changes: Count = 0


class PageRecord(Schema):
    page: Count
    answers: Annotated[list[Answer], Field(max_length=100)]  # in the page's order
    ms: Count
    prompted: bool = False
    remarks: Annotated[str, Field(max_length=MAX_TEXT)] = ""  # the honeypot


class FormStep(Step[SettingsT, PageRecord]):
    Record = PageRecord
    script = "forms/form.js"
    template = "forms/page.html"

    @abstractmethod
    def build(self) -> Form:
        """The form, with Wary's own words in the language being spoken."""

    def per_page(self) -> int:
        return 10

    @cached_property
    def form(self) -> Form:
        """As it is stored and exported, which is in English whatever the participant reads."""
        with speaking(ENGLISH):
            return self.build()

    @cached_property
    def branching(self) -> Branching:
        return Branching(self.form)

    @cached_property
    def pages(self) -> list[Section]:
        return self.branching.pages(self.per_page())

    @cached_property
    def _worded(self) -> dict[int, tuple[Language, list[Section]]]:
        """The pages as they are read, by the `id` of a language, which is kept so that no other takes it."""
        return {}

    def reseeded(self, seed: int) -> Self:
        """The seed changes nothing in a form, so all runs share one."""
        step = copy(self)
        step.seed, step.pages, step._worded = seed, self.pages, self._worded
        step.form, step.branching = self.form, self.branching
        return step

    def title(self) -> str:
        return self.build().title

    def minutes(self) -> float:
        answering = sum(SECONDS_AN_ITEM[item.type] for item in self.form.items)
        return (answering + SECONDS_A_SECTION * len(self.form.sections)) / 60

    def setup(self) -> Json:
        return {
            "title": self.title(),
            "pages": None if self.branching.watched else len(self.pages),  # a count would have gaps
            "language": self.form.language,
            "stand_in": self.form.wording == STAND_IN,
            "max_text": MAX_TEXT,
            # Keeps one person's unsent answers from the next person at the same browser.
            "draft": fingerprint([self.seed, self.form.name]),
        }

    def start(self) -> Json:
        return self.start_knowing({})

    def start_knowing(self, facts: Facts) -> Json:
        known = {name: facts[name] for name in sorted(self.needs()) if name in facts}
        return {"tally": quality.empty_tally(), **self._place(0, known)}

    def _place(self, page: int, known: Json) -> Json:
        """The first page from this one on that has anything to show."""
        while page < len(self.pages) and not shown_items(self.pages[page], known):
            known = known | self.branching.learned(self.pages[page].items, {})
            page += 1
        return {"page": page, "known": known} if known else {"page": page}

    def asked(self, view: Json) -> list[Item]:
        """The items of a view, in order."""
        return [self.pages[view["page"]].items[place] for place in view["places"]]

    def answered(self, entry: Json) -> list[Item]:
        return [item for item in self.pages[entry["page"]].items if item.name in entry["answers"]]

    def pages_passed(self, entries: Sequence[Json]) -> int:
        return entries[-1].get("next", entries[-1]["page"] + 1) if entries else 0

    def apply(self, state: Json, record: PageRecord) -> tuple[Json, Json]:
        if record.page != state["page"] or record.page >= len(self.pages):
            raise Rejected("These answers are for another page.")
        page, known = self.pages[record.page], state.get("known", {})
        items = shown_items(page, known)
        if len(record.answers) != len(items):
            raise Rejected(f"This page has {len(items)} questions, not {len(record.answers)}.")
        entry: Json = {
            "page": record.page,
            "wording": self.form.wording,
            "ms": record.ms,
            "prompted": record.prompted,
            "honeypot": bool(record.remarks),
            "answers": {
                item.name: {"value": item.accept(answer.value), "ms": answer.ms, "changes": answer.changes}
                for item, answer in zip(items, record.answers, strict=True)
            },
        }
        place = self._place(
            record.page + 1, known | self.branching.learned(page.items, stored_answers([entry]))
        )
        if place["page"] > record.page + 1:
            entry["next"] = place["page"]
        return {"tally": quality.add_page(state["tally"], items, entry), **place}, entry

    def view(self, state: Json) -> Json:
        number = state["page"]
        if id(language := spoken()) not in self._worded:
            self._worded[id(language)] = language, Branching(self.build()).pages(self.per_page())
        pages = self._worded[id(language)][1]
        page = pages[number] if number < len(pages) else Section("", ())
        places = shown_places(page, state.get("known", {}))
        return {
            "page": number,
            "instructions": page.instructions,
            "questions": [page.items[place].shown() for place in places],
            "places": places,
        }

    def progress(self, state: Json) -> float:
        return state["page"] / len(self.pages)

    def flags(self, state: Json) -> set[str]:
        return quality.flags(self.form, state["tally"], finished=self.progress(state) == 1)

    def failed_attention_checks(self, state: Json) -> int:
        return state["tally"]["failed"]

    def rejectable_checks(self, entries: Sequence[Json]) -> int:
        """Consent allows blanks, and scales of degree have no wrong side for an infrequency item."""
        stored = stored_answers(entries)
        instructed = (item for item in self.form.items if item.instructed)
        return sum(stored.get(item.name) not in (None, *item.passing) for item in instructed)

    def declared_facts(self) -> dict[str, Fact]:
        facts = {scale.name: Fact(None, *scale.range) for scale in self.form.scales}
        facts |= {item.name: fact for item in self.form.items if (fact := item.fact())}
        return {self.form.fact_name(column): fact for column, fact in facts.items()}

    def facts(self, entries: Sequence[Json]) -> dict[str, FactValue]:
        stored, passed = stored_answers(entries), self.pages_passed(entries)
        row = self.form.row(stored)
        columns = [scale.name for scale in self.form.scales if passed == len(self.pages)]
        columns += [item.name for page in self.pages[:passed] for item in page.items if item.type != "text"]
        return {self.form.fact_name(column): row.get(column) for column in columns}

    def needs(self) -> set[str]:
        return self.branching.watched - self.branching.own

    def check_conditions(self, earlier: Mapping[str, Fact]) -> None:
        self.branching.check(earlier)

    def tables(self) -> dict[str, Sequence[Column]]:
        return {ANSWERS_TABLE: ANSWER_COLUMNS}

    def rows(self, entries: Sequence[Json]) -> Iterator[tuple[str, Sequence[Any]]]:
        for entry in entries:
            times = response_times(entry["answers"])
            for item in self.answered(entry):
                answer = entry["answers"][item.name]
                option = answer["value"] if item.options else None
                value = None if item.type == "text" else item.exported(answer["value"])
                row = (item.name, entry["page"] + 1, option, value, times.get(item.name), answer["changes"])
                yield ANSWERS_TABLE, (*row, entry["ms"], entry["prompted"], entry["wording"])

    def person_columns(self) -> Sequence[Column]:
        return self.form.columns

    def person_row(self, entries: Sequence[Json]) -> Json:
        return self.form.row(stored_answers(entries))


def stored_answers(entries: Sequence[Json]) -> dict[str, Value]:
    return {name: answer["value"] for entry in entries for name, answer in entry["answers"].items()}


def response_times(answers: Json) -> dict[str, int]:
    """People answer in any order, so each item is timed from whichever answer came just before it."""
    moments = sorted((answer["ms"], name) for name, answer in answers.items() if answer["ms"] is not None)
    starts = [0, *(ms for ms, _ in moments)]
    return {name: ms - start for (ms, name), start in zip(moments, starts, strict=False)}
