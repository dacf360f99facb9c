"""What stands between a study and going live."""

from app.recruiters import RECRUITERS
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
    for plan in protocol.all_plans:
        found += plan.build().problems()
    return list(dict.fromkeys(found))


def facts(protocol: Protocol) -> list[str]:
    """What a researcher should know before paying anyone."""
    from app.questionnaires.factors import expected_r2_lines  # loads pandas, which serving doesn't need

    pay = protocol.details.pay
    hourly = (
        f", or {pay.symbol}{60 * pay.reward / protocol.minutes:.2f} an hour before bonuses"
        if pay.reward
        else ""
    )
    lines = [f"It takes about {protocol.minutes:.0f} minutes{hourly}."]
    if (cells := len(protocol.cells())) > 1:
        lines.append(f"Arrivals are spread over {cells} combinations of condition and order.")
    for plans in protocol.conditions.values():
        lines += expected_r2_lines([plan.build() for plan in plans])
    return list(dict.fromkeys(lines))
