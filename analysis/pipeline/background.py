"""Work in a process of its own, whose progress is told later as if it had run here.

This module imports nothing heavy and sends the work through a queue, so that starting a process does not wait
for that process to load its libraries.
"""

import multiprocessing
import os
import pickle
import queue
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from analysis.progress import Announce, Progress, silent
from app.errors import WaryError

PATIENCE_SECONDS = 0.2


class Background:
    """Runs `work(announce)` while in its `with` block. The work must leave its results in files."""

    def __init__(self, work: Callable[[Announce], object]) -> None:
        context = multiprocessing.get_context("spawn")  # JAX's threads do not survive a fork
        self._news = context.Queue()
        self._orders = context.Queue()
        self._orders.cancel_join_thread()
        self._orders.put(pickle.dumps(work))
        self._process = context.Process(target=_serve, args=(self._orders, self._news), daemon=True)

    def __enter__(self) -> Self:
        self._process.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.join()

    def follow(self, announce: Announce) -> bool:
        """Pass on its progress until it ends. False if it failed, or was killed for lack of memory."""
        progress = silent("")
        while True:
            alive = self._process.is_alive()
            try:
                news = self._news.get(timeout=PATIENCE_SECONDS)
            except queue.Empty:
                if not alive:
                    return False
                continue
            if news is None:
                return True
            if isinstance(news, str):
                progress = announce(news)
            else:
                progress(*news)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _serve(orders: Any, news: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets Ctrl-C too, and ends this process.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    last = None

    def tell(item: object) -> None:
        nonlocal last
        if item != last:
            news.put(item)
        last = item

    def announce(label: str) -> Progress:
        tell(label)
        return lambda stage, fraction: tell((stage, round(fraction, 2)))

    with suppress(WaryError, OSError):  # The parent then does the work itself, and meets the same refusal.
        pickle.loads(orders.get())(announce)
        news.put(None)
