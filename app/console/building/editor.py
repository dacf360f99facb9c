"""A page that edits some of a TOML file's values, checks them as they are typed, and saves them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from app.console.building import saving
from app.console.building.fields import Field, fill
from app.management.building import structure
from app.management.building.checking import Verdict, judge
from app.management.building.places import Note, in_words
from app.settings.editing import Contents
from app.settings.mistakes import Mistakes, validated
from app.settings.rewriting import rewrite
from app.settings.statements import KeyPath
from app.steps import Json
from app.study.loading import STUDY_FILE

Check = tuple[KeyPath, type[BaseModel], Json]  # where a table is, its schema, and what it comes to


@dataclass
class Section:
    title: str
    fields: list[Field]
    help: str = ""
    folded: bool = False  # unless something in it is set
    over: str = ""  # a heading that it shares with its neighbours


@dataclass
class Marks:
    """The notes on a form, by the name of the field or table that they stand beside."""

    wrong: dict[str, list[str]] = field(default_factory=dict)
    to_do: dict[str, list[str]] = field(default_factory=dict)
    elsewhere: list[Note] = field(default_factory=list)


class Editor(ABC):
    file = STUDY_FILE
    template = "console/building/settings.html"
    home = "console.build.outline.show"  # where saving leads

    def opened(self, values: Json) -> None:
        """Add to the file's values what the form starts with, such as a new step."""
        return

    @abstractmethod
    def heading(self, values: Json) -> str: ...

    @abstractmethod
    def sections(self, values: Json) -> list[Section]: ...

    @abstractmethod
    def checks(self, values: Json) -> Iterable[Check]:
        """Unlike the loader, these find every mistake on the form at once."""

    def act(self, values: Json, action: str) -> None:
        """Whatever the form asks for besides its fields' values."""
        return

    def mistakes(self, values: Json) -> Iterable[Note]:
        for table, model, data in self.checks(values):
            try:
                validated(model, data, "")
            except Mistakes as error:
                yield from (
                    in_words(Note(one.advice, self.file, table, one.path), values) for one in error.found
                )

    def refusal(self, mistakes: list[Note]) -> str:
        """Why it can't be saved. Other mistakes may wait in the draft, but names make files and keys."""
        is_misnamed = self.file == STUDY_FILE and any(note.key == ("name",) for note in mistakes)
        return "the name must be put right first." * is_misnamed

    def finished(self, base: Json, values: Json) -> Contents:
        """Make the values fit for the file. Returns the other files that change with it."""
        return {}

    def address(self, values: Json) -> str:
        """Of this form, once it is saved."""
        return request.script_root + request.path

    def context(self, values: Json, verdict: Verdict) -> dict[str, Any]:
        return {}

    def respond(self) -> ResponseReturnValue:
        with saving.in_turn():
            return self._answer()

    def _answer(self) -> ResponseReturnValue:
        action, clash = request.form.get("do", ""), None
        base, values = self._as_typed(action)
        refusal = self.refusal(own := list(self.mistakes(values)))
        text, others = (base or "", {}) if refusal else self._written(base, values)
        unsaved = {self.file: text.encode(), **others} if text != base or others else None
        verdict = judge(unsaved)
        marks = self._marks(values, own, verdict)
        if action == "save" and not refusal:
            try:
                is_as_made = saving.save(f"Saved “{self.heading(values)}”", self.file, base, text, others)
                saving.say_saved(bool(marks.wrong))
                stays = is_as_made and (marks.wrong or self._has_new_fields(values))
                return redirect(self.address(values) if stays else url_for(self.home), 303)
            except saving.Clash as found:
                clash = found
        page = render_template(
            self.template,
            heading=self.heading(values),
            sections=self.sections(values),
            values=values,
            base=base,
            shown=rewrite(base or "", values),
            is_saved=not (unsaved or refusal),
            refusal=refusal * (action == "save"),
            home=self.home,
            marks=marks,
            clash=clash,
            verdict=verdict,
            **self.context(values, verdict),
        )
        return page, 200 if action != "save" else 409 if clash else 400

    def _as_typed(self, action: str) -> tuple[str | None, Json]:
        """The file as the form first found it, and its values as the form has them now."""
        if not request.form:
            base = structure.text_of(self.file)
            self.opened(values := structure.parsed(self.file, base))
            return base, values
        values = structure.parsed(self.file, saving.carried("shown"))
        fill(values, self._fields(values), request.form)
        self.act(values, action)
        return saving.carried("base"), values

    def _written(self, base: str | None, values: Json) -> tuple[str, Contents]:
        others = self.finished(structure.parsed(self.file, base), final := deepcopy(values))
        return rewrite(base or "", final), others

    def _fields(self, values: Json) -> list[Field]:
        return [one for section in self.sections(values) for one in section.fields]

    def _has_new_fields(self, values: Json) -> bool:
        """As when a new group can be given places."""
        shown = {one.name for one in self._fields(structure.parsed(self.file, saving.carried("shown")))}
        return self.file == STUDY_FILE and any(one.name not in shown for one in self._fields(values))

    def _marks(self, values: Json, own: list[Note], verdict: Verdict) -> Marks:
        marks, fields = Marks(), self._fields(values)
        tables = {table for table, _, _ in self.checks(values)}
        # A visit, like the whole study, has more to it than one form shows.
        whole = {scope for scope, _ in structure.scopes(values)} if self.file == STUDY_FILE else set()

        def spot(note: Note) -> str | None:
            path = note.table + note.key
            beside = (one.name for one in fields if path[: len(one.path)] == one.path)
            above = structure.dotted(note.table) if note.table in tables - whole else None
            return next(beside, above) if note.file == self.file else None

        own = [note for note in dict.fromkeys(own) if spot(note) is not None]
        for notes, found in ((own or verdict.mistakes, marks.wrong), (verdict.to_do, marks.to_do)):
            for note in notes:
                if (name := spot(note)) is not None:
                    found.setdefault(name, []).append(note.text)
                elif found is marks.wrong:
                    marks.elsewhere.append(note)
        return marks
