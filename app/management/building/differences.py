"""How two versions of a study's file differ, in the words of the console's forms."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, Literal

from app.errors import WaryError
from app.management.building import structure
from app.management.building.catalogue import LABELS, Setting, Settings, settings_at
from app.management.building.structure import at
from app.questionnaires.custom import FOLDER
from app.settings.statements import KeyPath
from app.settings.values import is_tables, origins, same, written
from app.steps import Json
from app.study.loading import STUDY_FILE
from app.study.schema import ONLY_VISIT
from app.tasks.own.manifest import MODELS_FOLDER
from app.tasks.own.summaries import summaries_in

NOUNS = {"steps": "step", "rules": "rule", "visits": "visit", "items": "question"}
NOT_SET = "not set"
CONTEXT_WORDS = 12
LONGEST_COMPARED = 20_000  # words
Piece = tuple[Literal["same", "removed", "added"], str]


@dataclass(frozen=True)
class Difference:
    kind: Literal["added", "removed", "changed", "moved"]
    subject: str
    place: str = ""
    before: str = ""
    after: str = ""


def name_of(key: str | int, entry: Json) -> str:
    """Of an entry in the list that has this key."""
    if key == "items":
        return f"“{entry.get('text', '')!s:.70}”"
    return structure.step_name(entry) if key == "steps" else str(entry.get("name", ""))


def place_of(values: Json, path: KeyPath) -> str:
    """Such as "Visit second, step bart"."""
    parts = [f"visit {ONLY_VISIT}"] * bool(path[:1] == ("steps",) and values.get("visits"))
    for n, key in enumerate(path[:-1]):
        if key == "items":
            parts.append(f"question {int(path[n + 1]) + 1}")
        elif key in NOUNS:
            parts.append(f"{NOUNS[str(key)]} {name_of(key, at(values, path[: n + 2], {}))}")
        elif key == "conditions":
            parts += [f"condition {path[n + 1]}", *(f"step {step}" for step in path[n + 2 :])]
            break
    text = ", ".join(parts)
    return text[:1].upper() + text[1:]


def in_words(value: Any, setting: Setting | None = None) -> str:
    if value is None and setting and (default := setting.schema.get("default")) not in (None, "", [], {}):
        return f"{in_words(default, setting)} (the default)"
    if isinstance(value, list) and value:
        entries = [in_words(entry, setting) for entry in value]
        return ("; " if any("," in entry for entry in entries) else ", ").join(entries)
    if isinstance(value, dict) and value:
        return ", ".join(f"{name} {in_words(inner)}" for name, inner in value.items())
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value in (None, "", [], {}):
        return NOT_SET
    if setting and setting.schema.get("format") == "money" and isinstance(value, int | float):
        return f"{value:.2f}"
    labels = LABELS.get(setting.schema.get("options", ""), {}) if setting else {}
    return labels.get(value, value) if isinstance(value, str) else written(value)


def summary(file: str, values: Json, path: KeyPath, besides: str = "") -> list[str]:
    """The settings that a table gives, each with its label. `besides` is a value that has been said."""
    table, settings = at(values, path, {}), settings_at(file, values, path)
    return [
        f"{setting.label}: {in_words(value, setting)}"
        for key, setting in settings.items()
        if key[0] not in ("kind", "name", "text") and "properties" not in setting.schema
        if (value := at(table, key)) not in (None, "", [], {}, besides) and not is_tables(value)
    ]


def of_file(name: str, old: str, new: str) -> tuple[list[Difference], list[Piece]]:
    """Setting by setting where that can be done, and otherwise word by word."""
    if name == STUDY_FILE or name.startswith(f"{FOLDER}/"):
        with suppress(WaryError):
            before, after = structure.parsed(name, old), structure.parsed(name, new)
            if found := list(_Comparison(name, after).table(before, after, ())):
                places = list(dict.fromkeys(["", *(one.place for one in found)]))
                return sorted(found, key=lambda one: places.index(one.place)), []
    if name.startswith(f"{MODELS_FOLDER}/"):
        with suppress(WaryError):
            if found := list(_of_summaries(*(_described(name, text) for text in (old, new)))):
                return found, []
    return [], _of_text(old, new)


def _described(name: str, text: str) -> dict[str, str]:
    """What a file of summaries says, by subject."""
    if not text:
        return {}
    declared = summaries_in(structure.parsed(name, text), name)
    said = {"Rows that are trials": str(declared.rows) or "all", "The task's name": declared.title}
    for key, one in declared.summaries.items():
        more = [f"people {word} {limit:g} are left out" for word, limit in one.limits.items()]
        more += [f"the report calls it “{one.label}”"] * bool(one.label)
        said[f"The summary {key}"] = "; ".join([one.meaning, *more])
    return {subject: text for subject, text in said.items() if text}


def _of_summaries(old: dict[str, str], new: dict[str, str]) -> Iterator[Difference]:
    for subject in new | old:
        if subject not in new:
            yield Difference("removed", subject)
        elif (before := old.get(subject, "")) != new[subject]:
            yield Difference("changed" if before else "added", subject, "", before, new[subject])


@dataclass
class _Comparison:
    file: str
    new: Json

    def table(self, old: Json, new: Json, path: KeyPath) -> Iterator[Difference]:
        """`path` leads to the new table."""
        settings = settings_at(self.file, self.new, path)
        holds_lists = not path or path[-2] == "visits"
        for key in new | old:
            before, after = old.get(key), new.get(key)
            if holds_lists and key in NOUNS:
                yield from self._list(before or [], after or [], (*path, key))
            elif holds_lists and key == "conditions" and self.file == STUDY_FILE:
                yield from self._conditions(before or {}, after or {}, (*path, key))
            else:
                yield from self._settings(settings, path, _leaves((key,), before, after))

    def _settings(
        self, settings: Settings, path: KeyPath, changed: Iterator[tuple[KeyPath, Any, Any]]
    ) -> Iterator[Difference]:
        # What a visit or a condition leaves out is as in the rest of the study, whatever its default.
        is_inherited = "conditions" in path or path[-2:-1] == ("visits",)
        for key, *sides in changed:
            setting, parent = settings.get(key), settings.get(key[:-1])
            label = setting.label if setting else f"{parent.label if parent else ''} {key[-1]}".strip()
            usual = setting.schema.get("default") if setting and not is_inherited else None
            if not same(*(usual if one is None else one for one in sides)):
                was, now = (in_words(one, None if one is None and is_inherited else setting) for one in sides)
                place = place_of(self.new, path)
                if was == NOT_SET:
                    yield Difference("added", label, place, after=now)
                else:
                    yield Difference("changed", label, place, was, now)

    def _list(self, old: list[Json], new: list[Json], path: KeyPath) -> Iterator[Difference]:
        key, found = str(path[-1]), origins(old, new)
        place = place_of(self.new, path)
        for number, origin in enumerate(found):
            # One step that took another's place is not that step, changed.
            if key == "steps" and origin is not None and not _is_same_step(old[origin], new[number]):
                found[number] = None
        for number, entry in enumerate(old):
            if number not in found:
                yield Difference("removed", f"The {NOUNS[key]} {name_of(key, entry)}", place)
        for number, (entry, origin) in enumerate(zip(new, found, strict=True)):
            if origin is None:
                said = " · ".join(summary(self.file, self.new, (*path, number), name_of(key, entry)))
                yield Difference("added", f"The {NOUNS[key]} {name_of(key, entry)}", place, after=said)
                lists = {inner: value for inner, value in entry.items() if inner in (*NOUNS, "conditions")}
                yield from self.table({}, lists, (*path, number)) if key == "visits" else ()
            elif not same(old[origin], entry):
                yield from self.table(old[origin], entry, (*path, number))
        kept = [origin for origin in found if origin is not None]
        if kept != sorted(kept):
            orders = (
                ", ".join(name_of(key, old[origin]) for origin in order) for order in (sorted(kept), kept)
            )
            yield Difference("moved", f"The order of the {NOUNS[key]}s", place, *orders)

    def _conditions(self, old: Json, new: Json, path: KeyPath) -> Iterator[Difference]:
        place = place_of(self.new, path[:-1])
        for name in new | old:
            if (name in old) != (name in new):
                yield Difference("added" if name in new else "removed", f"The condition {name}", place)
            before, after = old.get(name, {}), new.get(name, {})
            for step in after | before if name in new else ():
                yield from self.table(before.get(step, {}), after.get(step, {}), (*path, name, step))


def _is_same_step(old: Json, new: Json) -> bool:
    return structure.step_name(old | {"name": None}) == structure.step_name(new | {"name": None})


def _leaves(path: KeyPath, old: Any, new: Any) -> Iterator[tuple[KeyPath, Any, Any]]:
    if all(side is None or isinstance(side, dict) for side in (old, new)):
        for key in (new or {}) | (old or {}):
            yield from _leaves((*path, key), at(old, (key,)), at(new, (key,)))
    elif not same(old, new):
        yield path, old, new


def _of_text(old: str, new: str) -> list[Piece]:
    """Word by word, with long unchanged stretches shortened."""
    before, after = (re.findall(r"\s+|\S+[^\S\n]*", text.replace("\r\n", "\n")) for text in (old, new))
    if len(before) + len(after) > LONGEST_COMPARED:
        return [("same", "This page is too long to show its changes word by word.")]
    pieces: list[Piece] = []
    for kind, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            pieces += [("removed", "".join(before[start:end])), ("added", "".join(after[first:last]))]
        elif len(words := before[start:end]) > 3 * CONTEXT_WORDS:
            lead, tail = words[:CONTEXT_WORDS] * bool(start), words[-CONTEXT_WORDS:] * (end < len(before))
            pieces.append(("same", "".join([*lead, "… ", *tail])))
        else:
            pieces.append(("same", "".join(words)))
    return [piece for piece in pieces if piece[1]]
