"""What stands between a study and going live."""

from app.recruiting.platforms import RECRUITERS
from app.study.protocol import Protocol

PLACEHOLDER = "FILL IN"


def problems(protocol: Protocol) -> list[str]:
    details = protocol.details
    found = []
    if details.demo:
        found.append("This is the demo. `wary init FOLDER` makes a study of your own.")
    for place, text in (
        ("study.toml: title", details.title),
        ("study.toml: contact", details.contact),
        ("study.toml: consent_statements", " ".join(details.consent_statements)),
        ("consent.md", protocol.consent),
        ("debrief.md", protocol.debrief),
    ):
        if PLACEHOLDER in text:
            found.append(f"{place} still says {PLACEHOLDER}. Replace each such mark with your own text.")
        elif not text.strip():
            found.append(f"{place} is empty.")
    for name in details.recruiter:
        found += RECRUITERS[name].problems(details)
    if not details.pay.reward and "{reward}" in protocol.consent:
        found.append(
            "study.toml: pay.reward is 0, and consent.md promises that amount. Set it, or edit the page."
        )
    if not details.pay.bonus_cap and (steps := _promising_bonus(protocol)):
        found.append(
            f"study.toml: pay.bonus_cap is 0, but the instructions of {steps} promise a bonus. "
            "Raise the cap, or set the bonus of each such step to 0."
        )
    for plan in protocol.all_plans:
        found += plan.build().problems()
    return list(dict.fromkeys(found))


def _promising_bonus(protocol: Protocol) -> str:
    return ", ".join(dict.fromkeys(plan.name for plan in protocol.all_plans if plan.build().promises_bonus()))


def facts(protocol: Protocol) -> list[str]:
    """What a researcher should know before paying anyone."""
    from app.questionnaires.factors import expected_r2_lines  # loads pandas, which serving doesn't need

    pay, minutes = protocol.details.pay, protocol.minutes_with_reading
    hourly = f", or {pay.symbol}{60 * pay.reward / minutes:.2f} an hour before bonuses" if pay.reward else ""
    lines = [f"It takes about {minutes:.0f} minutes{hourly}."]
    if steps := _promising_bonus(protocol):
        lines.append(f"A bonus of up to {protocol.fill('{bonus_cap}')} a person is promised, in {steps}.")
        if "plain" in protocol.details.recruiter:
            lines.append("People who come by the plain link have no ID, so no list will pay their bonus.")
    if (cells := len(protocol.cells())) > 1:
        lines.append(f"Arrivals are spread over {cells} combinations of condition and order.")
    for plans in protocol.conditions.values():
        lines += expected_r2_lines([plan.build() for plan in plans])
    return list(dict.fromkeys(lines))
