"""Numbers as the console and the command line show them."""

from datetime import UTC, datetime


def duration(minutes: float | None) -> str:
    if minutes is None:
        return "–"
    if minutes < 1:
        return f"{60 * minutes:.0f} s"
    if minutes < 120:
        return f"{minutes:.{int(minutes < 10)}f} min"
    return f"{minutes / 60:.1f} h"


def money(amount: float, symbol: str) -> str:
    return f"{symbol}{amount:,.2f}"


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"


def counted(count: int, one: str = "person", many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or ('people' if one == 'person' else one + 's')}"
