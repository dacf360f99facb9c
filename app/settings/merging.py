"""Join two edits that began from the same file, such as a draft and a change made in the folder meanwhile."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from app.errors import WaryError
from app.settings.files import parse_toml
from app.settings.rewriting import rewrite
from app.settings.values import is_tables, origins, same

ABSENT: Any = object()
Entry = tuple[str, int]  # who brought an entry into a list, and its place there


@dataclass
class Merge:
    """Where the two change one thing differently, `clashed` is set and one of them wins."""

    ours_wins: bool = False
    clashed: bool = False

    def files(self, name: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes | None:
        if base in (ours, theirs) or ours == theirs:
            return theirs if base == ours else ours
        if ours is None or theirs is None or not name.endswith((".toml", ".md")):
            return self._settle(ours, theirs)
        try:
            texts = [content.decode("utf-8-sig") for content in (base or b"", ours, theirs)]
            if name.endswith(".md"):
                return self._text(*texts).encode()
            return rewrite(texts[2], self._values(*(parse_toml(text, name) for text in texts))).encode()
        except (UnicodeDecodeError, WaryError):  # one of them can't be read
            return self._settle(ours, theirs)

    def _settle(self, ours: Any, theirs: Any) -> Any:
        self.clashed = True
        return ours if self.ours_wins else theirs

    def _values(self, base: Any, ours: Any, theirs: Any) -> Any:
        if same(base, ours):
            return theirs
        if same(base, theirs) or same(ours, theirs):
            return ours
        if isinstance(ours, dict) and isinstance(theirs, dict):
            was = base if isinstance(base, dict) else {}
            merged = {
                key: self._values(*(side.get(key, ABSENT) for side in (was, ours, theirs)))
                for key in theirs | ours
            }
            return {key: value for key, value in merged.items() if value is not ABSENT}
        lists: list[Any] = [[] if side is ABSENT else side for side in (base, ours, theirs)]
        if all(side == [] or is_tables(side) for side in lists):
            return self._tables(*lists)
        return self._settle(ours, theirs)

    def _tables(self, base: list[Any], ours: list[Any], theirs: list[Any]) -> list[Any]:
        was = _entries(base, base, "")
        mine, other = _entries(base, ours, "ours"), _entries(base, theirs, "theirs")
        # What both added counts once.
        added = [values for entry, values in other.items() if entry not in was]
        mine = {entry: values for entry, values in mine.items() if entry in was or values not in added}
        shared = [
            [entry for entry in side if entry in mine and entry in other] for side in (was, mine, other)
        ]
        leader, follower = (other, mine) if self._values(*shared) == shared[2] else (mine, other)
        order, place = list(leader), 0
        for entry in follower:
            if entry not in leader:
                while place < len(order) and order[place] not in was:
                    place += 1
                order.insert(place, entry)
            place = order.index(entry) + 1
        merged = (self._values(*(side.get(entry, ABSENT) for side in (was, mine, other))) for entry in order)
        return [values for values in merged if values is not ABSENT]

    def _text(self, base: str, ours: str, theirs: str) -> str:
        lines = _lines(base)
        winner, loser = (
            _edits(lines, text) for text in ((ours, theirs) if self.ours_wins else (theirs, ours))
        )
        others = [edit for edit in loser if edit not in winner]
        apart = [edit for edit in others if all(edit[1] < start or end < edit[0] for start, end, _ in winner)]
        self.clashed |= apart != others
        for start, end, new in sorted(winner + apart, reverse=True):
            lines[start:end] = new
        ending = "\r\n" if "\r\n" in theirs else "\n"
        return "".join(line + ending for line in lines)


def _lines(text: str) -> list[str]:
    """Unlike `splitlines`, this leaves alone the other breaks that come with pasting."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _entries(base: list[Any], side: list[Any], name: str) -> dict[Entry, Any]:
    places = enumerate(origins(base, side))
    return {((name, place) if origin is None else ("", origin)): side[place] for place, origin in places}


def _edits(lines: list[str], text: str) -> list[tuple[int, int, list[str]]]:
    """Each gives the stretch of the old lines that is replaced, and the lines that replace it."""
    new = _lines(text)
    found = SequenceMatcher(None, lines, new).get_opcodes()
    return [(start, end, new[first:last]) for kind, start, end, first, last in found if kind != "equal"]
