"""Which of a form's items a person is shown.

The server decides, page by page. So an item begins a new page if it depends on an answer from the same one.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from app.questionnaires.form import Form, Item, Section, Value
from app.steps import Fact, Facts, FactValue


class Branching:
    def __init__(self, form: Form) -> None:
        self.form = form

    @cached_property
    def watched(self) -> set[str]:
        """The facts that the items' conditions look at."""
        return {name for item in self.form.items if item.when for name in item.when.names}

    @cached_property
    def own(self) -> set[str]:
        return {name for item in self.form.items for name in self._names(item)}

    def _names(self, item: Item) -> tuple[str, str]:
        name = self.form.fact_name(item.name)
        return name, f"{self.form.name}.{name}"

    def check(self, earlier: Mapping[str, Fact]) -> None:
        known = {name: fact for name, fact in earlier.items() if name not in self.own}
        for place, item in enumerate(self.form.items, 1):
            if item.when:
                item.when.check(known, f"{self.form.name}.toml, item {place}")
            if fact := item.fact():
                known |= dict.fromkeys(self._names(item), fact)

    def pages(self, most: int) -> list[Section]:
        return [
            page for whole in self.form.sections for part in self._split(whole) for page in part.pages(most)
        ]

    def _split(self, section: Section) -> Iterator[Section]:
        items: list[Item] = []
        unanswered: set[str] = set()
        for item in section.items:
            if item.when and item.when.names & unanswered:
                yield Section(section.instructions, tuple(items))
                items, unanswered = [], set()
            items.append(item)
            unanswered.update(self._names(item))
        yield Section(section.instructions, tuple(items))

    def learned(self, items: Sequence[Item], stored: Mapping[str, Value]) -> dict[str, FactValue]:
        """What a page adds to the watched facts. An item that was not shown is blank."""
        if not self.watched:
            return {}
        return {
            name: item.exported(stored[item.name]) if item.name in stored else None
            for item in items
            for name in self._names(item)
            if name in self.watched
        }


def shown_places(page: Section, known: Facts) -> list[int]:
    return [place for place, item in enumerate(page.items) if not item.when or item.when.holds(known)]


def shown_items(page: Section, known: Facts) -> list[Item]:
    return [page.items[place] for place in shown_places(page, known)]
