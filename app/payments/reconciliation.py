"""Compare Prolific's submissions with the study's own runs, and enter their statuses in the ledger."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import select

from app.db import log
from app.db.runs import entries_of, plans_of, step_of
from app.db.tables import Run, db
from app.errors import WaryError
from app.payments import ledger, records, reports, rules
from app.payments.ledger import Account
from app.payments.payees import Payee, payees
from app.payments.reports import SUBMITTED
from app.payments.rules import Reported
from app.recruiting.links import exit_of
from app.recruiting.prolific.client import Client
from app.recruiting.prolific.replies import tidy_status
from app.steps import Json
from app.tabular.formats import counted

MAX_BYTES = 10_000_000
KNOWN_STATUSES = (*SUBMITTED, *rules.UNDER_WAY, *reports.HOLD_NO_PLACE, rules.SCREENED_OUT)
REVOKED = "CONSENT_REVOKED"

PROBLEMS = {
    "no_run": (
        "Complete on Prolific, but no record here",
        "They may have declined, been given the code, or withdrawn. Prolific approves them after 21 days "
        "unless they return it.",
    ),
    "unfinished": (
        "Complete on Prolific, but unfinished here",
        "Their resume code lets them carry on. Once approved they get nothing more, so ask them to return.",
    ),
    "unsubmitted": (
        "Complete here, but not on Prolific",
        "They did the whole study. Someone who timed out is approved by hand, and someone who returned it "
        "gets the reward as a bonus: both are on the Pay page.",
    ),
    "rejected": ("Rejected on Prolific", "They are left off every list."),
    "unlisted": (
        "Here, but not in Prolific's records",
        "They began later, came from another Prolific study, or made up their ID.",
    ),
    "twice": ("Two runs under one ID", "It was spelt in two ways. They are paid once, for the better run."),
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
    run_key: str | None
    detail: str
    may_be_asked: bool = False  # to return a submission that has no run


class Submission(NamedTuple):
    person_id: str
    status: str
    submission_id: str
    code: str
    age: str = ""
    sex: str = ""
    completed_at: str = ""
    return_requested: bool = False


@dataclass(frozen=True)
class Comparison:
    visit: str
    submissions: int
    matched: int
    mismatches: dict[str, list[Mismatch]]  # by the keys of PROBLEMS, in their order
    notes: list[str]


def compare(
    data: bytes, filename: str, columns: dict[str, str] | None = None, visit: str | None = None
) -> Comparison:
    """With Prolific's demographic export. Only statuses and their times are kept, and only of people here."""
    submissions, notes = _read(data, filename, columns)
    everyone = _on_prolific()
    visit = visit or _visit_of(submissions, everyone)
    ours = [one for one in everyone if one.payee.visit == visit]
    pairs = [(one, submissions[one.listed_id]) for one in ours if one.listed_id in submissions]
    agreed = [_is_same(one.payee, row) for one, row in pairs if row.submission_id and one.payee.session_id]
    if pairs and 2 * sum(agreed) >= len(agreed):
        reports.record(_news(pairs, ours), reports.known_in(visit))
        log.commit("payment", f"Entered what a file from Prolific says of {counted(len(pairs))}")
    elif pairs:
        notes.append("Most of these submissions are not the ones made here, so nothing was entered.")
    return _comparison(visit, submissions, notes)


def compare_by_api(visit: str) -> Comparison:
    if not (theirs := records.refresh(Client(), visit)).rewards:
        raise WaryError(
            "Wary follows no published study for that visit. Compare with Prolific's file instead."
        )
    submissions = {
        one.participant: Submission(
            one.participant, one.status, one.id, one.code or "", return_requested=bool(one.return_requested)
        )
        for one in map(theirs.submission, theirs.submissions)
        if one
    }
    return _comparison(visit, submissions, [])


def _on_prolific() -> list[Account]:
    return [one for one in ledger.accounts().values() if one.payee.recruiter == "prolific"]


def _is_same(payee: Payee, theirs: Submission) -> bool:
    return theirs.submission_id.lower() == payee.session_id.lower()


def _visit_of(submissions: dict[str, Submission], everyone: list[Account]) -> str:
    """The file does not name its study, but each visit has submissions of its own."""
    pairs = ((one.payee, submissions.get(one.listed_id)) for one in everyone)
    votes = Counter(payee.visit for payee, row in pairs if row and row.submission_id and _is_same(payee, row))
    if not votes and len(visits := {one.payee.visit for one in everyone}) > 1:
        raise WaryError(f"The file's submissions don't show its visit. Name it: {', '.join(sorted(visits))}.")
    return max(votes, key=votes.__getitem__) if votes else next((one.payee.visit for one in everyone), "")


def _news(pairs: list[tuple[Account, Submission]], ours: list[Account]) -> dict[ledger.Key, Reported]:
    """A false ID would have Prolific refuse a whole list, so those whom the file should hold are left off."""
    now, studies = time.time(), {one.payee.study_id for one, _ in pairs}
    news = {one.key: Reported(rules.NOT_IN_FILE, now) for one in ours if one.payee.study_id in studies}
    for one, row in pairs:
        is_behind = row.status in rules.UNDER_WAY and one.reported.status in (*SUBMITTED, rules.RETURNED)
        news[one.key] = one.reported if is_behind else Reported(row.status, now, _seconds(row.completed_at))
    return news


def _seconds(text: str) -> float | None:
    """If a spreadsheet has rewritten it, the run's own end stands in."""
    with suppress(ValueError):
        at = datetime.fromisoformat(text)
        return min(at.replace(tzinfo=at.tzinfo or UTC).timestamp(), time.time())
    return None


def _comparison(visit: str, submissions: dict[str, Submission], notes: list[str]) -> Comparison:
    ours = {one.listed_id: one.payee for one in _on_prolific() if one.payee.visit == visit}
    runs = {run.id: run for run in db.session.scalars(select(Run).filter_by(visit=visit))}
    found = defaultdict(list)
    for key, theirs in submissions.items():
        payee = ours.get(key)
        run = runs.get(payee.run_id or 0) if payee else None
        may_be_asked = not payee and theirs.status == rules.AWAITING and not theirs.return_requested
        for problem, detail in _differences(theirs, payee, run):
            found[problem].append(Mismatch(theirs.person_id, run.key if run else None, detail, may_be_asked))
    for payee in payees():
        if payee.recruiter != "prolific" or payee.visit != visit or not payee.run_id:
            continue
        here, paid = "Complete here" if payee.complete else "Unfinished here", ours[payee.person_id.lower()]
        if paid.run_id not in (None, payee.run_id):
            found["twice"].append(Mismatch(payee.person_id, payee.run_key, f"{here}; {paid.name} is paid"))
        elif payee.person_id.lower() not in submissions and payee.kind == "live":
            found["unlisted"].append(Mismatch(payee.person_id, payee.run_key, here))
    matched = len(submissions.keys() & ours.keys())
    if ours and submissions and not matched:
        notes.append("Nobody in it has a record here. Is it from this study?")
    mismatches = {key: found[key] for key in PROBLEMS if found[key]}
    return Comparison(visit, len(submissions), matched, mismatches, notes)


def _read(
    data: bytes, filename: str, columns: dict[str, str] | None
) -> tuple[dict[str, Submission], list[str]]:
    from app.tabular import read_table

    if len(data) > MAX_BYTES:
        raise WaryError(f"{filename} is over the limit of {MAX_BYTES // 10**6} MB. Is it Prolific's export?")
    compared = ("submission_id", "completion_code", "age", "sex")
    optional = (*compared, "completed_at")
    table = read_table(data, ("participant_id", "status"), columns, optional=optional, name=filename)
    statuses = [tidy_status(text)[:40] or "UNKNOWN" for text in table.text("status")]
    if unknown := sorted(set(statuses).difference(KNOWN_STATUSES)):
        table.notes.append(f"People with these statuses are left off the lists: {', '.join(unknown):.200}.")
    if absent := [name for name in compared if name not in table]:
        table.notes.append(f"Not compared, since the file has no such column: {', '.join(absent)}.")
    others = [table.text(name, missing=True) if name in table else [""] * len(table) for name in optional]
    rows = (Submission(*row) for row in zip(table.text("participant_id"), statuses, *others, strict=True))
    ordered = sorted(rows, key=lambda row: reports.weight(row.status))
    return {row.person_id.lower(): row for row in ordered}, table.notes


def _differences(theirs: Submission, payee: Payee | None, run: Run | None) -> Iterator[tuple[str, str]]:
    submitted, status = theirs.status in SUBMITTED, f"{theirs.status.capitalize()} on Prolific"
    if payee is None:
        if submitted:
            code, asked = f", with the code {theirs.code}" * bool(theirs.code), "; asked to return"
            yield "no_run", status + code + asked * theirs.return_requested
        return
    if submitted and not payee.complete:
        here = f"finished {run.step_index} of {len(plans_of(run))} steps" if run else "withdrew"
        yield (
            "unfinished",
            f"{status}; {'screened out' if run and run.status == 'screened_out' else here} here",
        )
    if theirs.status == rules.REJECTED:
        yield "rejected", "Complete here" if payee.complete else "Unfinished here"
    elif payee.complete and not submitted:
        yield "unsubmitted", status
    if run is None:
        return
    if REVOKED in (theirs.age.upper(), theirs.sex.upper()):
        yield "revoked", status
    if submitted and payee.complete and theirs.code:
        ours = exit_of(run)
        if theirs.code.upper() != ours.code.upper():
            yield "code", f"{theirs.code} on Prolific; {ours.code} here"
    if theirs.submission_id and payee.session_id and not _is_same(payee, theirs):
        yield "submission", f"{theirs.submission_id} on Prolific; {payee.session_id} here"
    answers = _demographics(run) if theirs.age or theirs.sex else {}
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
