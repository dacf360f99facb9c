"""The forms of a step and of a rule."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

from flask import request, url_for

from app.console.building.editor import Check, Editor, Section
from app.console.building.fields import fields_of, stray_fields
from app.console.building.links import material_of
from app.errors import WaryError
from app.management.building import arranging, structure, uploads
from app.management.building.catalogue import settings_at, settings_of, step_settings
from app.management.building.checking import Verdict
from app.management.building.structure import at, dotted, kind_label, kind_of, step_name
from app.settings.editing import Contents
from app.settings.statements import KeyPath
from app.steps import Json
from app.study.schema import Rule, StepEntry

GONE = "The draft has no such part any more. It may have been removed in another tab."
NEW = "new"


class EntryEditor(Editor):
    """Of one table in a list. A new one is the last."""

    def __init__(self, given: KeyPath) -> None:
        self.given, self.is_new = given, given[-1] == NEW

    @abstractmethod
    def add(self, values: Json) -> None: ...

    def opened(self, values: Json) -> None:
        if at(values, self.given[:-2]) is None:
            raise WaryError(GONE)
        if self.is_new:
            self.add(values)

    def path(self, values: Json) -> KeyPath:
        path = (*self.given[:-1], len(at(values, self.given[:-1], ())) - 1) if self.is_new else self.given
        if not isinstance(at(values, path), dict):
            raise WaryError(GONE)
        return path

    def table(self, values: Json) -> Json:
        return at(values, self.path(values))

    def address(self, values: Json) -> str:
        return url_for("console.build.settings.entry", path=dotted(self.path(values)))


class StepEditor(EntryEditor):
    def add(self, values: Json) -> None:
        """The address gives its kind, and may give settings too."""
        if not kind_of(step := request.args.to_dict()):
            raise WaryError("Choose a kind of step first.")
        arranging.add_step(values, self.given[:-2], step)

    def heading(self, values: Json) -> str:
        kind = kind_of(self.table(values))
        return kind_label(kind) if kind else "Step"

    def sections(self, values: Json) -> list[Section]:
        path, step = self.path(values), self.table(values)
        common = {
            key: one for key, one in settings_of(StepEntry).items() if key != ("kind",) or not kind_of(step)
        }
        strays = stray_fields(settings_at(self.file, values, path), values, path)
        return [
            Section("Settings", [*fields_of(step_settings(step), values, path), *strays]),
            Section("Its name, and who gets it", list(fields_of(common, values, path))),
        ]

    def checks(self, values: Json) -> Iterable[Check]:
        yield (path := self.path(values)), StepEntry, (step := self.table(values))
        if kind := kind_of(step):
            yield path, kind.Settings, structure.own_settings(step)

    def finished(self, base: Json, values: Json) -> Contents:
        path, step = self.path(values), self.table(values)
        if not self.is_new:
            arranging.follow_step(values, at(base, path, {}), step)
        elif "name" not in step:  # what it is named after may only just have been chosen
            arranging.add_step(values, path[:-2], at(values, path[:-1]).pop())
        return {}

    def context(self, values: Json, verdict: Verdict) -> dict[str, Any]:
        step, visit = self.table(values), structure.visit_of(values, self.path(values))
        return {
            "about": (kind := kind_of(step)) and kind.__doc__,
            "plan": verdict.plans.get(self.path(values)),
            "material": material_of(step),
            "task": step.get("task") if step.get("task") in uploads.task_names() else None,
            "trial": url_for(
                "console.preview.step", name=step_name(step), visit=visit and visit.name, draft=1
            ),
        }


class RuleEditor(EntryEditor):
    def add(self, values: Json) -> None:
        rules = [rule for _, table in structure.scopes(values) for rule in table.get("rules", ())]
        name = arranging.free_name("rule", [rule.get("name") for rule in rules])
        at(values, self.given[:-2]).setdefault("rules", []).append({"name": name})

    def heading(self, values: Json) -> str:
        return "New rule" if self.is_new else f"Rule {self.table(values).get('name', '')}"

    def sections(self, values: Json) -> list[Section]:
        path, settings = self.path(values), settings_of(Rule)
        visit = structure.visit_of(values, path)
        where = f"in the visit {visit.name}" if visit else "in every visit that has a step which it names"
        fields = [*fields_of(settings, values, path), *stray_fields(settings, values, path)]
        return [Section("What it does", fields, f"It applies {where}. A flag excludes nobody.")]

    def checks(self, values: Json) -> Iterable[Check]:
        yield self.path(values), Rule, self.table(values)
