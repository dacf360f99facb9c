"""Gunicorn, set up so that slow clients hold up nobody and no header is trusted."""

import fcntl
import gc
import os
import resource
import socket
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication

from gunicorn.app.base import BaseApplication
from gunicorn.workers.gthread import ThreadWorker

from app.web.logs import keep_logs_private

MOST_WORKERS = 4
THREADS = 512  # made as needed. A stalled client holds one until its time is up
CONNECTIONS = 4096
OPEN_FILES = 10_240  # the most that macOS allows
STALLED_SECONDS = 30
GOODBYE_SECONDS = 2
IDLE_SECONDS = 75  # longer than a proxy's, so that it never sends on a connection that is closing


class Worker(ThreadWorker):
    def handle(self, conn: Any) -> Any:
        if not (keep_open := super().handle(conn)):
            with suppress(OSError):
                _hang_up(conn.sock)
        return keep_open


def _hang_up(line: socket.socket) -> None:
    """Wait for the client's goodbye in its own thread. In gunicorn's main loop, all others would wait too."""
    line.shutdown(socket.SHUT_WR)
    deadline = time.monotonic() + GOODBYE_SECONDS
    with suppress(TimeoutError):
        while (left := deadline - time.monotonic()) > 0:
            line.settimeout(left)
            if not line.recv(2**16):  # a refused upload is read to its end, so that its sender sees why
                return
    line.shutdown(socket.SHUT_RD)


class Server(BaseApplication):
    def __init__(
        self,
        app: WSGIApplication,
        listener: socket.socket,
        when_ready: Callable[[], None],
        in_each_worker: Callable[[], None],
    ) -> None:
        for timeout in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):  # accepted connections inherit them
            listener.setsockopt(socket.SOL_SOCKET, timeout, struct.pack("ll", STALLED_SECONDS, 0))
        if sys.platform == "linux":  # or a silent new connection would hold a thread for five seconds
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_DEFER_ACCEPT, IDLE_SECONDS)
        self._app = app
        connections = min(CONNECTIONS, _raise_file_limit() * 3 // 4)
        self._settings = {
            "bind": f"fd://{listener.detach()}",
            "worker_class": Worker,
            "workers": min(os.cpu_count() or 1, MOST_WORKERS),
            "threads": min(THREADS, connections * 2 // 3),  # only the rest may be kept idle
            "worker_connections": connections,
            "keepalive": IDLE_SECONDS,
            "graceful_timeout": 3,
            "forwarded_allow_ips": "",
            "control_socket_disable": True,
            "loglevel": "warning",
            "on_starting": lambda _arbiter: keep_logs_private(),
            "when_ready": lambda _arbiter: when_ready(),
            "post_fork": lambda _arbiter, _worker: _grow_file_table(connections),
            "post_worker_init": lambda _worker: in_each_worker(),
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


def _grow_file_table(size: int) -> None:
    """Once a process has threads, Linux stops it for tens of milliseconds each time the table doubles."""
    with socket.socket() as spare:
        os.close(fcntl.fcntl(spare, fcntl.F_DUPFD, size))
