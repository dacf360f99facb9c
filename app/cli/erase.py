from pathlib import Path

import click

from app.cli._study import opened, study_argument


@click.command("erase")
@study_argument
@click.argument("person")
@click.option(
    "--keep-id/--erase-id", default=None, help="If they are unpaid: keep their ID to pay them, or not."
)
@click.option("--yes", is_flag=True, help="Don't ask whether you are sure.")
def command(study: Path, person: str, keep_id: bool | None, yes: bool) -> None:
    """Erase a person's data for good, backups included.

    PERSON is a pseudonym, a recruiter's ID, or a resume or receipt code.
    """
    from app.db.tables import Claim
    from app.errors import WaryError
    from app.management.withdrawal import erase, find_person
    from app.payments.payees import is_unpaid

    with opened(study):
        found = find_person(person)
        name, is_claim = found.pseudonym, isinstance(found, Claim)
        if is_claim and keep_id:
            raise WaryError(f"Their data are erased already. Only the ID is left, kept as {name}.")
        if keep_id is None and is_unpaid(name):
            raise WaryError(
                f"{name} has not been paid in full, so nothing was changed. Add --keep-id to keep their ID, "
                "and nothing else, until you have paid them; or --erase-id to erase that too."
            )
        if not yes:
            click.confirm(f"Erase {name}? This can't be undone", abort=True)
        kept = erase(name, keep_pay=bool(keep_id))
    click.echo(f"Erased {name}." + (" Their ID is kept: `wary pay` lists it." if kept else ""))
    click.echo("Exports and copies that you made yourself are yours to delete.")
