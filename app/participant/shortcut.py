"""Take uploads past Flask's routing, request and response objects, which cost more than saving does."""

from collections.abc import Iterable
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask
from pydantic_core import to_json

from app.participant.api import save
from app.web.responses import SAFE_HEADERS

PATH = "/api/records"
HEADERS = [("Content-Type", "application/json"), *SAFE_HEADERS.items()]


def install(app: Flask) -> None:
    """The route stays, for bodies that are too long or of no stated length."""
    usual_way = app.wsgi_app

    def wsgi_app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        stated = environ.get("CONTENT_LENGTH", "")
        length = int(stated) if stated.isdecimal() and len(stated) < 10 else 0
        is_upload = environ["PATH_INFO"] == PATH and environ["REQUEST_METHOD"] == "POST"
        if not (is_upload and 0 < length <= app.config["MAX_CONTENT_LENGTH"]):
            return usual_way(environ, start_response)
        body = b""
        with suppress(OSError):  # then it is refused as cut short
            body = environ["wsgi.input"].read(length)
        try:
            with app.app_context():
                reply = to_json(save(environ.get("HTTP_WARY_TOKEN", ""), body, length))
        except Exception as error:
            with app.request_context(environ):
                return app.finalize_request(app.handle_user_exception(error))(environ, start_response)
        start_response("200 OK", [*HEADERS, ("Content-Length", str(len(reply)))])
        return [reply]

    app.wsgi_app = wsgi_app  # type: ignore[method-assign]
