"""A simulated visit without HTTP. It is admitted and stored by what the routes call, in two commits."""

from collections import deque

from app.db.connections import lock_study
from app.db.tables import db
from app.errors import WaryError
from app.participant.admission import add_run, require_place
from app.participant.advance import Advance, place_of
from app.participant.recognition import known_person
from app.participant.recording import read_run
from app.participant.ticket import Ticket
from app.recruiting.platforms import read_link
from app.recruiting.signed_links import link_query
from app.simulation.people import Guest, played
from app.web.responses import Refusal


def take_part(guest: Guest) -> str:
    try:
        key, group = _consent(guest)
        advance = Advance(read_run(key))
    except Refusal as refusal:
        db.session.rollback()
        raise WaryError(f"The study turned a simulated person away: {refusal.title}.") from None
    run = advance.run
    while run.status == "in_progress":
        place = place_of(run)
        deque(played(place, guest.player(place.step, run, advance.course.group or group)), maxlen=0)
        advance.add(place)
    if not advance.commit():
        raise WaryError("The simulation stopped, because its latest person was erased or a backup restored.")
    return run.pseudonym


def _consent(guest: Guest) -> tuple[str, str]:
    """The new run's key, and its person's group."""
    ticket = Ticket(
        arrival=read_link({}),
        kind="simulated",
        protocol_id=guest.protocol.id,
        group=link_query(guest.protocol.visit.name, guest.linked_group).get("group", ""),
        pseudonym=guest.pseudonym,
        seed=guest.seed,
    )
    study, person = lock_study(), known_person(ticket)
    require_place(ticket, person, study)
    run = add_run(ticket, person, automated=False, device="")
    made = run.key, run.participant.group
    db.session.commit()
    return made
