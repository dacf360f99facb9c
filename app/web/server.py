"""Run the application under a production server."""

import errno
import os
import socket
import sys
from collections.abc import Callable
from wsgiref.types import WSGIApplication

from app.errors import WaryError

BACKLOG = 2048
SYSTEMD_SOCKET = 3
WINDOWS_THREADS = 16  # waitress gives a request its thread only once all of it has arrived


def listen(host: str, port: int) -> socket.socket:
    """Done first, so that requests which come while Wary starts wait for it and don't fail."""
    if os.environ.pop("LISTEN_PID", None) == str(os.getpid()):
        return socket.socket(fileno=SYSTEMD_SOCKET)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise WaryError(
                f"Port {port} is in use, perhaps by another `wary serve`. Stop that, or give another --port."
            ) from None
        raise WaryError(f"Can't listen on {host}, port {port}: {error.strerror}.") from None


def local_address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def serve(
    app: WSGIApplication,
    listener: socket.socket,
    when_ready: Callable[[], None],
    in_each_worker: Callable[[], None],
) -> None:
    if sys.platform == "win32":
        import waitress

        when_ready()
        in_each_worker()
        waitress.serve(app, sockets=[listener], threads=WINDOWS_THREADS, clear_untrusted_proxy_headers=False)
    else:
        from app.web.workers import Server

        Server(app, listener, when_ready, in_each_worker).run()
