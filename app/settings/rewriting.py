"""Make a TOML file say new values, changing only the lines that must change."""

import tomllib
from typing import Any

from app.errors import WaryError
from app.settings.statements import KeyPath, Statement, split_assignment, statements
from app.settings.values import Inline, is_tables, notes_in, origins, rewritten, same, written, written_key
from app.steps import Json


def rewrite(text: str, values: Json) -> str:
    """A table in a list takes its notes along when it moves, and away when it is removed."""
    if same(old := tomllib.loads(text), values):
        return text
    file = _File(statements(text and text.replace("\r\n", "\n").removesuffix("\n") + "\n"))
    file.update((), old, values)
    result = "".join(statement.text for statement in file.statements).lstrip("\n")
    try:
        if same(tomllib.loads(result), values):
            return result.replace("\n", "\r\n") if "\r\n" in text else result
    except tomllib.TOMLDecodeError:
        pass
    raise WaryError("This change doesn't fit the way that the file is laid out. Make it in the file itself.")


class _File:
    def __init__(self, found: list[Statement]) -> None:
        self.statements = found

    def update(self, path: KeyPath, old: Any, new: Any) -> None:
        if same(old, new):
            return
        if line := next((s for s in self.statements if s.kind == "assignment" and s.path == path), None):
            key, value, rest = split_assignment(line.text)
            fresh = rewritten(value, old, new)
            homeless = [] if isinstance(old, list) else notes_in(value)
            line.text = "".join(f"{note}\n" for note in homeless) + key + fresh + rest
        elif isinstance(old, dict) and isinstance(new, dict):
            self._update_table(path, old, new)
        elif is_tables(old) and is_tables(new):
            self._update_tables(path, old, new)
        else:
            self._remove(path)
            self._add(path, new)

    def _update_table(self, path: KeyPath, old: Json, new: Json) -> None:
        for key, value in new.items():
            if key in old:
                self.update((*path, key), old[key], value)
            else:
                self._add((*path, key), value)
        for key in old.keys() - new.keys():
            self._remove((*path, key))
        if path and not any(s.kind != "notes" for s in self._within(path)):
            self._add(path, {})

    def _update_tables(self, path: KeyPath, old: list[Json], new: list[Json]) -> None:
        blocks = []
        for place, (values, origin) in enumerate(zip(new, origins(old, new), strict=True)):
            if origin is None:
                blocks.append(_new_table((*path, len(old) + place), values))
            else:
                self.update((*path, origin), old[origin], values)
                blocks.append(self._within((*path, origin)))
        # The tables fill the old ones' places in their new order, so that whatever lies between stays.
        result: list[Statement] = []
        for statement in self.statements:
            if not statement.is_within(path) or statement.path == path:
                result.append(statement)
            elif statement.kind == "header" and len(statement.path) == len(path) + 1:
                taken = len(blocks) if statement.path[-1] == len(old) - 1 else 1
                result += [line for block in blocks[:taken] for line in block]
                del blocks[:taken]
        self.statements = result

    def _within(self, path: KeyPath) -> list[Statement]:
        return [statement for statement in self.statements if statement.is_within(path)]

    def _remove(self, path: KeyPath) -> None:
        """The notes in a list's table go with it. Any other may be about more than what is removed."""
        kept = []
        for statement in self.statements:
            if not statement.is_within(path):
                kept.append(statement)
            elif not any(isinstance(part, int) for part in statement.path[len(path) :]):
                notes = "".join(f"{note}\n" for note in notes_in(statement.text))
                kept.append(Statement("notes", path[:-1], notes))
        self.statements = kept

    def _add(self, path: KeyPath, value: Any) -> None:
        parent = path[:-1]
        under = [s for s in self._within(parent) if s.kind != "notes"]
        beside = [s for s in under if s.kind == "assignment" and len(s.table) <= len(parent)]
        is_inline = isinstance(value[0] if is_tables(value) else value, Inline)
        takes_header = not is_inline and all(s.table == parent for s in beside)  # not among dotted keys
        header = [s for s in under if s.kind == "header" and s.path == parent]
        if isinstance(value, dict) and takes_header:
            self._add_section(parent, _new_table(path, value))
        elif is_tables(value) and takes_header:
            tables = (_new_table((*path, place), values) for place, values in enumerate(value))
            self._add_section(parent, [line for table in tables for line in table])
        elif beside or header or not parent:
            table = beside[-1].table if beside else parent
            place = self.statements.index((header + beside)[-1]) + 1 if header or beside else 0
            line = f"{written_key(path[len(table) :])} = {written(value, wrap=True)}\n"
            self.statements.insert(place, Statement("assignment", path, line, table))
        else:
            self._add_section(parent[:-1], _new_table(parent, {path[-1]: value}))

    def _add_section(self, parent: KeyPath, lines: list[Statement]) -> None:
        """After the last header that it shares a table with, and all that stands under that."""
        while parent and not any(s.kind == "header" for s in self._within(parent)):
            parent = parent[:-1]
        last = self._within(parent)[-1:]
        place = self.statements.index(last[0]) + 1 if last else 0
        self.statements[place:place] = lines


def _new_table(path: KeyPath, values: dict[Any, Any]) -> list[Statement]:
    name = written_key(path)
    file = _File(
        [Statement("header", path, f"\n[[{name}]]\n" if isinstance(path[-1], int) else f"\n[{name}]\n")]
    )
    for key, value in values.items():
        file._add((*path, key), value)
    needs_header = isinstance(path[-1], int) or not values or file.statements[1].kind == "assignment"
    return file.statements if needs_header else file.statements[1:]
