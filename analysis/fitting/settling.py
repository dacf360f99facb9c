"""Reading on past each problem in a table, so that one message lists them all with the option for each."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.fitting.repeats import CHOICES, examples, find_repeats
from analysis.fitting.sittings import pooling_notes
from app.errors import WaryError
from app.tabular import Table
from app.tabular.folders import fault_lines
from app.tabular.formats import counted
from app.tabular.header import listed
from app.tabular.table import BadRows, RepeatedRows

MOST_PROBLEMS = 20


@dataclass(frozen=True)
class Choices:
    """What the researcher has said to do where a table leaves a choice."""

    repeats: str | None = None
    skip_faulty: bool = False

    def __post_init__(self) -> None:
        if self.repeats not in (None, *CHOICES):
            raise WaryError(f"--repeats must be one of {', '.join(CHOICES)}, not “{self.repeats}”.")


class Unsettled(WaryError):
    def __init__(self, problems: Iterable[str]) -> None:
        self.problems = list(dict.fromkeys(problems))
        lines = [
            f"{number}. {one}".replace("\n", "\n   ") for number, one in enumerate(self.problems, start=1)
        ]
        several = "\n".join([f"There are {len(lines)} things to settle.", *lines])
        super().__init__(several if len(lines) > 1 else self.problems[0])


def file_problems(table: Table, choices: Choices) -> list[str]:
    if not table.faults or choices.skip_faulty:
        return []
    files = counted(len(table.faults), "file")
    return [
        "\n".join(
            [*fault_lines(table.faults), f"Correct the {files}, or add --skip-faulty to go on without."]
        )
    ]


def read_settled(
    table: Table, read: Callable[[Table], pd.DataFrame], choices: Choices
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The trials, and who was left out for a faulty row. Notes go to `table`."""
    problems: list[str] = []
    faulty: dict[str, str] = {}
    frame, rest = pd.DataFrame({"participant": []}), table
    while len(rest) and len(problems) < MOST_PROBLEMS:
        attempt = replace(rest, notes=[])
        try:
            frame = read(attempt)
        except RepeatedRows as error:
            rest = rest.subset(
                ~_among(rest, error.table, _settle_repeats(error, choices, table.notes, problems))
            )
        except BadRows as error:
            rest = rest.subset(~_settle_faults(error, rest, choices, faulty, problems))
        except WaryError as error:
            problems.append(str(error))
            break
        else:
            table.notes.extend([*pooling_notes(rest), *attempt.notes])
            break
    if problems:
        raise Unsettled(problems)
    return frame, faulty


def _settle_repeats(
    error: RepeatedRows, choices: Choices, notes: list[str], problems: list[str]
) -> np.ndarray:
    found = find_repeats(error, choices.repeats or "first")
    copies, others = (
        f"{len(places):,} ({examples(error, places)})" for places in (found.identical, found.superseded)
    )
    restarts = f" Started again: {listed(found.restarted, 8)}." * bool(found.restarted)
    if len(found.identical):
        notes.append(f"Left out rows that are identical copies of others: {copies}.")
    if len(found.superseded) and choices.repeats:
        notes.append(f"Left out repeated rows, keeping the {choices.repeats}: {others}.{restarts}")
    elif len(found.superseded):
        lines = [str(error), *pooling_notes(error.table)]
        lines += [f"Repeats that are identical, and will be left out: {copies}."] * bool(len(found.identical))
        lines.append(f"Repeats that differ: {others}, in {listed(found.differing, 6)}.{restarts}")
        longest = ", or --repeats longest for each person's fullest attempt" * bool(restarts)
        lines.append(f"To keep one of each, add --repeats first or --repeats last{longest}.")
        if restarts and len(set(error.table.files)) > 1:
            lines.append(
                "If each file is another person, block or visit, add --columns participant=file, block=file "
                "or visit=file. For subfolders, write folder in place of file."
            )
        elif not error.table.headers["participant"]:
            lines.insert(1, "If the file holds several people, add --columns participant=NAME.")
        elif restarts:
            lines.append("If they are visits, and a column says which, add --columns visit=NAME instead.")
        problems.append("\n".join(lines))
    return np.concatenate([found.identical, found.superseded])


def _settle_faults(
    error: BadRows, table: Table, choices: Choices, faulty: dict[str, str], problems: list[str]
) -> np.ndarray:
    """A person goes whole, since a gap would pass for trials from which they learnt nothing."""
    everyone, bad = (
        pd.Series(table.text("participant", missing=True)),
        _among(table, error.table, error.found),
    )
    people = list(everyone[bad].unique())
    theirs = everyone.isin(people).to_numpy()
    if choices.skip_faulty and not theirs.all():
        faulty |= {person: f"a faulty value of {error.column}" for person in people if person}
        table.notes.append(f"Left out for --skip-faulty: {error}")
        return theirs
    who = listed([person or "rows with no ID" for person in people], 5)
    problems.append(
        str(error) + f"\nCorrect this, or add --skip-faulty to go on without {who}." * (not theirs.all())
    )
    # What else is wrong with these people is still worth listing, but not what follows from half a trial.
    trial = [name for name in ("participant", "block", "trial") if name in table]
    return _same(table.frame[trial], table.frame.loc[bad, trial]) if "trial" in table else theirs


def _among(table: Table, part: Table, places: np.ndarray) -> np.ndarray:
    def origins(one: Table) -> Mapping[str, np.ndarray]:
        return {"file": one.files, "row": one.rows}

    return _same(pd.DataFrame(origins(table)), pd.DataFrame(origins(part)).iloc[places])


def _same(rows: pd.DataFrame, wanted: pd.DataFrame) -> np.ndarray:
    return pd.MultiIndex.from_frame(rows).isin(pd.MultiIndex.from_frame(wanted))
