"""Paying people, and comparing the records with Prolific's."""

from pathlib import Path

import click

from app.cli._columns import columns_option
from app.cli._study import FOLDER, echo_columns, kind_option, study_command


@study_command("pay")
@click.option(
    "--make", type=click.Choice(["approvals", "bonuses", "partial"]), help="List those who are due."
)
@click.option("--again", type=int, metavar="LIST", help="Write an earlier list again.")
@click.option("--out", type=FOLDER, default=".", help="The folder for lists. By default this one.")
@click.option("--paid", type=int, metavar="LIST", help="Mark a list as paid.")
@click.option("--unpaid", type=int, metavar="LIST", help="Undo that.")
@click.option("--hold", metavar="PERSON", help="Keep someone off new lists.")
@click.option("--release", metavar="PERSON", help="Undo that.")
@kind_option
def pay(
    make: str | None,
    again: int | None,
    out: Path,
    paid: int | None,
    unpaid: int | None,
    hold: str | None,
    release: str | None,
    kind: str | None,
) -> None:
    """Show who is owed what; make approval and bonus lists."""
    from app.db.connections import the_study
    from app.management import people
    from app.management.erasure import find_person
    from app.payments import batches, payees

    for person, held in ((hold, True), (release, False)):
        if person is not None:
            payees.hold(find_person(person), held)
    for number, is_paid in ((paid, True), (unpaid, False)):
        if number is not None:
            batches.mark_paid(batches.get_batch(number), is_paid)
    wanted = [] if again is None else [batches.get_batch(again)]
    if make or wanted:
        out.mkdir(parents=True, exist_ok=True)
    if make:
        wanted += batches.make_batches(people.kind_to_show(kind), make)
    for batch in wanted:
        path = out / batches.file_name(batch)
        path.write_bytes(batches.fetch(batch).encode())
        advice = "It was paid already." if batch.paid_at else f"Pay it once, then add --paid {batch.id}."
        click.echo(f"Wrote {path}. {advice}")
    if make == "partial" and the_study().status != "closed":
        click.echo("Close the study before you pay: until then they can finish and be paid in full too.")
    if not wanted:
        _summarise(kind)


def _summarise(kind: str | None) -> None:
    from app.management import people
    from app.payments import batches, payees
    from app.tabular.formats import counted, moment

    def total(cents: int) -> str:
        return f"{cents / 100:.2f}" if cents else ""

    shown = people.kind_to_show(kind)
    everyone = payees.payees()
    dues = batches.dues(shown, everyone)
    click.secho(f"Due for {shown} runs" + ("" if dues else ": nothing"), bold=True)
    echo_columns((d.purpose, d.recruiter, d.study_id, counted(len(d.lines)), total(d.cents)) for d in dues)
    if history := batches.history():
        click.secho("Lists", bold=True)
        echo_columns(
            (
                b.id,
                b.purpose,
                b.recruiter,
                moment(b.created_at),
                counted(n),
                total(cents),
                "paid" if b.paid_at else "",
            )
            for b, n, cents in history
        )
    for label, names in (
        ("Due, but failed two attention checks", batches.inattentive(dues)),
        ("On hold", [payee.pseudonym for payee in everyone if payee.held]),
        ("Erased but for their ID, to erase once paid", [p.pseudonym for p in everyone if p.withdrawn]),
    ):
        if names:
            click.echo(f"{label}: {', '.join(names)}.")
    if shown != "pilot" and batches.dues("pilot", everyone):
        click.echo("People who came by a pilot link are due too: see --kind pilot.")


@study_command("reconcile")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@columns_option
def reconcile(file: Path, columns: dict[str, str]) -> None:
    """Compare Prolific's demographic export with the study's records."""
    from app.payments import reconciliation

    with file.open("rb") as source:
        found = reconciliation.compare(source.read(reconciliation.MAX_BYTES + 1), file.name, columns)
    for note in found.notes:
        click.echo(note, err=True)
    click.echo(f"People in the file: {found.submissions}. With a record here: {found.matched}.")
    for problem, mismatches in found.mismatches.items():
        title, advice = reconciliation.PROBLEMS[problem]
        click.secho(f"\n{title} ({len(mismatches)})", bold=True)
        click.echo(advice)
        echo_columns((f"  {one.person_id}", one.pseudonym or "–", one.detail) for one in mismatches)
    if not found.mismatches:
        click.echo("There are no mismatches.")
