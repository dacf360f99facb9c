"""The order of visits, and the names of what is measured at several."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from app.tabular import column_key

ONLY_VISIT = "1"  # of data that name none
# Where a word of a name begins like this, it says more than the order of rows or files.
STAGES = ("screen", "pre|baseline|before|first|test$", "mid", "post|after|retest|second", "follow_?up|third")
BASELINE = 1


def slug(visit: str) -> str:
    """Safe in the name of a column or a file."""
    return re.sub(r"\W", "_", column_key(visit))


def at(name: str, visit: str) -> str:
    return f"{name}_at_{slug(visit)}"


def in_words(visit: str) -> str:
    """For use in a sentence: “visit 2”, but “the second visit”."""
    if "visit" in visit.lower():
        return visit
    return f"visit {visit}" if len(visit) < 3 or re.search(r"\d", visit) else f"the {visit} visit"


def in_order(visits: Iterable[str]) -> list[str]:
    """By words such as pre and post, then by numbers if nothing else differs, or else as they come."""
    stages: dict[int, list[str]] = defaultdict(list)
    for name in (names := list(dict.fromkeys(visits))):
        found = (stage for stage, words in enumerate(STAGES) if re.search(f"(^|_)({words})", slug(name)))
        stages[max(found, default=-1)].append(name)
    others = stages.pop(-1, [])
    # Week 4 follows a baseline, but may lie on either side of a visit called post.
    if others and not (_numbered_alike(others) and max(stages, default=0) <= BASELINE):
        return names
    parts = [*(stages[stage] for stage in sorted(stages)), others]
    return [name for part in parts for name in _by_numbers(part)]


def _numbered_alike(names: Sequence[str]) -> bool:
    shapes = {re.sub(r"\d+", "0", name) for name in names}
    return len(shapes) == 1 and "0" in shapes.pop()


def _by_numbers(names: Sequence[str]) -> Sequence[str]:
    if not _numbered_alike(names):
        return names
    return sorted(names, key=lambda name: [float(digits) for digits in re.findall(r"\d+", name)])


def nearest_first(visit: str, visits: Sequence[str]) -> list[str]:
    """Where to look for what was not asked at this visit: back in time, and then ahead."""
    place = visits.index(visit)
    return [*visits[place::-1], *visits[place + 1 :]]


def sources(columns: Iterable[str], visit: str, visits: Sequence[str]) -> dict[str, str]:
    """For each name that has a column at several visits, the column that goes with this one."""
    return {
        column.removesuffix(at("", other)): column
        for other in reversed(nearest_first(visit, visits))
        for column in list(columns)
        if column.endswith(at("", other))
    }


def origin(column: str, visits: Sequence[str]) -> tuple[str, str]:
    """The reverse of `at`. A column of no particular visit has "" for it."""
    for visit in visits:
        if column.endswith(at("", visit)):
            return column.removesuffix(at("", visit)), visit
    return column, ""
