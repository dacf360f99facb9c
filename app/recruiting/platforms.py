"""Recruitment platforms: how their links name a person, and where that person goes afterwards."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from app.errors import WaryError
from app.languages import _
from app.study.recruitment import CLOSED_RECRUITER, Codes, Pay
from app.study.schema import Details

Outcome = Literal["completed", "no_consent", "wrong_device", "screened_out"]

ID_PATTERN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
PROLIFIC_LEAST_HOURLY = {"GBP": 6, "USD": 8}


class Arrival(NamedTuple):
    """Who a link says that its visitor is."""

    recruiter: str = "plain"
    person_id: str = ""
    session_id: str = ""
    study_id: str = ""


@dataclass(frozen=True)
class Recruiter:
    label: str
    parameters: tuple[str, ...]  # in the order of Arrival: person, session, study
    link_query: str = ""  # empty where the platform adds the parameters itself
    needed_codes: tuple[str, ...] = ("completed",)

    def code(self, details: Details, outcome: Outcome) -> str:
        shown = outcome == "completed" or outcome in self.needed_codes
        return getattr(details.codes, outcome) if shown else ""

    def exit_url(self, details: Details, outcome: Outcome, person_id: str) -> str | None:
        return None

    def problems(self, details: Details, minutes: int) -> list[str]:
        return [
            f"study.toml: codes.{name} is empty. Copy that completion code from your {self.label} study"
            + (", or make one up if Wary is to draft that study." if self.label == "Prolific" else ".")
            for name in self.needed_codes
            if not getattr(details.codes, name)
        ]


class Prolific(Recruiter):
    def exit_url(self, details: Details, outcome: Outcome, person_id: str) -> str | None:
        code = getattr(details.codes, outcome)
        return f"https://app.prolific.com/submissions/complete?cc={code}" if code else None

    def problems(self, details: Details, minutes: int) -> list[str]:
        found = super().problems(details, minutes)
        outcomes = defaultdict(list)
        for outcome, code in details.codes.model_dump().items():
            outcomes[code.upper()].append(f"codes.{outcome}")
        found += [
            f"study.toml: {' and '.join(names)} must differ, since Prolific tells outcomes by their codes."
            for code, names in outcomes.items()
            if code and len(names) > 1
        ]
        return found + self._pay_problems(details.pay, minutes)

    @staticmethod
    def _pay_problems(pay: Pay, minutes: int) -> list[str]:
        if not (hourly := PROLIFIC_LEAST_HOURLY.get(pay.currency)):
            return [
                f'study.toml: Prolific does not pay in {pay.currency}. Set pay.currency to "GBP" or "USD".'
            ]
        least = math.ceil(100 * hourly * minutes / 60) / 100
        if 0 < pay.reward < least:
            return [
                f"study.toml: pay.reward comes to {pay.symbol}{60 * pay.reward / minutes:.2f} an hour, and "
                f"Prolific's least is {pay.symbol}{hourly}. For {minutes} min, pay at least "
                f"{pay.symbol}{least:.2f}."
            ]
        if pay.screened_out >= pay.reward > 0:
            return ["study.toml: pay.screened_out must be below pay.reward."]
        return []


class Sona(Recruiter):
    def exit_url(self, details: Details, outcome: Outcome, person_id: str) -> str | None:
        if outcome != "completed" or not details.returns.sona:
            return None
        address = urlsplit(str(details.returns.sona))
        query = dict(parse_qsl(address.query)) | {"survey_code": person_id}
        return address._replace(query=urlencode(query)).geturl()

    def problems(self, details: Details, minutes: int) -> list[str]:
        token = dict(parse_qsl(urlsplit(str(details.returns.sona)).query)).get("credit_token")
        if token not in (None, "TOKEN"):  # as in the example that `wary init` writes
            return []
        return ["study.toml: returns.sona needs SONA's client-side completion URL, with its credit_token."]


class Connect(Recruiter):
    def exit_url(self, details: Details, outcome: Outcome, person_id: str) -> str | None:
        # Connect counts anyone who follows the redirect as complete.
        return str(details.returns.connect) if outcome == "completed" and details.returns.connect else None

    def problems(self, details: Details, minutes: int) -> list[str]:
        return [] if details.returns.connect else super().problems(details, minutes)


class MTurk(Recruiter):
    def problems(self, details: Details, minutes: int) -> list[str]:
        if set(details.recruiter) == {CLOSED_RECRUITER}:
            return ["study.toml: MTurk has closed. Name another recruiter."]
        return []


RECRUITERS: dict[str, Recruiter] = {
    "prolific": Prolific(
        "Prolific",
        ("PROLIFIC_PID", "SESSION_ID", "STUDY_ID"),
        "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
        tuple(Codes.model_fields),
    ),
    "sona": Sona("SONA", ("sona_id",), "sona_id=%SURVEY_CODE%"),
    "connect": Connect("CloudResearch Connect", ("participantId", "assignmentId", "projectId")),
    CLOSED_RECRUITER: MTurk("MTurk", ("workerId", "assignmentId", "hitId")),
    "plain": Recruiter("Plain link", (), needed_codes=()),
}


def read_link(query: Mapping[str, str]) -> Arrival:
    """Raises WaryError, in words for the participant, if the link is a recruiter's but names nobody."""
    given = {key.lower(): value.strip() for key, value in query.items()}
    # assignmentId belongs to two platforms, so the one with more of its parameters present wins.
    name, recruiter = max(RECRUITERS.items(), key=lambda r: sum(p.lower() in given for p in r[1].parameters))
    values = {p: given.get(p.lower()) for p in recruiter.parameters}
    if all(value is None for value in values.values()):
        return Arrival()
    if not values[recruiter.parameters[0]]:
        raise WaryError(
            _("The link has no {name}, so we can't tell who to pay.", name=recruiter.parameters[0])
        )
    for parameter, value in values.items():
        if value and not ID_PATTERN.fullmatch(value):
            raise WaryError(
                _(
                    "The link's {name} was not filled in with a real ID: it says “{value}”.",
                    name=parameter,
                    value=value[:70],
                )
            )
    person_id, *others = (value or "" for value in values.values())
    # Prolific's own are in lower case, and its lists take no other spelling.
    return Arrival(name, person_id.lower() if name == "prolific" else person_id, *others)
