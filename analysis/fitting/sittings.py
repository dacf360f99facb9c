"""A table of trials parted into sittings: one step of the task at one visit."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.fitting.visit_names import ONLY_VISIT, in_order, slug
from app.errors import WaryError
from app.tabular import Table, column_key
from app.tabular.header import listed

MOST_VISITS = 20
FEW_TIMES = 5  # With more, `time` is a clock.
LIKE_A_VISIT = re.compile(
    r"(visit|ses|sess|session|sitting|wave|time_?point|occasion|day|week)(_?(id|no|nr|num|number|name))?|time"
)


@dataclass(frozen=True)
class Sitting:
    visit: str
    step: str
    rows: Table


def visits_of(table: Table) -> np.ndarray:
    return table.text("visit") if "visit" in table else np.full(len(table), ONLY_VISIT, dtype=object)


def split(table: Table, order: Sequence[str], by_step: bool) -> list[Sitting]:
    """In the `order` of visits, if that is known."""
    visits = visits_of(table)
    steps = table.text("step") if by_step else np.full(len(table), "", dtype=object)
    names = in_order(pd.unique(visits))
    _check_names(table, names, order)
    return [
        Sitting(visit, step, table if (own := here & (steps == step)).all() else table.subset(own))
        for visit in dict.fromkeys([*order, *names])
        for here in [visits == visit]
        for step in pd.unique(steps[here])
    ]


def _check_names(table: Table, visits: Sequence[str], declared: Sequence[str]) -> None:
    if len(visits) > MOST_VISITS:
        raise WaryError(
            f"{table.source} has {len(visits):,} different visits ({listed(visits, 3)}), and the limit is "
            f"{MOST_VISITS}. Name them alike for everyone, such as 1 and 2. If the column means something "
            f"else, add --columns other={table.headers['visit']}."
        )
    for one, other in combinations(visits, 2):
        if slug(one) == slug(other) or (not declared and _bare(one) == _bare(other)):
            raise WaryError(f"{table.source} has the visits “{one}” and “{other}”. Spell them one way.")


def _bare(visit: str) -> list[str]:
    """What is left of a name without its spacing, punctuation and idle zeros: T1, “t 01” and “T1.0”."""
    plain = re.sub(r"(?<=\d)[.,]0+$", "", unicodedata.normalize("NFKC", visit).casefold())
    parts = re.findall(r"^-(?=\d)|\d+|[^\W\d_]", plain)
    return [part.lstrip("0") for part in parts]


def choose(sittings: Sequence[Sitting], visits: Sequence[str], steps: Sequence[str]) -> dict[str, Sitting]:
    """Those asked for, in the order asked, by the shortest names that tell them apart."""
    for kind, wanted in (("step", steps), ("visit", visits)):
        known = list(dict.fromkeys(getattr(one, kind) for one in sittings))
        if absent := [name for name in wanted if name not in known]:
            raise WaryError(f"This task has no {kind} “{absent[0]}”. Choose from: {listed(known)}.")
        if wanted:
            sittings = [
                one for name in dict.fromkeys(wanted) for one in sittings if getattr(one, kind) == name
            ]
    counts = Counter(one.visit for one in sittings)
    if not visits and steps:
        sittings = [one for visit in counts for one in sittings if one.visit == visit]
    if len(counts) == len(sittings):
        return {one.visit: one for one in sittings}
    if not steps:
        names = listed(list(dict.fromkeys(one.step for one in sittings)))
        raise WaryError(
            f"This task was run in several steps. Choose one with --step: {names}. Give the option for "
            "each of them to compare them as visits."
        )
    return {one.step if len(counts) == 1 else f"{one.visit} {one.step}": one for one in sittings}


def pooling_notes(table: Table) -> list[str]:
    """Columns that look like visits by another name, but will not be fitted apart."""
    if "participant" not in table:
        return []
    people = table.frame.participant
    return [
        f"Some people have several values of “{heading}”, which are pooled as one sitting. If they are "
        f"visits, give --columns visit={heading} to fit them apart."
        for name, heading in table.headers.items()
        if name != "visit"
        and LIKE_A_VISIT.fullmatch(column_key(heading))
        and (values := table.frame[name].mask(table.frame[name] == "")).groupby(people).nunique().max() > 1
        and (column_key(heading) != "time" or values.nunique() <= FEW_TIMES)
    ]
