"""What stands between a study and going live."""

from collections import Counter
from collections.abc import Callable, Iterator

from app.errors import advice
from app.languages import notices
from app.management import form_notes, page_notes
from app.recruiting.platforms import RECRUITERS
from app.settings.unwritten import unwritten
from app.study.pages.placeholders import best_bonus
from app.study.protocol import Protocol
from app.study.recruitment import CLOSED_RECRUITER
from app.tabular.formats import counted, money

PAYING_RECRUITERS = {"prolific", "connect"}


def problems(study: Protocol) -> list[str]:
    start = advice(
        "`wary init FOLDER` makes a study of your own.", "Start from an example on the Build page."
    )
    found = [f"This is the demo. {start}"] * study.details.demo
    found += _by_visit(study, _problems)
    codes = Counter(protocol.details.codes.completed.upper() for protocol in study.visits)
    if any(code and count > 1 for code, count in codes.items()):
        found.append("study.toml: two visits have the same codes.completed. Give each visit its own.")
    found += [problem for plan in study.plans_of_every_visit for problem in plan.build().problems()]
    return list(dict.fromkeys([*found, *notices.problems(study.language)]))


def facts(study: Protocol) -> list[str]:
    """What a researcher should know before paying anyone."""
    return [
        *_by_visit(study, _facts),
        *form_notes.notes(study),
        *page_notes.notes(study),
        *notices.notices(study.language),
    ]


def _by_visit(study: Protocol, lines_of: Callable[[Protocol], Iterator[str]]) -> list[str]:
    """A line that holds for every visit is said once."""
    found = {protocol.visit.name: dict.fromkeys(lines_of(protocol)) for protocol in study.visits}
    said = (
        line if all(line in others for others in found.values()) else f"Visit {visit}: {line}"
        for visit, lines in found.items()
        for line in lines
    )
    return list(dict.fromkeys(said))


def _problems(protocol: Protocol) -> Iterator[str]:
    details = protocol.details
    for place, text in (
        ("study.toml: title", details.title),
        ("study.toml: contact", details.contact),
        ("study.toml: consent_statements", " ".join(details.consent_statements)),
        ("consent.md", protocol.consent),
        ("debrief.md", protocol.debrief),
        ("support.md", protocol.fill("{support}")),
    ):
        yield from unwritten(place, text)
    yield from protocol.media.problems
    for name in details.recruiter:
        yield from RECRUITERS[name].problems(details, protocol.stated_minutes)
    states_pay = "{payment}" in protocol.consent and PAYING_RECRUITERS.intersection(details.recruiter)
    if not details.pay.reward and (states_pay or "{reward}" in protocol.consent):
        yield "study.toml: pay.reward is 0, and the consent page promises that. Set it, or edit the page."
    if not details.pay.bonus_cap and (steps := _promising_bonus(protocol)):
        yield (
            f"study.toml: pay.bonus_cap is 0, but the instructions of {steps} promise a bonus. "
            "Raise the cap, or set the bonus of each such step to 0."
        )


def _promising_bonus(protocol: Protocol) -> str:
    return ", ".join(dict.fromkeys(plan.name for plan in protocol.all_plans if plan.build().promises_bonus()))


def _facts(protocol: Protocol) -> Iterator[str]:
    from app.questionnaires.factors import expected_r2_lines  # loads pandas, which serving doesn't need

    details, pay, minutes = protocol.details, protocol.details.pay, protocol.stated_minutes
    conditions = [[plan.build() for plan in plans] for plans in protocol.conditions.values()]
    hourly = f", or {money(60 * pay.reward / minutes, pay.symbol)} an hour before bonuses" * bool(pay.reward)
    yield f"It takes about {counted(minutes, 'minute')}{hourly}."
    quotas = [f"{counted(details.quota)} in all"] if details.quota else []
    quotas += [f"{counted(quota)} in the group {group}" for group, quota in details.group_quotas.items()]
    yield f"The quota is {', and '.join(quotas)}." if quotas else "There is no quota."
    if steps := _promising_bonus(protocol):
        best, cap = (money(amount, pay.symbol) for amount in (best_bonus(conditions, pay), pay.bonus_cap))
        yield f"A bonus is promised in {steps}. Very good play wins about {best}, and the cap is {cap}."
        if "plain" in details.recruiter:
            yield "People who come by the plain link have no ID, so no list will pay their bonus."
    if "prolific" in details.recruiter and not pay.reward:
        reward = advice("pay.reward", "The fixed payment")
        yield f"{reward} is 0, so Wary can't check the hourly rate, or pay someone who returns or stops."
    if CLOSED_RECRUITER in details.recruiter:
        yield "MTurk has closed, so it starts no new runs. Those that it began can be finished and paid."
    if (cells := len(protocol.cells())) > 1:
        yield f"Arrivals are spread over {cells} combinations of condition and order."
    for in_order in conditions:
        yield from expected_r2_lines(in_order)
