"""Adding, moving, renaming and removing parts of a study, together with whatever names them."""

from collections.abc import Mapping
from copy import deepcopy
from itertools import count

from app.errors import WaryError
from app.management.building import draft, structure
from app.management.building.structure import at, listed, scopes, step_name, steps_within
from app.settings.editing import Contents
from app.settings.rewriting import rewrite
from app.settings.statements import KeyPath
from app.steps import Json
from app.study.loading import STUDY_FILE
from app.study.schema import Visit
from app.tasks.choices.forms import FORMS

TIMING = tuple(key for key in Visit.model_fields if key != "name")
MOVES = {"up": -1, "down": 1}
VISIT_PAGES = ("consent", "debrief")


def free_name(stem: str, taken: list[str]) -> str:
    return next(name for n in count(1) if (name := f"{stem}{n if n > 1 else ''}") not in taken)


def add_step(values: Json, scope: KeyPath, step: Json) -> None:
    steps = at(values, scope).setdefault("steps", [])
    name = free_name(step_name(step), list(map(step_name, steps)))
    steps.append(step if name == step_name(step) else step | {"name": name})


def repeated(step: Json) -> Json:
    """For a later visit. A short design has matched forms, so that nobody meets the same trials twice."""
    is_short = step.get("design") == "short" and isinstance(form := step.get("form", 1), int)
    return deepcopy(step) | ({"form": form % FORMS + 1} if is_short else {})


def with_step(step: Json, scope: KeyPath | None = None) -> Contents:
    """The draft's study.toml with the step at the end of a visit. With no visit given, the last one gets it
    unless the study has it already."""
    values = structure.values_of()
    visits = [visit for visit in structure.visits(values) if scope in (None, visit.path)]
    if not visits:
        raise WaryError("That visit is no longer in the draft.")
    if not any(step.items() <= other.items() for visit in visits for _, other in visit.steps):
        add_step(values, visits[-1].path, step)
    return _study_file(values)


def without_step(step: Json) -> Contents:
    """The draft's study.toml without any step that has these settings."""
    values = structure.values_of()
    for visit in reversed(structure.visits(values)):
        for path, other in reversed(visit.steps):
            if step.items() <= other.items():
                remove(values, path)
    return _study_file(values)


def _study_file(values: Json) -> Contents:
    return {STUDY_FILE: rewrite(structure.text_of(STUDY_FILE) or "", values).encode()}


def move(values: Json, path: KeyPath, direction: str) -> None:
    entries, place = at(values, path[:-1]), int(path[-1])
    entries.insert(max(0, place + MOVES[direction]), entries.pop(place))


def remove(values: Json, path: KeyPath) -> None:
    """An entry of a list. The empty path is the visit that the study's own steps make."""
    visit = next((visit for visit in structure.visits(values) if visit.path == path), None)
    removed = (
        [at(values, path)] if path[-2:-1] == ("steps",) else [s for _, s in visit.steps] if visit else []
    )
    if path:
        at(values, path[:-1]).pop(path[-1])
    else:
        values.pop("steps", None)
    if path and not at(values, path[:-1]):
        del at(values, path[:-2])[path[-2]]
    if visit:
        _follow_visit(values, visit.name, None)
        for key in TIMING if (first := structure.visits(values)[0]).path else ():
            first.table.pop(key, None)
    for step in removed:
        follow_step(values, step, None)


def follow_step(values: Json, old: Json, new: Json | None) -> None:
    """Conditions and the counterbalancing follow a step that is renamed, and forget one that is removed."""
    for scope, table in scopes(values):
        steps = list(steps_within(values, scope))
        if step_name(old) not in map(step_name, steps):
            for overrides in table.get("conditions", {}).values():
                _rename_key(overrides, step_name(old), step_name(new) if new else None)
        block, moving = structure.block_name(old), listed(table.get("counterbalance"))
        if block in moving and block not in map(structure.block_name, steps):
            kept = _renamed(moving, block, structure.block_name(new) if new else None)
            table["counterbalance"] = kept if len(kept) > 1 else []


def rename_visit(values: Json, old: str, new: str) -> Contents:
    """Returns the change to the visit's own pages, which are named after it."""
    _follow_visit(values, old, new)
    files: dict[str, bytes | None] = {}
    for page in VISIT_PAGES:
        if old != new and (content := draft.read(f"{page}-{old}.md")) is not None:
            files |= {f"{page}-{old}.md": None, f"{page}-{new}.md": content}
    return files


def _follow_visit(values: Json, old: str, new: str | None) -> None:
    for visit in structure.visits(values):
        if visit.table.get("after") == old and not new:
            del visit.table["after"]
        elif visit.table.get("after") == old:
            visit.table["after"] = new


def rename_condition(values: Json, old: str, new: str | None) -> None:
    """None removes it, with any step that only it has."""
    for _, table in scopes(values):
        _rename_key(table.get("conditions", {}), old, new)
        if table.get("conditions") == {}:
            del table["conditions"]
    for visit in structure.visits(values):
        for path, step in reversed(visit.steps):
            if old in listed(step.get("only")):
                step["only"] = _renamed(listed(step["only"]), old, new)
                if not step["only"]:
                    remove(values, path)


def forget_groups(values: Json, gone: set[str]) -> None:
    for _, table in scopes(values):
        if isinstance(quotas := table.get("group_quotas"), Mapping) and gone & quotas.keys():
            table["group_quotas"] = {group: places for group, places in quotas.items() if group not in gone}


def _rename_key(table: Json, old: str, new: str | None) -> None:
    if old in table and old != new:
        value = table.pop(old)
        table.update({new: value} if new else {})


def _renamed(names: list[str], old: str, new: str | None) -> list[str]:
    return list(dict.fromkeys(filter(None, (new if name == old else name for name in names))))
