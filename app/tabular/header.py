"""Finding the row of column names, and matching their names to ours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from app.errors import WaryError

SEARCHED_ROWS = 50


def column_key(name: object) -> str:
    """A column's name with letter case and spacing ironed out: `Top Safe` is `top_safe`."""
    return re.sub(r"[\s_-]+", "_", str(name).strip().casefold())


def listed(names: Sequence[str], most: int = 80) -> str:
    shown = ", ".join(name[:40] for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


@dataclass(frozen=True)
class Naming:
    """What a caller expects the columns to be called."""

    expected: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)  # the user's choice: ours to theirs
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)  # other programs' names for ours

    def known(self) -> set[str]:
        others = (alias for aliases in self.aliases.values() for alias in aliases)
        return {column_key(name) for name in (*self.expected, *self.columns.values(), *self.aliases, *others)}

    def find_header(self, rows: Sequence[Sequence[str]]) -> tuple[tuple[int, int], int]:
        """How much the likeliest row looks like column names, and its index.

        That is the row with the most known names, or else the first that is not as sparse as a title.
        """
        known = self.known()
        filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
        widest = max(filled, default=0)
        ranks = [
            (len(known.intersection(map(column_key, row))), 2 * count > widest, -index)
            for index, (row, count) in enumerate(zip(rows, filled, strict=True))
        ]
        if not widest:
            return (0, 0), 0
        matches, _, index = max(ranks)
        return (matches, filled[-index]), -index

    def names(self, header: Sequence[str], source: str) -> list[str]:
        """Our name for each column."""
        theirs = [column_key(cell) or f"column_{number}" for number, cell in enumerate(header, start=1)]
        chosen = {column_key(their): column_key(our) for our, their in self.columns.items()}
        for our, their in self.columns.items():
            if column_key(their) not in theirs:
                raise WaryError(
                    f"{source} has no column “{their}” (from --columns {our}={their}). "
                    f"Its columns are: {listed([cell for cell in header if cell.strip()])}."
                )
        taken = set(chosen.values())
        names = [chosen.get(name, f"{name}_unused" if name in taken else name) for name in theirs]
        for our, aliases in self.aliases.items():
            found = [key for key in map(column_key, aliases) if key in names and key not in taken]
            if found and our not in names:
                names = [our if name == found[0] else name for name in names]
        return names
