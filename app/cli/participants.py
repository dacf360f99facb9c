from pathlib import Path

import click

from app.cli._managing import echo_columns, kind_option
from app.cli._study import opened, study_argument


@click.command("participants")
@study_argument
@click.argument("person", required=False)
@kind_option
@click.option(
    "--status", type=click.Choice(["complete", "in_progress", "abandoned", "screened_out", "excluded"])
)
@click.option("--flag", help="Only people with this flag, such as attention.")
def command(study: Path, person: str | None, kind: str | None, status: str | None, flag: str | None) -> None:
    """List participants, or show one of them.

    PERSON is a pseudonym, a recruiter's ID, or a resume or receipt code.
    """
    from app.management import people
    from app.steps import FLAGS
    from app.tabular.formats import duration, moment

    if flag and flag not in FLAGS:
        raise click.BadParameter(f"it must be one of {', '.join(FLAGS)}.", param_hint="--flag")
    with opened(study):
        if person:
            return _show(person)
        rows = [
            (
                one.run.pseudonym,
                people.STATUSES[one.status].lower() + (", excluded" if one.run.exclusion_reason else ""),
                f"{one.run.step_index}/{len(one.steps)}",
                moment(one.run.consented_at),
                duration(one.minutes),
                f"{one.bonus:.2f}",
                one.run.flags,
            )
            for one in people.people(people.kind_to_show(kind), status, flag)
        ]
    return echo_columns([("Participant", "Status", "Steps", "Started", "Time", "Bonus", "Flags"), *rows])


def _show(typed: str) -> None:
    from app.db.tables import Identity, db
    from app.management import people
    from app.tabular.formats import duration, moment

    run = people.find_run(typed)
    person, identity = people.Person.of(run), db.session.get(Identity, run.id)
    facts = {
        "Participant": f"{run.pseudonym} ({run.kind}, {people.STATUSES[person.status].lower()})",
        "Recruiter's ID": identity and f"{identity.person_id} ({identity.recruiter})",
        "Condition": run.condition,
        "Started": moment(run.consented_at),
        "Last seen": moment(run.last_seen_at),
        "Bonus": f"{person.bonus:.2f}" + (" (pay on hold)" if run.pay_held else ""),
        "Flags": run.flags,
        "Excluded": run.exclusion_reason,
        "Resume code": run.resume_code,
        "Receipt code": run.receipt_code,
    }
    echo_columns(fact for fact in facts.items() if fact[1])
    click.echo()
    echo_columns(
        (step.name, f"{step.progress:.0%}", duration(step.minutes), " ".join(step.flags))
        for step in people.step_reports(run)
    )
