"""Where alerts are sent. Addresses and passwords come from the environment, so no study's file has them."""

import os
import smtplib
import ssl
from collections.abc import Callable
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import NamedTuple
from urllib.parse import urlsplit

from app.errors import WaryError

TIMEOUT_SECONDS = 10
THIS_MACHINE = ("localhost", "127.0.0.1", "::1")  # the only hosts that may be reached without encryption
SUBMISSION_PORT, IMPLICIT_TLS_PORT = 587, 465


class Notice(NamedTuple):
    subject: str
    body: str


Channel = Callable[[Notice], None]
"""Raises WaryError, in words that hold no address or password."""


def channels() -> dict[str, Channel]:
    """Those that are set up, by name. By default there are none."""
    known = {"e-mail": ("WARY_ALERT_EMAIL", _send_email), "webhook": ("WARY_ALERT_WEBHOOK", _call_webhook)}
    return {name: send for name, (variable, send) in known.items() if _setting(variable)}


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def _send_email(notice: Notice) -> None:
    try:
        host, port = _mail_server()
        message = _email(notice)
        secure = ssl.create_default_context()
        with (
            smtplib.SMTP_SSL(host, port, timeout=TIMEOUT_SECONDS, context=secure)
            if port == IMPLICIT_TLS_PORT
            else smtplib.SMTP(host, port, timeout=TIMEOUT_SECONDS)
        ) as server:
            if port != IMPLICIT_TLS_PORT and host not in THIS_MACHINE:
                server.starttls(context=secure)
            if user := _setting("WARY_SMTP_USER"):
                server.login(user, os.environ.get("WARY_SMTP_PASSWORD", ""))
            if refused := server.send_message(message):
                raise smtplib.SMTPRecipientsRefused(refused)
    except smtplib.SMTPAuthenticationError:
        raise WaryError("The mail server refused WARY_SMTP_USER or WARY_SMTP_PASSWORD.") from None
    except smtplib.SMTPRecipientsRefused:
        raise WaryError("The mail server refused an address in WARY_ALERT_EMAIL.") from None
    except smtplib.SMTPNotSupportedError:
        raise WaryError("The mail server offers no encryption, or no signing in, on that port.") from None
    except smtplib.SMTPResponseException as error:
        raise WaryError(f"The mail server refused the message, with the code {error.smtp_code}.") from None
    except OSError as error:
        raise WaryError(f"The mail server at WARY_SMTP_SERVER failed ({type(error).__name__}).") from None
    except ValueError:
        raise WaryError(
            "A WARY_SMTP or WARY_ALERT_EMAIL setting has characters that mail can't take."
        ) from None


def _mail_server() -> tuple[str, int]:
    mistaken = WaryError("WARY_SMTP_SERVER must name your mail server, like smtp.example.org:587.")
    try:
        address = urlsplit("//" + _setting("WARY_SMTP_SERVER"))
        if not address.hostname or address.path:
            raise mistaken
        return address.hostname, address.port or SUBMISSION_PORT
    except ValueError:
        raise mistaken from None


def _email(notice: Notice) -> EmailMessage:
    message = EmailMessage()
    message["To"] = recipients = _setting("WARY_ALERT_EMAIL")
    message["From"] = _setting("WARY_SMTP_FROM") or recipients.split(",")[0]
    message["Subject"] = notice.subject
    message["Date"] = formatdate()
    message["Message-ID"] = make_msgid(domain="wary.invalid")
    message.set_content(notice.body)
    return message


def _call_webhook(notice: Notice) -> None:
    import httpx  # here, since every command asks which channels there are

    try:
        url = httpx.URL(_setting("WARY_ALERT_WEBHOOK"))
        if url.scheme != "https" and (url.scheme, url.host in THIS_MACHINE) != ("http", True):
            raise httpx.InvalidURL("")
        # Chat services read <…> as a mention or a link.
        text = f"{notice.subject}\n{notice.body}".replace("<", "‹").replace(">", "›")
        response = httpx.post(url, json={"text": text}, timeout=TIMEOUT_SECONDS)
    except (httpx.InvalidURL, ValueError):
        raise WaryError("WARY_ALERT_WEBHOOK must be an address that begins with https://.") from None
    except httpx.HTTPError as error:
        raise WaryError(f"The webhook could not be reached ({type(error).__name__}).") from None
    if not response.is_success:
        raise WaryError(f"The webhook answered with the status {response.status_code}.")
