"""Compare Prolific's demographic export with the study's own records. Nothing from the file is stored."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select

from app.db.runs import entries_of, plans_of, step_of
from app.db.tables import Run, db
from app.errors import WaryError
from app.payments.payees import Payee, payees
from app.recruiting.links import exit_of
from app.steps import Json

MAX_BYTES = 10_000_000
SUBMITTED = ("APPROVED", "AWAITING REVIEW")
KNOWN_STATUSES = (*SUBMITTED, "ACTIVE", "RETURNED", "TIMED OUT", "REJECTED", "SCREENED OUT")
REVOKED = "CONSENT_REVOKED"

PROBLEMS = {
    "no_run": (
        "Complete on Prolific, but no record here",
        "They may have guessed or been given the code, or withdrawn after being paid. Ask before approving.",
    ),
    "unfinished": (
        "Complete on Prolific, but unfinished here",
        "Ask what happened. Their resume code lets them carry on.",
    ),
    "unsubmitted": (
        "Complete here, but not on Prolific",
        "They did the whole study, and are owed its reward although Prolific has no submission to approve.",
    ),
    "unlisted": (
        "Here, but not in this file",
        "They began after the file was made, came from another Prolific study, or made up their ID.",
    ),
    "revoked": (
        "Consent revoked on Prolific",
        "Their data are still here. Erase them if your ethics approval requires it.",
    ),
    "code": ("Another completion code", "They finished here, so this is most likely a slip."),
    "submission": ("Another submission ID", "They may have returned the study and taken it again."),
    "age": ("Another age", "The two differ by more than a year."),
    "sex": ("Another sex", "The two answers differ."),
}


class Mismatch(NamedTuple):
    person_id: str
    pseudonym: str | None
    detail: str


class Submission(NamedTuple):
    person_id: str
    status: str
    submission_id: str
    code: str
    age: str
    sex: str


@dataclass(frozen=True)
class Comparison:
    submissions: int
    matched: int
    mismatches: dict[str, list[Mismatch]]  # by the keys of PROBLEMS, in their order
    notes: list[str]


def compare(data: bytes, filename: str, columns: dict[str, str] | None = None) -> Comparison:
    submissions, notes = _read(data, filename, columns)
    ours = {payee.person_id.lower(): payee for payee in payees() if payee.recruiter == "prolific"}
    runs = {run.pseudonym: run for run in db.session.scalars(select(Run))}
    found = defaultdict(list)
    for key, theirs in submissions.items():
        payee = ours.get(key)
        run = runs.get(payee.pseudonym) if payee else None
        for problem, detail in _differences(theirs, payee, run):
            found[problem].append(Mismatch(theirs.person_id, run.pseudonym if run else None, detail))
    for key, payee in ours.items():
        if key not in submissions and payee.kind == "live" and not payee.withdrawn:
            detail = "Complete here" if payee.complete else "Unfinished here"
            found["unlisted"].append(Mismatch(payee.person_id, payee.pseudonym, detail))
    matched = len(submissions.keys() & ours.keys())
    if ours and submissions and not matched:
        notes.append("Nobody in this file has a record here. Is it this study's export?")
    return Comparison(len(submissions), matched, {key: found[key] for key in PROBLEMS if found[key]}, notes)


def _read(
    data: bytes, filename: str, columns: dict[str, str] | None
) -> tuple[dict[str, Submission], list[str]]:
    from app.tabular import column_key, read_table

    if len(data) > MAX_BYTES:
        raise WaryError(f"{filename} is over the limit of {MAX_BYTES // 10**6} MB. Is it Prolific's export?")
    optional = ("submission_id", "completion_code", "age", "sex")
    table = read_table(data, ("participant_id", "status"), columns, optional=optional, name=filename)
    statuses = [column_key(text).upper().replace("_", " ") for text in table.text("status")]
    if unknown := sorted(set(statuses).difference(KNOWN_STATUSES)):
        table.notes.append(f"These statuses are counted as not complete: {', '.join(unknown):.200}.")
    if absent := [name for name in optional if name not in table]:
        table.notes.append(f"Not compared, since the file has no such column: {', '.join(absent)}.")
    others = [table.text(name, missing=True) if name in table else [""] * len(table) for name in optional]
    rows = map(Submission._make, zip(table.text("participant_id"), statuses, *others, strict=True))
    # Someone who returned the study and took it again has two rows, and the submitted one counts.
    ordered = sorted(rows, key=lambda row: row.status in SUBMITTED)
    return {row.person_id.lower(): row for row in ordered}, table.notes


def _differences(theirs: Submission, payee: Payee | None, run: Run | None) -> Iterator[tuple[str, str]]:
    submitted, status = theirs.status in SUBMITTED, f"{theirs.status.capitalize()} on Prolific"
    if payee is None:
        if submitted:
            yield "no_run", f"{status}, with the code {theirs.code}" if theirs.code else status
        return
    if submitted and not payee.complete:
        here = f"finished {run.step_index} of {len(plans_of(run))} steps" if run else "withdrew"
        yield (
            "unfinished",
            f"{status}; {'screened out' if run and run.status == 'screened_out' else here} here",
        )
    if payee.complete and not submitted:
        yield "unsubmitted", status
    if run is None:
        return
    if REVOKED in (theirs.age.upper(), theirs.sex.upper()):
        yield "revoked", status
    if submitted and payee.complete and theirs.code:
        ours = exit_of(run)
        if theirs.code.upper() != ours.code.upper():
            yield "code", f"{theirs.code} on Prolific; {ours.code} here"
    if theirs.submission_id and payee.session_id and theirs.submission_id.lower() != payee.session_id.lower():
        yield "submission", f"{theirs.submission_id} on Prolific; {payee.session_id} here"
    answers = _demographics(run)
    age, sex = theirs.age.replace(",", ".").partition(".")[0], theirs.sex.lower()
    if age.isdecimal() and answers.get("age") and abs(float(age) - answers["age"]) > 1:
        yield "age", f"{age} on Prolific; {answers['age']} here"
    if {sex, answers.get("sex")} == {"female", "male"}:
        yield "sex", f"{sex.capitalize()} on Prolific; {answers['sex']} here"


def _demographics(run: Run) -> Json:
    for index in range(run.step_index):
        step = step_of(run, index)
        if any(column.name == "age" for column in step.person_columns()):
            return step.person_row(entries_of(db.session.connection(), run, index).get(index, []))
    return {}
