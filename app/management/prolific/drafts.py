"""Make a draft on Prolific, publish it, and add places. Each can be repeated after a lost reply."""

import time
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from sqlalchemy import delete, update

from app.db import log
from app.db.connections import lock_study, the_study
from app.db.ledger import ProlificStudy
from app.db.tables import RunKind, db
from app.errors import WaryError, advice
from app.management import launch
from app.management.edits import current_protocol, require_home
from app.management.prolific import following, studies
from app.management.prolific.studies import Linked
from app.recruiting.links import Door, doors
from app.recruiting.platforms import ID_PATTERN
from app.recruiting.prolific import draft as drafting
from app.recruiting.prolific import token
from app.recruiting.prolific.client import LOOPBACK, Client, address
from app.recruiting.prolific.draft import Choices
from app.recruiting.prolific.replies import DRAFT, Balance, Named, RemoteStudy
from app.recruiting.signed_links import group_of
from app.steps import Json
from app.tabular.formats import counted
from app.web.signatures import signature

PILOT_PLACES = 5
MOST_PLACES = 100_000
LONGEST_DESCRIPTION = 10_000


def connect(text: str) -> None:
    Client(secret := token.well_formed(text)).workspaces()
    token.save(secret)
    log.commit("prolific", "Set the token")


def disconnect() -> None:
    if token.is_in_environment():
        raise WaryError(f"The token comes from {token.VARIABLE}. Unset that, and restart the server.")
    if token.token():
        token.forget()
        log.commit("prolific", "Removed the token")


def projects() -> list[tuple[Named, Named]]:
    """Each with its workspace."""
    client = Client()
    return [(space, project) for space in client.workspaces() for project in client.projects(space.id)]


def prolific_doors() -> list[Door]:
    return [door for door in doors(current_protocol()[1]) if "prolific" in door.protocol.details.recruiter]


def door_of(visit: str | None, group: str | None) -> Door:
    """Either may be left out where it makes no difference."""
    choices = prolific_doors()
    found = [door for door in choices if visit in (None, door.visit) and group in (None, door.group)]
    if not choices:
        how = advice('Add "prolific" to recruiter in study.toml', "Choose it under Recruiting and pay")
        raise WaryError(f"This study does not recruit on Prolific. {how}.")
    if len(found) != 1:
        raise WaryError(f"Name one of these: {'; '.join(door.label or 'visit 1' for door in choices)}.")
    return found[0]


def obstacles(door: Door, base_url: str) -> list[str]:
    found = launch.readiness().problems
    if not door.protocol.details.pay.reward and not any("pay.reward" in line for line in found):
        found.append("study.toml: pay.reward is 0. Set what Prolific is to pay.")
    is_rehearsal = urlsplit(address()).hostname in LOOPBACK
    if not is_rehearsal and (urlsplit(base_url).hostname in LOOPBACK or not base_url.startswith("https://")):
        found.append(f"Participants can't reach {base_url}. Put the study at a public HTTPS address first.")
    return found


def _require_none(problems: list[str]) -> None:
    if problems:
        raise WaryError("\n- ".join(["The study is not ready for Prolific:", *problems]))


def make_draft(door: Door, kind: RunKind, project_id: str | None, base_url: str, choices: Choices) -> str:
    """Or bring up to date the one that there is. Returns its ID."""
    _require_none(obstacles(door, base_url))
    if not 0 < choices.places <= MOST_PLACES or not 0 <= choices.screen_out_slots <= MOST_PLACES:
        raise WaryError(f"Give a number of places from 1 to {MOST_PLACES:,}.")
    if not 0 < len(choices.description.strip()) <= LONGEST_DESCRIPTION:
        raise WaryError(f"Give a description of up to {LONGEST_DESCRIPTION:,} characters.")
    client, (workspace, project) = Client(), _project(project_id)
    _require_currency(client.balance(workspace.id), door)
    # By this name a draft is found again when the reply that gave its ID was lost.
    mark = f"[Wary {signature('draft', f'{door.visit} {door.group} {kind}')[:8]}]"
    same = studies.linked(ProlificStudy.visit == door.visit)
    ours = _made_here(door, kind) or [
        one.id for one in client.studies(project.id) if mark in (one.internal_name or "")
    ]
    before = client.study(ours[0]) if ours else None
    allow_list = _chosen(before, drafting.ALLOW_FILTER)
    if before and before.status != DRAFT:
        _follow(before, door, kind, workspace.id, allow_list)
        raise WaryError("That study is published already, and Wary follows it. You can add places to it.")

    if door.protocol.visit.after and not allow_list:
        allow_list = client.create_group(workspace.id, f"Invited {mark}")
    pilots = [one.id for one in same if one.kind == "pilot" and one.status != DRAFT and kind == "live"]
    filters = drafting.filters(door.protocol, allow_list, pilots)
    body = drafting.draft(door, door.link(base_url, "prolific", kind == "pilot"), choices)
    if before:
        if drafting.choices_in(before).description.split() == choices.description.split():
            del body["description"]  # it may have been formatted on Prolific's site
        remote = client.update_study(before.id, body | {"filters": _with_theirs(filters, before)})
    else:
        name = " ".join(filter(None, (f"{body['name']:.100}", door.label, "pilot" * (kind == "pilot"), mark)))
        remote = client.create_study(
            body | {"filters": filters, "project": project.id, "internal_name": name}
        )
    _follow(remote, door, kind, workspace.id, allow_list)
    return remote.id


def _made_here(door: Door, kind: RunKind) -> list[str]:
    same = studies.linked(ProlificStudy.visit == door.visit)
    return [one.id for one in same if (one.group, one.kind) == (door.group, kind) and one.workspace]


def choices_so_far(door: Door, kind: RunKind) -> Choices:
    """Those of the draft, if there is one."""
    client = Client()
    if ours := _made_here(door, kind):
        return drafting.choices_in(client.study(ours[0]))
    places = PILOT_PLACES if kind == "pilot" else studies.quota_of(door) or 0
    return Choices(places, drafting.usual_description(door.protocol))


def _project(project_id: str | None) -> tuple[Named, Named]:
    choices = projects()
    if len(found := [pair for pair in choices if project_id in (None, pair[1].id)]) != 1:
        listed = (f"{project.id}  {space.title}: {project.title}" for space, project in choices)
        raise WaryError("\n".join(["Name one of your projects on Prolific by its ID:", *listed]))
    return found[0]


def _require_currency(balance: Balance, door: Door) -> None:
    if balance.currency_code != (ours := door.protocol.details.pay.currency):
        raise WaryError(f"That workspace pays in {balance.currency_code:.3}, and the study promises {ours}.")


def _chosen(remote: RemoteStudy | None, filter_id: str) -> str:
    filters = (remote and remote.filters) or []
    values = (one.get("selected_values") for one in filters if one.get("filter_id") == filter_id)
    return str((next(values, None) or [""])[0])


def _with_theirs(filters: list[Json], remote: RemoteStudy) -> list[Json]:
    """What the researcher has added on Prolific's site stays."""
    theirs = {one.get("filter_id"): one for one in remote.filters or []}
    for one in filters:
        if one["filter_id"] == drafting.BLOCK_FILTER and (blocked := theirs.get(drafting.BLOCK_FILTER)):
            one["selected_values"] = sorted({*one["selected_values"], *blocked["selected_values"]})
    own = {one["filter_id"] for one in filters}
    return filters + [one for one in remote.filters or [] if one.get("filter_id") not in own]


def _follow(
    remote: RemoteStudy, door: Door, kind: RunKind, workspace: str = "", allow_list: str = ""
) -> None:
    lock_study()
    if not (study := db.session.get(ProlificStudy, remote.id, populate_existing=True)):
        study = ProlificStudy(id=remote.id, visit=door.visit, group=door.group, kind=kind, revision=0)
        study.workspace, study.allow_list, study.created_at = workspace, allow_list, time.time()
        log.record("prolific", f"Following the study {remote.id}")
    for name, value in studies.as_seen(remote).items():
        setattr(study, name, value)
    study.revision += 1
    db.session.add(study)
    db.session.commit()


def link(typed: str) -> str:
    """Follow a study that was made on Prolific's site. Its link says which visit it is for."""
    study_id = urlsplit(typed.strip()).path.partition("/studies/")[2].partition("/")[0] or typed.strip()
    if not ID_PATTERN.fullmatch(study_id):
        raise WaryError("Give the study's ID, or the address of its page on Prolific.")
    remote, study = Client().study(study_id), current_protocol()[1]
    query = dict(parse_qsl(urlsplit(remote.external_study_url).query))
    group = group_of(query.get("group", ""), study.details.groups) or ""
    door = door_of(query.get("visit", study.visit.name), group)
    if door.protocol.details.codes.completed not in (one.code for one in remote.completion_codes):
        raise WaryError(
            f"“{remote.name:.80}” does not have this study's completion code. Is it the right one?"
        )
    _follow(remote, door, "pilot" if "pilot" in query else "live")
    following.follow(door.visit)
    return remote.id


def unlink(study_id: str) -> None:
    """The ledger keeps what it has learnt."""
    if db.session.scalar(delete(ProlificStudy).filter_by(id=study_id).returning(ProlificStudy.id)):
        log.commit("prolific", f"No longer following the study {study_id}")


@dataclass(frozen=True)
class Quote:
    """For publishing a draft, or for more places in a published study."""

    study: Linked
    remote: RemoteStudy
    places: int  # in all, afterwards
    added: int
    cents: int  # with Prolific's fees and VAT, and without bonuses
    balance: int | None
    problems: list[str]


def quote(study_id: str, places: int | None = None) -> Quote:
    client, study = Client(), studies.get(study_id)
    remote = client.study(study_id)
    seen, door = studies.as_seen(remote), door_of(study.visit, study.group)
    is_draft = remote.status == DRAFT
    places = seen["places"] if is_draft or places is None else places
    if places > MOST_PLACES:
        raise WaryError(f"Give a number of places up to {MOST_PLACES:,}.")
    added = places if is_draft else max(0, places - seen["places"])
    cents = client.cost(seen["reward"], added) if added else 0
    balance = client.balance(study.workspace).available_balance if study.workspace else None
    problems = ["The study is closed here. Go live first."] * (the_study().status == "closed")
    if is_draft:
        problems += launch.readiness().problems
        changed = studies.differences(seen["reward"], seen["codes"], door.protocol)
        problems += [f"{line} Update the draft." for line in changed]
    if balance is not None and balance < cents:
        problems.append("The workspace's balance does not cover it. Add money on Prolific.")
    return Quote(study, remote, places, added, cents, balance, problems)


def _as_confirmed(offer: Quote, cents: int) -> None:
    _require_none(offer.problems)
    if offer.cents != cents:
        raise WaryError("The cost has changed since you looked. Please look at it again.")


def publish(study_id: str, cents: int) -> str:
    """`cents` is the cost that was confirmed. Returns what happened."""
    require_home()
    if (offer := quote(study_id)).remote.status != DRAFT:
        following.follow(offer.study.visit)
        return "The study is published already."
    _as_confirmed(offer, cents)
    following.invite(client := Client(), offer.study)
    # Whoever next finds it active, should the reply be lost, takes the study here live too.
    ready = update(ProlificStudy).filter_by(id=study_id)
    db.session.execute(ready.values(behind=False, revision=ProlificStudy.revision + 1, next_check_at=0))
    db.session.commit()
    try:
        client.transition(study_id, "PUBLISH")
        if offer.study.kind == "live":
            launch.change_status("live")
        log.commit("prolific", f"Published the study {study_id}, with {counted(offer.places, 'place')}")
    finally:
        db.session.rollback()
        following.follow(offer.study.visit)
    return "The study is published on Prolific" + ", and live here" * (offer.study.kind == "live") + "."


def set_places(study_id: str, places: int, cents: int) -> str:
    """`places` is the new total, so that saying it twice adds nothing."""
    if (offer := quote(study_id, places)).remote.status == DRAFT:
        raise WaryError("That study is still a draft. Update the draft to change its places.")
    if offer.added:
        _as_confirmed(offer, cents)
        Client().update_study(study_id, {"total_available_places": places})
        log.commit("prolific", f"Raised the places of the study {study_id} to {places}")
    following.follow(offer.study.visit)
    total = counted(max(places, round(offer.remote.total_available_places)), "place")
    return f"The study has {total} on Prolific." + " They can't be lowered." * (not offer.added)
