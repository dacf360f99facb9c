"""Values signed with the study's secret."""

import hmac

from flask import current_app


def signature(purpose: str, value: str = "") -> str:
    return hmac.digest(current_app.config["SECRET_KEY"].encode(), f"{purpose}:{value}".encode(), "sha256")[
        :16
    ].hex()


def same_secret(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def sign(purpose: str, value: str) -> str:
    return f"{value}.{signature(purpose, value)}"


def unsign(purpose: str, token: str) -> str | None:
    value = token.rpartition(".")[0]
    return value if same_secret(token, sign(purpose, value)) else None


def fingerprint(recruiter: str, person_id: str) -> str:
    """Recognises an ID without holding it."""
    return signature("person", f"{recruiter}:{person_id}")
