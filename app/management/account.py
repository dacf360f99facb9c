"""The console's password, its one-time link, and the browsers that are signed in."""

import hashlib
import math
import secrets
import time

from sqlalchemy import delete, select
from werkzeug.security import check_password_hash, generate_password_hash

from app.db import log
from app.db.connections import lock_study
from app.db.tables import Account, PasswordAttempt, SignIn, db
from app.errors import WaryError
from app.web.signatures import same_secret, signature

SHORTEST_PASSWORD = 10
LONGEST_PASSWORD = 200
LINK_HOURS = 24
SIGN_IN_HOURS = 12
ATTEMPTS = 5
ATTEMPT_MINUTES = 10


class TooManyAttempts(WaryError):
    pass


def _account() -> Account:
    return db.session.get(Account, 1, populate_existing=True) or Account(id=1, link_expires_at=0)


def has_password() -> bool:
    return _account().password_hash is not None


def password_link(base_url: str) -> str:
    """Servers that start together print the same link. The old password works until it is used."""
    lock_study()
    account = _account()
    if account.link_expires_at < time.time():
        account.link_nonce = secrets.token_hex(16)
    account.link_expires_at = time.time() + 3600 * LINK_HOURS
    token = signature("password link", str(account.link_nonce))
    db.session.add(account)
    db.session.commit()
    return f"{base_url}console/welcome/{token}"


def link_is_valid(token: str) -> bool:
    account = _account()
    expected = signature("password link", str(account.link_nonce))
    return account.link_expires_at > time.time() and same_secret(token, expected)


def set_password(password: str, link_token: str | None = None) -> None:
    """Spends any one-time link, and signs every browser out."""
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise WaryError(
            f"A password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters. "
            "A few unrelated words make a good one."
        )
    hashed = generate_password_hash(password)
    lock_study()
    if link_token is not None and not link_is_valid(link_token):
        db.session.rollback()
        raise WaryError("This link has just been used.")
    account = _account()
    account.password_hash, account.link_nonce, account.link_expires_at = hashed, None, 0
    db.session.add(account)
    db.session.execute(delete(SignIn))
    db.session.execute(delete(PasswordAttempt))
    log.commit("password", "Set a new password")


def check_password(password: str, browser: str) -> None:
    """Strangers share one allowance of attempts, and each browser that has signed in before has its own.

    So guessing is slow from however many addresses, and can't shut the researcher out.
    """
    _require_allowance(browser)  # first without the lock, so that a flood can't hold up participants
    lock_study()
    _require_allowance(browser)
    db.session.execute(delete(PasswordAttempt).where(PasswordAttempt.at < _window_start()))
    attempt = PasswordAttempt(browser=browser, at=time.time())
    db.session.add(attempt)
    db.session.flush()
    number, hashed = attempt.id, _account().password_hash
    db.session.commit()
    if not hashed or len(password) > LONGEST_PASSWORD or not check_password_hash(hashed, password):
        raise WaryError("That is not the password.")
    db.session.execute(delete(PasswordAttempt).filter_by(id=number))
    db.session.commit()


def _window_start() -> float:
    return time.time() - 60 * ATTEMPT_MINUTES


def _require_allowance(browser: str) -> None:
    start = _window_start()
    times = db.session.scalars(
        select(PasswordAttempt.at).where(PasswordAttempt.browser == browser, PasswordAttempt.at >= start)
    ).all()
    if len(times) >= ATTEMPTS:
        db.session.rollback()
        raise TooManyAttempts(
            f"There were too many wrong passwords. Try again in {math.ceil((min(times) - start) / 60)} min, "
            "use a browser that has signed in before, or run `wary password STUDY` for a one-time link."
        )


def password_version() -> str:
    """Changes with the password, so that what is signed with it lapses then."""
    return signature("password", str(_account().password_hash))


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def sign_in() -> str:
    token = secrets.token_urlsafe(32)
    db.session.execute(delete(SignIn).where(SignIn.expires_at < time.time()))
    db.session.add(SignIn(token_hash=_hashed(token), expires_at=time.time() + 3600 * SIGN_IN_HOURS))
    log.commit("sign-in")
    return token


def is_signed_in(token: str) -> bool:
    found = db.session.get(SignIn, _hashed(token))
    return found is not None and found.expires_at > time.time()


def sign_out(token: str) -> None:
    db.session.execute(delete(SignIn).filter_by(token_hash=_hashed(token)))
    db.session.commit()
