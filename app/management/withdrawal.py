"""Erasing a person, at their own wish or the researcher's, without costing them their pay."""

from sqlalchemy import or_, select

from app.db import log
from app.db.codes import new_pseudonym
from app.db.connections import lock_study
from app.db.tables import Claim, Run, db
from app.management import jobs
from app.management.erasure import erase_runs
from app.management.people import find_run, is_named, search_text
from app.payments.payees import claim_of, is_unpaid, payees


def find_person(typed: str) -> Run | Claim:
    """A run, or the claim of someone whose run was erased."""
    text = search_text(typed)
    claim = db.session.scalar(select(Claim).where(or_(Claim.pseudonym == text, is_named(Claim, text))))
    return claim or find_run(typed)


def erase(pseudonym: str, keep_pay: bool, by_participant: bool = False) -> bool:
    """Returns whether a claim was kept: the recruiter's ID and the amount owed, and nothing else."""
    lock_study()
    # On PostgreSQL, this keeps a last upload from changing what is owed.
    run = db.session.scalar(select(Run).filter_by(pseudonym=pseudonym).with_for_update())
    kept = run is not None and keep_pay and is_unpaid(pseudonym)
    if kept:
        db.session.add(claim_of(payees(pseudonym)[0], new_pseudonym()))
    if run or db.session.get(Claim, pseudonym):
        detail = f"Erased {pseudonym}" + ", but for the ID needed to pay them" * kept
        log.record("erasure", detail, origin="participant" if by_participant else None)
    erase_runs([pseudonym])
    jobs.discard_erased()
    return kept
