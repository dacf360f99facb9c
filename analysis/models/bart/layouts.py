"""Balloons from the tables of Wary, hBayesDM, PsychoPy and BIDS."""

import numpy as np
import pandas as pd

from app.tabular import Table

MAX_PUMPS = 1000
PUMP, BANK, BURST = ("accept", "pump"), ("cashout", "bank"), ("explode", "burst")


def one_row_a_balloon(table: Table) -> tuple[Table, pd.DataFrame]:
    """The rows that stand for balloons, and their participant, block, trial, pumps and burst."""
    if "pumps" not in table and "action" in table:
        return _from_events(table)
    table.require("pumps")
    loops = [column for column in table.columns if column.endswith(".thisn")]
    if loops:
        table = _without_psychopy_extras(table, loops)
    rows = pd.DataFrame({"participant": table.text("participant"), "block": _blocks(table)})
    if loops and "trial" not in table:
        counters = {table.headers[loop]: table.text(loop, missing=True) for loop in loops}
        counters = {name: values for name, values in counters.items() if (values != "").any()}
        table.unique(_identity(table, rows) | counters, "For several sessions, add --columns block=session.")
        rows["trial"] = rows.groupby(["participant", "block"]).cumcount() + 1
    else:
        rows["trial"] = table.numbers("trial", 0, whole=True)
        hint = "" if "block" in table else "If trials restart in each block, add --columns block=NAME."
        table.unique(_identity(table, rows) | {"trial": rows.trial}, hint)

    rows["pumps"] = table.numbers("pumps", 0, MAX_PUMPS, whole=True).astype(int)
    if "burst" not in table and "cash" in table:
        table.notes.append(
            "There is no burst column, so a balloon that was pumped and paid 0 cash has burst."
        )
        rows["burst"] = ((table.numbers("cash", 0) == 0) & (rows.pumps > 0)).astype(int)
    else:
        rows["burst"] = table.flags("burst").astype(int)
    table.refuse(rows.burst > rows.pumps, "pumps", "but the balloon burst. Count the pump that burst it.")
    return table, rows


def _blocks(table: Table) -> np.ndarray:
    return table.text("block") if "block" in table else np.full(len(table), "1", dtype=object)


def _identity(table: Table, rows: pd.DataFrame) -> dict[str, pd.Series]:
    return {name: rows[name] for name in ("participant", "block") if name in table}


def _without(table: Table, unwanted: np.ndarray, what: str) -> Table:
    if unwanted.any():
        table.notes.append(f"Left out {what}: {unwanted.sum():,}.")
    return table.subset(~unwanted)


def _without_psychopy_extras(table: Table, loops: list[str]) -> Table:
    """PsychoPy writes a row for every screen, and counts each loop's trials in `<loop>.thisN`."""
    extra = table.blank("pumps") & (table.blank("burst") if "burst" in table else True)
    for loop in loops:
        if "prac" in loop:
            extra |= ~table.blank(loop)
    return _without(table, extra, "rows of practice and instructions")


def _from_events(table: Table) -> tuple[Table, pd.DataFrame]:
    """BIDS has a row for each pump, and one more when the balloon bursts or is banked."""
    if "trial_type" in table:
        control = pd.Series(table.text("trial_type", missing=True)).str.lower().str.startswith("control")
        table = _without(table, control.to_numpy(bool), "rows of control balloons")
    action = pd.Series(table.text("action")).str.lower()
    table.refuse(~action.isin([*PUMP, *BANK, *BURST]), "action", "but it must be ACCEPT, CASHOUT or EXPLODE.")
    events = pd.DataFrame(
        {
            "participant": table.text("participant"),
            "block": table.text("block") if "block" in table else table.files,  # a file is a run
            "trial": table.numbers("trial", 0, whole=True),
        }
    )
    if "onset" in table:
        run = {"participant": events.participant, "file": table.files}
        table.unique(run | {"onset": table.numbers("onset"), "action": action})
    ending = ~action.isin(PUMP)
    counts = pd.DataFrame({"pumps": ~ending, "burst": action.isin(BURST), "endings": ending})
    totals = counts.groupby([events[name] for name in events]).transform("sum")
    table.refuse(ending & (totals.endings > 1), "action", "but that balloon has another ending.")
    table.refuse(ending & (totals.burst > totals.pumps), "action", "but that balloon was never pumped.")
    if unfinished := len(events[totals.endings == 0].drop_duplicates()):
        table.notes.append(f"Left out balloons that were neither burst nor banked: {unfinished:,}.")
    return table.subset(ending), events.join(totals[["pumps", "burst"]])[ending].reset_index(drop=True)
