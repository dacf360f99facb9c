"""A server's log, which says what failed and where in the code, and never for whom."""

import logging
import re
import threading
import traceback

OWN_LOGGER = "wary"


class PrivateFormatter(logging.Formatter):
    """Libraries quote addresses and requests in their messages, and exceptions quote the values they met."""

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        error = record.exc_info[1] if record.exc_info else None
        in_request = record.thread != threading.main_thread().ident
        if in_request and record.name != OWN_LOGGER:
            message = re.split(r"[^A-Za-z ]", message)[0].strip()
        lines = [f"{self.formatTime(record)} {record.levelname} {message}\n"]
        if error and in_request:
            lines += [*traceback.format_tb(error.__traceback__), type(error).__name__]
        elif error:
            lines += traceback.format_exception(error)
        return "".join(lines).rstrip()


def _is_news(record: logging.LogRecord) -> bool:
    """Gunicorn reports a client that stalled until its time was up as an error of the server."""
    return not (record.name != OWN_LOGGER and record.exc_info and record.exc_info[0] is BlockingIOError)


def keep_logs_private() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(PrivateFormatter())
    handler.addFilter(_is_news)
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("gunicorn.error").handlers = [handler]
