"""Take simulated people through a study, by either way in: `direct.py` or `playing.py`."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlalchemy import func, select

from app.db.runs import AnyRun
from app.db.tables import Participant, Run, db
from app.management.schedule import standing
from app.participant.place import BRIEFING_SEQ, Place
from app.steps import Json, Player
from app.study.pages.step import Page
from app.study.protocol import AnyStep, Protocol

PlayerFor = Callable[[AnyStep, str, str], Player]  # given a step, the visit's name and the person's group


class Guest(NamedTuple):
    """A simulated person at one visit."""

    protocol: Protocol
    seed: int
    player_for: PlayerFor
    linked_group: str
    pseudonym: str  # empty at their first visit

    def player(self, step: AnyStep, run: AnyRun, group: str) -> Player:
        return step.simulated_record if isinstance(step, Page) else self.player_for(step, run.visit, group)


Way = Callable[[Guest], str]  # from consent to the visit's end; returns the pseudonym


def simulated_so_far() -> int:
    people = select(func.count(Run.pseudonym.distinct())).filter_by(kind="simulated")
    return db.session.scalars(people).one()


def simulate_person(way: Way, study: Protocol, seed: int, player_for: PlayerFor, group: str = "") -> str:
    """Through every visit that is meant for them. Returns their pseudonym, and needs the study's context."""
    pseudonym = way(Guest(study, seed, player_for, group, ""))
    for number, protocol in enumerate(study.later, 1):
        person = db.session.get_one(Participant, pseudonym)
        state = standing(protocol.visit, person.group, person.runs).state
        db.session.close()
        if state == "due":
            visit_seed = random.Random(f"{seed} {number}").getrandbits(53)
            way(Guest(protocol, visit_seed, player_for, group, pseudonym))
    return pseudonym


def played(place: Place, player: Player) -> Iterator[Json]:
    """Move the place to its step's end, and give each record that did so. The player sees only views."""
    while not place.done:
        seq = place.next_seq
        data = {"attempts": 1} if seq == BRIEFING_SEQ else player(place.step.view(place.state))
        place.take(data)
        yield {"seq": seq, "data": data}
