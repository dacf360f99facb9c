"""The support page, and alerts to the researcher. The mail server and webhook are stand-ins on loopback."""

import ssl
import subprocess
import threading
import time
from collections import UserList
from email import message_from_bytes, policy
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from sqlalchemy import select
from werkzeug import Request, Response
from werkzeug.serving import make_server

from app.db.alerts import Alert
from app.db.tables import Run, db
from app.management import alert_channels, alerts
from app.simulation.playing import run_of
from tests.nginx import CERTIFICATE
from tests.researcher import files_holding, signed_in, wary
from tests.servers import free_port
from tests.studies import join, plain_player, prolific, simulate, step_records

STEPS = [{"kind": "demographics"}, {"kind": "bart", "balloons": 2}]
RULE = {"name": "at_risk", "when": "demographics.age >= 18", "then": ["support", "alert"]}
SECRET = "s3cret-of-the-lab"


@pytest.fixture(autouse=True)
def no_real_destination(monkeypatch):
    for name in ("ALERT_EMAIL", "ALERT_WEBHOOK", "SMTP_SERVER", "SMTP_USER", "URL"):
        monkeypatch.delenv(f"WARY_{name}", raising=False)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def inbox(monkeypatch):
    messages = UserList()

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            messages.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    def authenticator(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == SECRET.encode(), handled=False)

    port = free_port()
    server = Controller(Handler(), "127.0.0.1", port, authenticator=authenticator, auth_require_tls=False)
    server.start()
    messages.server = server
    settings = {"ALERT_EMAIL": "lab@example.org", "SMTP_SERVER": f"127.0.0.1:{port}", "SMTP_USER": "lab"}
    for name, value in (settings | {"SMTP_PASSWORD": SECRET}).items():
        monkeypatch.setenv(f"WARY_{name}", value)
    yield messages
    server.stop()


@pytest.fixture
def webhook(monkeypatch):
    hook = SimpleNamespace(status=200, texts=[])

    @Request.application
    def receive(request):
        hook.texts.append(request.json["text"])
        return Response(status=hook.status)

    server = make_server("127.0.0.1", 0, receive)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("WARY_ALERT_WEBHOOK", f"http://127.0.0.1:{server.port}/{SECRET}")
    yield hook
    server.shutdown()


def at_risk(app, name="person1"):
    visitor = join(app, prolific(name))
    assert visitor.post("records", step_records(app, visitor)).json()["interrupted"]
    return visitor


def send(app):
    with app.app_context():
        alerts.send_due()


def later(monkeypatch, rounds=1):
    clock = SimpleNamespace(time=lambda: time.time() + rounds * (alerts.RETRY_SECONDS + 1))
    monkeypatch.setattr(alerts, "time", clock)


def test_the_support_page_stays_until_it_is_passed_and_the_console_lists_the_alert(make_study):
    app = make_study(STEPS, rules=[RULE])
    researcher, visitor = signed_in(app), at_risk(app)
    address = f"run/{visitor.pseudonym}"
    for _reload in range(2):
        assert "researchers will be told" in visitor.client.get(address).text
    assert "1 open alert" in researcher.get().text
    assert visitor.pseudonym in researcher.get("alerts").text and "OPEN" in wary(app, "alerts").output
    assert "only in the console" in wary(app, "alerts", "--test").output

    visitor.client.post(f"{address}/support")
    assert visitor.load_step() and visitor.link["step"] == 1
    assert "Handled" in researcher.post("alerts/1").text
    assert "open alert" not in researcher.get().text


def test_messages_leave_outside_the_request_once_and_name_nobody(
    either_database, make_study, inbox, webhook, monkeypatch
):
    app = make_study(STEPS, rules=[RULE], title="Angst\nBcc: <!channel>")
    visitors = [at_risk(app, name) for name in ("person1", "person2")]
    assert not inbox and not webhook.texts
    servers = [threading.Thread(target=send, args=(app,)) for _ in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        for server in servers:
            step(server)
    later(monkeypatch)
    send(app)
    [mail], [text] = inbox, webhook.texts
    assert mail["Subject"] == "2 new alerts in “Angst Bcc: <!channel>”" and "<" not in text
    for private in ("at_risk", "person1", "age", *(visitor.pseudonym for visitor in visitors)):
        assert private not in mail["Subject"] + mail.get_content() + text


def test_a_failed_or_interrupted_message_is_sent_again_and_no_secret_is_kept(
    make_study, inbox, webhook, monkeypatch, caplog
):
    app, webhook.status = make_study(STEPS, rules=[RULE]), 500
    researcher = signed_in(app)
    at_risk(app)
    with monkeypatch.context() as crash, pytest.raises(SystemExit):
        crash.setattr(alerts, "_notice", lambda *_: exit())
        send(app)
    later(monkeypatch)
    send(app)
    page = researcher.get("alerts").text
    assert "Sent by e-mail." in page and "status 500" in page

    webhook.status = 200
    later(monkeypatch, 2)
    send(app)
    assert (len(inbox), len(webhook.texts)) == (1, 2)
    assert "Sent by e-mail and webhook." in researcher.get("alerts").text
    logged = " ".join(
        line.getMessage() for line in caplog.records if line.name != "werkzeug"
    )  # the stand-in's
    assert "will be tried again" in logged and SECRET not in page + logged
    assert not files_holding(app, SECRET)


def test_a_trial_says_which_setting_is_wrong(make_study, inbox, webhook, monkeypatch):
    app = make_study(STEPS)
    assert "A test was sent by e-mail and webhook" in signed_in(app).post("alerts/test").text
    assert "only a test" in inbox[0].get_content() and "only a test" in webhook.texts[0]
    for name, value, words in [
        ("SMTP_PASSWORD", "wrong", "refused WARY_SMTP_USER or WARY_SMTP_PASSWORD"),
        ("SMTP_SERVER", "", "must name your mail server"),
        ("SMTP_SERVER", "127.0.0.1:port", "must name your mail server"),
        ("ALERT_EMAIL", "a@example.org\nBcc: b@example.org", "characters that mail can't take"),
        ("ALERT_WEBHOOK", SECRET, "begins with https://"),
    ]:
        with monkeypatch.context() as mistaken:
            mistaken.setenv(f"WARY_{name}", value)
            tried = wary(app, "alerts", "--test")
        assert tried.exit_code == 1 and words in tried.output and SECRET not in tried.output


def test_mail_to_another_machine_needs_a_trusted_certificate(make_study, inbox, monkeypatch, tmp_path):
    app = make_study(STEPS)
    monkeypatch.setattr(alert_channels, "THIS_MACHINE", ())
    assert "no encryption" in wary(app, "alerts", "--test").output

    subprocess.run(CERTIFICATE.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(tmp_path / "fullchain.pem", tmp_path / "privkey.pem")
    inbox.server.SMTP_kwargs["tls_context"] = context
    assert "SSLCertVerificationError" in wary(app, "alerts", "--test").output and not inbox
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "fullchain.pem"))
    assert wary(app, "alerts", "--test").exit_code == 0 and len(inbox) == 1


def test_simulated_people_pass_pages_and_alert_nobody(make_study, webhook):
    app = make_study(
        [STEPS[0], {"kind": "page", "file": "a.md", "min_seconds": 60, "must_play": True}],
        rules=[RULE],
        files={"a.md": "![](a.mp3)", "a.mp3": "sound"},
    )
    with app.app_context():
        simulate(1, lambda step, *_: plain_player(step))
        assert db.session.scalar(select(Run.status)) == "complete" and db.session.scalar(select(Alert))
    send(app)
    assert "no alerts" in wary(app, "alerts").output and not webhook.texts


def test_erasure_takes_the_alert_with_it(either_database, make_study, webhook):
    app = make_study(STEPS, rules=[RULE])
    visitor = at_risk(app)
    with app.app_context():
        code = run_of(visitor).resume_code
    visitor.client.post("withdraw", data={"code": code}).raise_for_status()
    send(app)
    assert "no alerts" in wary(app, "alerts").output and not webhook.texts

    at_risk(app, "person2")
    signed_in(app).post("alerts/1")
    assert "OPEN" in wary(app, "alerts").output
