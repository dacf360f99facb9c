"""A form's fields, made from settings: what each shows of a value, and how it changes that."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from werkzeug.datastructures import MultiDict

from app.console.building import typed
from app.console.building.options import SOURCES, Options, options_of
from app.management.building.catalogue import Setting, Settings
from app.management.building.differences import in_words
from app.management.building.structure import at, dotted, listed
from app.settings.statements import KeyPath
from app.settings.values import written
from app.steps import Json

Widget = Literal[
    "text", "paragraphs", "number", "switch", "menu", "boxes", "lines", "numbers", "pairs", "raw"
]
YES_OR_NO = {"true": "Yes", "false": "No"}
STRAY = "Wary has no such setting here. Empty the box to remove it."


@dataclass(frozen=True)
class Field:
    """An empty one leaves its key out of the file."""

    table: KeyPath  # which stays, however empty
    key: KeyPath
    setting: Setting
    widget: Widget
    options: Options = field(default_factory=dict)
    unset: str = ""  # what holds while it is empty
    default: Any = None  # where it shows the default itself, and so is never empty

    @property
    def path(self) -> KeyPath:
        return self.table + self.key

    @property
    def name(self) -> str:
        return dotted(self.path)

    def is_set(self, values: Json) -> bool:
        return at(values, self.path) is not None

    def texts(self, values: Json) -> list[str]:
        """The text in it, or its chosen options."""
        if (value := at(values, self.path, self.default)) is None:
            return []
        if self.widget == "pairs" and isinstance(value, dict):
            shown = _text if "type" in self.setting.schema["additionalProperties"] else written
            return _tidy(["\n".join(f"{name} = {shown(inner)}" for name, inner in value.items())])
        entries = [written(value)] if self.widget == "raw" else list(map(_text, listed(value)))
        if self.widget != "boxes":
            entries = [("\n" if self.widget == "lines" else ", ").join(entries)]
        return _tidy(entries) if self.widget != "switch" or value else []

    def said(self, values: Json) -> str:
        """For reading, with its options' labels."""
        value = at(values, self.path, self.setting.schema.get("default"))
        return in_words([self.options.get(str(one)) or in_words(one, self.setting) for one in listed(value)])

    def read(self, texts: list[str]) -> Any:
        schema, inner = self.setting.schema, self.setting.schema.get("items", {})
        if self.widget == "switch":
            return None if bool(texts) == bool(self.default) else bool(texts)
        if not texts:
            return [] if self.widget == "boxes" and self.default else None
        if self.widget == "pairs":
            return typed.pairs_in(texts[0], schema["additionalProperties"])
        if self.widget in ("lines", "numbers"):
            texts = (
                _tidy(texts[0].split("\n")) if self.widget == "lines" else typed.numbers_in(texts[0], inner)
            )
        if self.widget in ("boxes", "lines", "numbers"):
            return [typed.value_of(text, inner) for text in texts]
        return typed.any_value(texts[0]) if self.widget == "raw" else typed.value_of(texts[0], schema)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else written(value)


def _tidy(texts: Iterable[str]) -> list[str]:
    return [text for given in texts if (text := given.replace("\r\n", "\n").strip())]


def _widget(schema: Json, has_options: bool) -> Widget:
    kind, inner = schema.get("type"), schema.get("items", {}).get("type")
    if has_options:
        return "boxes" if kind == "array" else "menu"
    if kind == "array" and inner in ("string", "integer", "number"):
        return "lines" if inner == "string" else "numbers"
    if isinstance(schema.get("additionalProperties"), dict):
        return "pairs"
    if kind == "string":
        return "paragraphs" if schema.get("format") == "paragraphs" else "text"
    widgets: dict[Any, Widget] = {"boolean": "switch", "integer": "number", "number": "number"}
    return widgets.get(kind, "raw")


def fields_of(
    settings: Settings, values: Json, table: KeyPath, inherited: Json | None = None
) -> Iterator[Field]:
    """`inherited` has what the keys are where this table doesn't set them."""
    for key, setting in settings.items():
        if "properties" in (schema := setting.schema):
            continue
        options = options_of(schema, values, table)
        if options is not None and isinstance(inner := schema.get("additionalProperties"), dict):
            given = at(values, table + key)
            names = [*options, *(given if isinstance(given, dict) else ())]
            each = {(*key, name): Setting(f"{setting.label} {name}", setting.help, inner) for name in names}
            yield from fields_of(each, values, table, inherited)
            continue
        if inherited is not None:
            setting = replace(setting, required=False)
            options = YES_OR_NO if schema.get("type") == "boolean" else options
        made = Field(table, key, setting, _widget(schema, options is not None), options or {})
        usual = at(inherited, key, schema.get("default"))
        if inherited is None and made.widget in ("switch", "menu", "boxes"):
            made = replace(made, default=usual)
        elif usual not in (None, "", [], {}):
            made = replace(made, unset=made.options.get(_text(usual)) or in_words(usual, setting))
        if source := schema.get("suggestions"):
            made = replace(made, options=SOURCES[source](values, table))
        elif options is not None:  # a value that is no longer on offer is shown, not dropped
            made = replace(made, options=options | {t: t for t in made.texts(values) if t not in options})
        yield made


def stray_fields(
    settings: Settings, values: Json, table: KeyPath, besides: Iterable[str] = ()
) -> list[Field]:
    """For keys in the file that are no settings, so that they can be cleared."""
    given = at(values, table, {})
    keys: list[KeyPath] = [(key,) for key in given if key not in besides]
    for key in list(keys):
        if key in settings and "properties" in settings[key].schema and isinstance(given[key[0]], dict):
            keys += [(*key, inner) for inner in given[key[0]]]
    return [Field(table, key, Setting(dotted(key), STRAY, {}), "raw") for key in keys if key not in settings]


def fill(values: Json, fields: Iterable[Field], form: MultiDict[str, str]) -> None:
    """Only what was edited is changed, so that the rest stays as the file has it."""
    for one in (one for one in fields if one.name in form):
        texts, shown = _tidy(form.getlist(one.name)), one.texts(values)
        if one.widget == "text":  # a browser drops its line breaks
            shown = [text.replace("\n", "") for text in shown]
        if sorted(texts) != sorted(shown):
            _put(values, one, one.read(texts))


def _put(values: Json, one: Field, value: Any) -> None:
    tables: list[Any] = [values]
    for part in one.path[:-1]:
        if not isinstance(at(tables[-1], (part,)), dict | list):
            tables[-1][part] = {}
        tables.append(tables[-1][part])
    if value is not None:
        tables[-1][one.path[-1]] = value
        return
    for depth in range(len(one.path) - 1, len(one.table) - 1, -1):
        tables[depth].pop(one.path[depth], None)
        if tables[depth]:
            break
