"""Every way out of a study tells the truth, and says where to find support."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.simulation.playing import run_of
from app.simulation.visitor import Visitor
from app.study.loading import load_protocol
from app.study.scaffold import EXAMPLES, write_study
from tests.researcher import PAID_STEPS, completer, files_holding, wary
from tests.studies import finish, in_process_client, join, prolific, set_status, step_records

SUPPORT = {"support.md": "Ring the campus line."}
SONA = {"recruiter": ["sona"], "returns": {"sona": "https://x.example/c.aspx?credit_token=t"}}


def code_of(app, visitor):
    with app.app_context():
        return run_of(visitor).resume_code


def main_of(response):
    return response.text.partition("<main")[2]


def test_every_exit_and_refusal_shows_support_and_every_other_page_has_it_under_help(make_study):
    app = make_study(PAID_STEPS[:1], files=SUPPORT)
    done, playing, stranger = completer(app, "done"), join(app), Visitor(in_process_client(app))
    ticket = stranger.consent_form(prolific("new"))
    for client, path in [
        (stranger.client, ""),
        (stranger.client, "resume"),
        (stranger.client, "withdraw"),
        (done.client, f"run/{done.pseudonym}"),
        *((playing.client, f"run/{playing.pseudonym}{page}") for page in ("", "/begin", "/withdraw")),
    ]:
        assert "campus line" in client.get(path).text.partition("</details>")[0], path

    exits = [
        done.client.get(f"run/{done.pseudonym}/finish"),
        *(stranger.client.post(f"leave/{way}", data=ticket) for way in ("no_consent", "wrong_device")),
        *(stranger.client.get(path) for path in ("nowhere", "?PROLIFIC_PID=", f"run/{done.pseudonym}")),
        done.client.post("withdraw", data={"code": code_of(app, done)}),
    ]
    set_status(app, "closed")
    exits += [stranger.client.get(""), playing.client.get(f"run/{playing.pseudonym}")]
    for page in exits:
        assert "campus line" in main_of(page), page.url


@pytest.mark.parametrize("status", ["pilot", "live", "paused", "closed"])
def test_someone_turned_away_is_told_what_to_do_on_the_recruiter_s_site(make_study, status):
    join(app := make_study(quota=1, recruiter=["prolific", "sona", "plain"], returns=SONA["returns"]))
    set_status(app, status)
    assert "return or cancel the study on Prolific" in in_process_client(app).get("", params=prolific()).text
    assert "cancel your sign-up on SONA" in in_process_client(app).get("?sona_id=12").text


def test_withdrawing_twice_at_once_or_going_back_gives_the_same_confirmation(either_database, make_study):
    app = make_study(PAID_STEPS[:1], **SONA)
    visitor = finish(app, join(app, {"sona_id": "90210777"}))
    form = {"code": code_of(app, visitor)}
    with ThreadPoolExecutor() as clicks:
        first, second = clicks.map(lambda _: in_process_client(app).post("withdraw", data=form), range(2))
    assert "survey_code=90210777" in first.text and first.text == second.text

    unclaimed = visitor.client.get(f"run/{visitor.pseudonym}")
    assert "You have withdrawn" in unclaimed.text and "90210777" not in unclaimed.text
    assert visitor.client.post("withdraw", data=form).text == first.text
    for page in ("", "/begin", "/withdraw", "/finish"):
        assert visitor.client.get(f"run/{visitor.pseudonym}{page}").text == first.text

    assert wary(app, "erase", "90210777", "--erase-id", "--yes").exit_code == 0
    assert not files_holding(app, "90210777") and not files_holding(app, form["code"])


def test_closing_stops_someone_and_their_link_says_so(make_study):
    visitor = join(app := make_study(pay={"reward": 6}), prolific())
    address, token = f"run/{visitor.pseudonym}", {"Wary-Token": visitor.link["token"]}
    assert visitor.client.get(f"{address}/standing", headers=token).json() == {"interrupted": False}
    assert visitor.client.get(f"{address}/standing").status_code == 403
    set_status(app, "closed")
    assert visitor.client.get(f"{address}/standing", headers=token).json() == {"interrupted": True}

    page = visitor.client.get(f"{address}/begin", follow_redirects=True)
    assert "as a bonus payment on Prolific" in page.text and f"{address}/withdraw" in main_of(page)
    link = visitor.client.get("", params=prolific()).text
    assert "has closed" in link and "carry on" not in link + page.text


def test_declining_after_agreeing_in_another_tab_offers_withdrawal(make_study):
    visitor = Visitor(in_process_client(make_study()))
    one, other = visitor.consent_form(prolific()), visitor.consent_form(prolific())
    visitor.consent(one)
    page = main_of(visitor.client.post("leave/no_consent", data=other))
    assert "Nothing about you" not in page and f"{visitor.pseudonym}/withdraw" in page


def test_each_task_s_bonus_is_shown_and_they_add_up_to_what_is_paid(make_study):
    steps = [PAID_STEPS[1] | {"name": name} for name in ("one", "two")]
    visitor, shown = join(app := make_study(steps, pay={"bonus_cap": 0.01})), []
    for _ in steps:
        visitor.load_step()
        visitor.post("open")
        visitor.post("records", step_records(app, visitor)).raise_for_status()
        page = visitor.client.get(f"run/{visitor.pseudonym}").text
        shown.append(float(re.search(r"won you a bonus of <strong>£([\d.]+)", page)[1]))
    with app.app_context():
        assert sum(shown) == min(0.01, run_of(visitor).bonus)


def test_the_starter_pages_fit_the_steps_and_state_a_bonus_that_can_be_won(tmp_path):
    write_study(tmp_path)
    protocol = load_protocol(tmp_path)
    consent, best = (
        protocol.fill(protocol.consent),
        sum(plan.build().best_bonus() for plan in protocol.all_plans),
    )
    assert "asteroid" in consent and "asteroid" in protocol.fill(protocol.debrief)
    assert 0 < best < protocol.details.pay.bonus_cap and f"£{best:.2f}" in consent

    top = (tmp_path / "study.toml").read_text("utf-8").partition("\n[[steps]]")[0]
    (tmp_path / "study.toml").write_text(f'{top}\n[[steps]]\nkind = "demographics"', "utf-8")
    protocol = load_protocol(tmp_path)
    assert not re.search(
        r"asteroid|game|bonus|\{", protocol.fill(protocol.consent + protocol.debrief).partition("\n")[2]
    )


def test_check_notices_a_page_that_speaks_of_a_game_that_is_gone(make_study):
    app = make_study(PAID_STEPS[:1], files={"debrief.md": "In the asteroid game, you waited."})
    assert "debrief page speaks of the asteroid game" in wary(app, "check").output


def test_init_copies_each_example_under_a_new_id_and_starts_in_other_languages(tmp_path):
    examples = [path.parent.name for path in EXAMPLES.glob("*/study.toml")]
    ids = set()
    for n, name in enumerate(examples * 2):
        write_study(tmp_path / str(n), example=name)
        ids.add(load_protocol(tmp_path / str(n)).details.id)
    assert len(ids) == 2 * len(examples) > 0

    write_study(tmp_path / "de", language="de")
    german = load_protocol(tmp_path / "de")
    everything = german.fill(" ".join([german.consent, german.debrief, *german.details.consent_statements]))
    assert " Sie " in everything and not re.search(
        r"\b([Yy]ou|\{)\b", re.sub(r"\[FILL IN.*?\]", "", everything, flags=re.S)
    )
