"""What each setting is called and can be, from its schema. So a new task's settings need no console code."""

from dataclasses import dataclass
from functools import cache

from pydantic import BaseModel

from app.management.building import structure, summaries
from app.questionnaires.custom import Definition, Question
from app.recruiting.platforms import RECRUITERS
from app.settings.statements import KeyPath
from app.steps import Json, Schema
from app.study.loading import STUDY_FILE
from app.study.recruitment import CLOSED_RECRUITER
from app.study.schema import Details, Rule, StepEntry, VisitEntry
from app.tasks.own.manifest import MODELS_FOLDER

STRUCTURE = ("steps", "conditions", "rules", "visits")  # edited as lists, not as settings
ACTIONS = {
    "screen_out": "Screen them out",
    "flag": "Flag them",
    "support": "Show the support page",
    "alert": "Alert me",
}
ANSWERS = {
    "likert": "Scale, scored",
    "choice": "Choice, not scored",
    "slider": "Slider",
    "number": "Number",
    "text": "Free text",
}
# The choices that are the same in every study, by the name that a schema's "options" gives.
LABELS = {
    "actions": ACTIONS,
    "answers": ANSWERS,
    "recruiters": {name: one.label for name, one in RECRUITERS.items() if name != CLOSED_RECRUITER},
    "summaries": summaries.KINDS,
}


@dataclass(frozen=True)
class Setting:
    label: str
    help: str
    schema: Json  # JSON Schema, without references or the alternative of None
    required: bool = False


Settings = dict[KeyPath, Setting]


@cache
def settings_of(model: type[BaseModel]) -> Settings:
    """A table such as `pay` is followed by each of its own settings.

    A field's `title` is its label and its docstring its help, unless its schema has `help` for forms alone.
    """
    whole = model.model_json_schema()
    return _flattened(whole, whole.get("$defs", {}))


def _flattened(table: Json, definitions: Json) -> Settings:
    found: Settings = {}
    for key, given in table.get("properties", {}).items():
        schema = _resolved(given, definitions)
        automatic = given.get("title") in (None, key.replace("_", " ").title())
        label = key.replace("_", " ").capitalize() if automatic else given["title"]
        help_text = " ".join(given.get("help", given.get("description", "")).split())
        found[(key,)] = Setting(label, help_text, schema, key in table.get("required", ()))
        found |= {(key, *path): inner for path, inner in _flattened(schema, definitions).items()}
    return found


def _resolved(schema: Json, definitions: Json) -> Json:
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    if choices := [
        _resolved(one, definitions) for one in schema.get("anyOf", ()) if one.get("type") != "null"
    ]:
        lists = [one for one in choices if one.get("type") == "array"]  # for "one or several"
        schema = (lists or choices)[0] | schema if lists or len(choices) == 1 else schema
    if inner := schema.get("items") or next(iter(schema.get("prefixItems", ())), None):
        schema = schema | {"items": _resolved(inner, definitions)}
    return schema


def step_settings(step: Json) -> Settings:
    """Those of its kind."""
    model: type[BaseModel] = kind.Settings if (kind := structure.kind_of(step)) else Schema
    return settings_of(model)


def settings_at(file: str, values: Json, path: KeyPath) -> Settings:
    """Of the study, a visit, step, rule, question or summary, or of a condition's changes to a step."""
    if file.startswith(f"{MODELS_FOLDER}/"):
        return settings_of(summaries.Entry if path[1:] else summaries.Whole)
    if file != STUDY_FILE:
        return settings_of(Question if path else Definition)
    scope = path[:2] if path[:1] == ("visits",) else ()
    match path[len(scope) :]:
        case ():
            both = (settings_of(VisitEntry) if scope else {}) | settings_of(Details)
            return {key: setting for key, setting in both.items() if key[0] not in STRUCTURE}
        case ("steps", _):
            return step_settings(structure.at(values, path, {})) | settings_of(StepEntry)
        case ("rules", _):
            return settings_of(Rule)
        case ("conditions", _, name):
            named = (s for s in structure.steps_within(values, scope) if structure.step_name(s) == name)
            return step_settings(next(named, {}))
    return {}
