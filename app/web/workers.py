"""Gunicorn, set up so that slow clients hold up nobody and no header is trusted."""

import gc
import os
import resource
import select
import socket
import struct
from collections.abc import Callable
from contextlib import suppress
from threading import Semaphore
from typing import Any
from wsgiref.types import WSGIApplication

from gunicorn.app.base import BaseApplication
from gunicorn.util import close_graceful
from gunicorn.workers.gthread import _DEFER, ThreadWorker

from app.web.logs import keep_logs_private

MOST_WORKERS = 4
THREADS = 512  # made as needed. A stalled client holds one until its time is up
STAYING_THREADS = 256  # besides those
STAY_SECONDS = 5  # longer than a trial
CONNECTIONS = 4096
OPEN_FILES = 10_240  # the most that macOS allows
STALLED_SECONDS = 30
IDLE_SECONDS = 75  # longer than a proxy's, so that it never sends on a connection that is closing


class Worker(ThreadWorker):
    def init_process(self) -> None:
        self._may_stay = Semaphore(STAYING_THREADS)
        self._running, self._stopped = socket.socketpair()  # closing the first wakes all who poll the second
        # Gunicorn reads dozens of settings for each request, and each by way of two calls.
        self.cfg.__dict__.update({name: getattr(self.cfg, name) for name in self.cfg.settings})
        super().init_process()

    def handle(self, conn: Any) -> Any:
        if not conn.initialized and not conn.wait_for_data(0):
            return _DEFER  # at once: gunicorn would give a silent new connection a thread for five seconds
        keep_open = super().handle(conn) and self._stay_with(conn)
        if not keep_open:
            # Gunicorn would wait for the client's goodbye in its main loop, while all others wait too.
            with suppress(OSError):
                close_graceful(conn.sock.dup())
                conn.sock.shutdown(socket.SHUT_RD)
        return keep_open

    def _stay_with(self, conn: Any) -> bool:
        """Serve a connection while it is busy: handing it to the main loop and back costs half a save."""
        if not self._may_stay.acquire(blocking=False):
            return True
        try:
            waiting = select.poll()
            for source in (conn.sock, self._stopped):
                waiting.register(source, select.POLLIN)
            while not conn.parser.unreader.buf.getvalue() and waiting.poll(1000 * STAY_SECONDS):
                if not (self.alive and self.is_parent_alive()):
                    break
                if not super().handle(conn):
                    return False
            return True
        finally:
            self._may_stay.release()

    def handle_exit(self, *signal: Any) -> None:
        super().handle_exit(*signal)
        self._running.close()

    def handle_quit(self, *signal: Any) -> None:
        self.alive = False
        self._running.close()
        super().handle_quit(*signal)


class Server(BaseApplication):
    def __init__(self, app: WSGIApplication, listener: socket.socket, when_ready: Callable[[], None]) -> None:
        for timeout in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):  # accepted connections inherit them
            listener.setsockopt(socket.SOL_SOCKET, timeout, struct.pack("ll", STALLED_SECONDS, 0))
        self._app = app
        connections = min(CONNECTIONS, _raise_file_limit() * 3 // 4)
        self._settings = {
            "bind": f"fd://{listener.detach()}",
            "worker_class": Worker,
            "workers": min(os.cpu_count() or 1, MOST_WORKERS),
            "threads": min(THREADS + STAYING_THREADS, connections * 2 // 3),  # only the rest may be kept idle
            "worker_connections": connections,
            "keepalive": IDLE_SECONDS,
            "graceful_timeout": 3,
            "forwarded_allow_ips": "",
            "control_socket_disable": True,
            "loglevel": "warning",
            "on_starting": lambda _arbiter: keep_logs_private(),
            "when_ready": lambda _arbiter: when_ready(),
        }
        super().__init__()
        gc.freeze()  # or a full collection would stop a worker for a tenth of a second

    def load_config(self) -> None:
        for key, value in self._settings.items():
            self.cfg.set(key, value)

    def load(self) -> WSGIApplication:
        return self._app


def _raise_file_limit() -> int:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, OPEN_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
    return limit
