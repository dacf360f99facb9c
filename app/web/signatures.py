"""Values and cookies signed with the study's secret."""

import hmac
from typing import Any

from flask import current_app, request
from itsdangerous import URLSafeTimedSerializer
from werkzeug import Response


def signature(purpose: str, value: str = "") -> str:
    key = current_app.config["SECRET_KEY"].encode()
    return hmac.new(key, f"{purpose}:{value}".encode(), "sha256").hexdigest()[:32]


def same_secret(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def sign(purpose: str, value: str) -> str:
    return f"{value}.{signature(purpose, value)}"


def unsign(purpose: str, token: str) -> str | None:
    value = token.rpartition(".")[0]
    return value if same_secret(token, sign(purpose, value)) else None


def serializer(purpose: str) -> URLSafeTimedSerializer:
    """For a whole document, which the browser keeps in the server's stead."""
    return URLSafeTimedSerializer(current_app.config["SECRET_KEY"], salt=purpose)


def fingerprint(recruiter: str, person_id: str) -> str:
    """Recognises an ID without holding it."""
    return signature("person", f"{recruiter}:{person_id}")


def cookie_name(purpose: str) -> str:
    """Cookies ignore ports, so studies that share a host need names of their own."""
    return f"wary_{purpose}_{signature('cookie')[:8]}"


def set_cookie(response: Response, purpose: str, value: str, days: int, path: str) -> Response:
    safe: dict[str, Any] = {"secure": request.is_secure, "httponly": True, "samesite": "Lax"}
    response.set_cookie(cookie_name(purpose), value, max_age=days * 86400, path=path, **safe)
    return response
