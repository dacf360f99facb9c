"""What `wary check` says about pages and alerts. None of it keeps a study from going live."""

import re
from collections.abc import Iterator

from app.errors import advice
from app.management.alert_channels import channels
from app.study.pages.step import Page
from app.study.protocol import Protocol

# In the languages that Wary ships.
ASTEROIDS = re.compile(r"ast[eé]ro[iïí]d|fast-moving pictures", re.IGNORECASE)


def notes(study: Protocol) -> list[str]:
    found = [note for protocol in study.visits for note in _page_notes(protocol, study)]
    if not study.support:
        page, where = advice("support.md", "support page"), advice("", " under Pages and media")
        found.append(f"There is no {page}, so Help lists Wary's standard helplines. Add your own{where}.")
    if any("alert" in rule.then for protocol in study.visits for rule in protocol.rules):
        trying = advice("`wary alerts --test`", "“Send a test” on the Alerts page")
        found.append(
            f"Alerts are also sent by {' and '.join(channels())}. {trying} tries that."
            if channels()
            else "Alerts will appear only in the console, as no e-mail or webhook is set up on this computer."
        )
    return list(dict.fromkeys(found))


def _page_notes(protocol: Protocol, study: Protocol) -> Iterator[str]:
    flies = any(plan.kind.startswith("asteroids") for plan in study.plans_of_every_visit)
    for name, text, placeholder in (
        ("consent", protocol.consent, "{activities}"),
        ("debrief", protocol.debrief, "{explanation}"),
    ):
        if not flies and ASTEROIDS.search(text):
            yield (
                f"The {name} page speaks of the asteroid game, which is not among the steps. "
                f"Write {placeholder} there for sentences that follow the steps."
            )
    if "{bonus_cap}" in protocol.consent and (bonus := protocol.fill("{bonus}")) != protocol.fill(
        "{bonus_cap}"
    ):
        yield f"The consent page names the bonus cap, but very good play wins about {bonus}. Write {{bonus}}."
    for step in (plan.build() for plan in protocol.all_plans):
        if (
            isinstance(step, Page)
            and step.recordings
            and not (step.settings.minutes or step.settings.min_seconds)
        ):
            page = advice(step.settings.file, f"the page {step.settings.file.removesuffix('.md')}")
            yield f"The time for {page} leaves out its recordings. Set the minutes in its step."
