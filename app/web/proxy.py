"""The address that participants see, where a proxy stands between them and Wary."""

from collections.abc import Iterable
from urllib.parse import unquote, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.middleware.proxy_fix import ProxyFix

from app.errors import WaryError


def public_address(url: str) -> str:
    """The URL with one slash at its end."""
    if not url.startswith(("http://", "https://")) or "?" in url or "#" in url or not urlsplit(url).hostname:
        raise WaryError(f"The study's address should look like https://lab.example.org/study/, not {url}")
    return url.rstrip("/") + "/"


def behind_proxy(app: WSGIApplication, url: str | None, trust_headers: bool = False) -> WSGIApplication:
    """With a `url`, no request has a say in links or cookies. By default, forwarding headers are ignored."""
    if not url:
        return ProxyFix(app, x_for=0, x_proto=1, x_host=1, x_prefix=1) if trust_headers else app
    address = urlsplit(public_address(url))
    prefix = unquote(address.path, "latin-1").rstrip("/")

    def at_address(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ.update(
            {"wsgi.url_scheme": address.scheme, "HTTP_HOST": address.netloc, "SCRIPT_NAME": prefix}
        )
        # Some proxies pass the prefix on, and some take it off.
        if f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)
        return app(environ, start_response)

    return at_address
