"""Paying people, and comparing the records with Prolific's."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from app.cli._columns import columns_option
from app.cli._study import FOLDER, echo_columns, kind_option, study_command
from app.errors import WaryError

if TYPE_CHECKING:
    from app.db.tables import RunKind

PURPOSES = ["approvals", "bonuses", "partial", "returns"]


@study_command("pay")
@click.option("--make", type=click.Choice([*PURPOSES, "by_hand"]), help="Write a list of those who are due.")
@click.option("--send", type=click.Choice(PURPOSES), help="Have Prolific do it, after showing the total.")
@click.option("--yes", is_flag=True, help="With --send: don't ask.")
@click.option("--again", type=int, metavar="LIST", help="Write an earlier list again.")
@click.option("--correct", type=int, metavar="LIST", help="Replace an unpaid list that is out of date.")
@click.option("--out", type=FOLDER, default=".", help="The folder for lists. By default this one.")
@click.option("--paid", type=int, metavar="LIST", help="Mark a list as paid.")
@click.option("--unpaid", type=int, metavar="LIST", help="Undo that.")
@click.option("--cancel", type=int, metavar="LIST", help="Cancel a list that was never used.")
@click.option("--hold", metavar="PERSON", help="Keep someone off new lists.")
@click.option("--release", metavar="PERSON", help="Undo that.")
@click.option("--record", nargs=2, metavar="PERSON AMOUNT", help="Record a payment made elsewhere.")
@click.option("--as-bonus", is_flag=True, help="With --record: it was a bonus on the recruiter's site.")
@click.option("--ledger", "whole", is_flag=True, help="Print every account as CSV.")
@kind_option
def pay(out: Path, kind: str | None, **asked: Any) -> None:
    """Show who is owed what; make lists, or pay through Prolific."""
    from app.db.connections import the_study
    from app.management import people
    from app.management.erasure import find_person
    from app.management.prolific.following import follow_all
    from app.payments import batches, ledger

    for problem in follow_all():
        click.echo(f"{problem} What is due may be out of date.", err=True)
    shown = people.kind_to_show(kind)
    for option, held in (("hold", True), ("release", False)):
        if asked[option] is not None:
            click.echo(ledger.hold(find_person(asked[option]), held))
    for option, state in (("paid", "paid"), ("unpaid", "open"), ("cancel", "cancelled")):
        if asked[option] is not None:
            click.echo(batches.mark(asked[option], state))
    if asked["record"]:
        account = ledger.account_of(find_person(asked["record"][0]))
        click.echo(
            f"Recorded as list {batches.record_payment(account, asked['record'][1], asked['as_bonus'])}."
        )
    if asked["send"]:
        _send(shown, asked["send"], asked["yes"])

    wanted = [] if asked["again"] is None else [batches.get_batch(asked["again"])]
    if asked["make"] or wanted or asked["correct"] is not None:
        out.mkdir(parents=True, exist_ok=True)
    if asked["correct"] is not None:
        corrected, message = batches.correct(asked["correct"])
        wanted += [corrected] if corrected else []
        click.echo(message)
    if asked["make"]:
        wanted += batches.make_batches(shown, asked["make"])
    for batch in wanted:
        (path := out / batches.file_name(batch)).write_bytes(batches.fetch(batch).encode())
        is_paid = batch.state == "paid"
        click.echo(
            f"Wrote {path}. "
            + ("It was paid already." if is_paid else f"Use it once, then add --paid {batch.id}.")
        )
    if asked["make"] == "partial" and the_study().status != "closed":
        click.echo("Close the study before you pay: until then they can finish and be paid in full too.")
    if asked["whole"]:
        click.echo(ledger.as_csv(), nl=False)
    elif not wanted:
        _summarise(shown)


def _send(kind: "RunKind", purpose: Any, yes: bool) -> None:
    from app.management.edits import current_protocol
    from app.payments import batches, ledger, sending
    from app.tabular.formats import counted, money

    if not (studies := sending.sendable_studies()):
        raise WaryError("Wary follows no study on Prolific, or has no token. See `wary prolific --help`.")
    waiting = batches.dues(kind, ledger.accounts().values())
    groups = [due.group for due in waiting if due.purpose == purpose and sending.can_send(due, studies)]
    if not groups:
        click.echo(f"Nobody is waiting for {purpose} that Wary can send.")
    for group in groups:
        while (upcoming := sending.next_to_send(kind, purpose, group))[0].lines:
            due, more = upcoming
            total = money(sending.total(due) / 100, current_protocol()[1].details.pay.symbol)
            click.echo(f"{purpose.capitalize()} for {counted(len(due.lines))} in {group.study_id}: {total}.")
            if not yes:
                click.confirm("Send this to Prolific? It can't be undone", abort=True)
            sent = sending.send(kind, purpose, group, sending.digest(due), glance=not more)
            if not sent.accepted:
                raise WaryError(f"List {sent.number}: {sent.message}")
            click.echo(f"List {sent.number}: {sent.message}")


def _summarise(kind: "RunKind") -> None:
    from app.payments.batches import STATES
    from app.payments.summary import summary
    from app.tabular.formats import counted, moment

    def total(cents: int) -> str:
        return f"{cents / 100:.2f}" if cents else ""

    seen = summary(kind)
    earned, paid, owed = (cents / 100 for cents in (seen.earned, seen.paid, seen.owed))
    click.echo(f"Earned {earned:.2f}, paid {paid:.2f}, still owed {owed:.2f}.")
    click.secho(f"Due for {kind} runs" + ("" if seen.dues else ": nothing"), bold=True)
    echo_columns(
        (due.purpose, *due.group[:2], f"visit {due.group.visit}", counted(len(due.lines)), total(due.cents))
        for due in seen.dues
    )
    if seen.lists:
        click.secho("Lists", bold=True)
        echo_columns(
            (
                *(
                    batch.id,
                    batch.purpose,
                    batch.recruiter,
                    moment(batch.created_at),
                    counted(n),
                    total(cents),
                ),
                f"out of date: add --correct {batch.id}" if is_stale else STATES[batch.state].lower(),
            )
            for batch, n, cents, is_stale in seen.lists
        )
    for title, accounts in (("Waiting", seen.waiting), ("Left off", seen.left_off)):
        if accounts:
            click.secho(title, bold=True)
            echo_columns(
                (one.payee.name, now.waiting or now.note, f"Prolific approves on {moment(at)}" if at else "")
                for one in accounts
                for now, at in [(one.standing, one.standing.deadline)]
            )
    for label, names in (
        ("Within a week of being approved by Prolific", [one.payee.name for one in seen.approved_anyway]),
        ("Due, but failed two attention checks", seen.rejectable),
        ("Paid more than they earned", [one.payee.name for one in seen.overpaid]),
        ("Erased but for their ID, to erase once paid", [one.payee.name for one in seen.claims]),
    ):
        if names:
            click.echo(f"{label}: {', '.join(names)}.")
    if seen.unreported:
        click.echo(f"Prolific's status of {counted(seen.unreported)} is unknown: run `wary reconcile` first.")
    if kind != "pilot" and seen.unpaid_pilots:
        click.echo("People who came by a pilot link are due too: see --kind pilot.")


@study_command("reconcile")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path), required=False)
@click.option("--visit", help="Which visit. By default the file's, or without a file the first.")
@click.option("--ask-to-return", metavar="ID", help="Ask someone who has no record here to return.")
@columns_option
def reconcile(
    file: Path | None, visit: str | None, ask_to_return: str | None, columns: dict[str, str]
) -> None:
    """Compare Prolific's records with the study's, and enter them in the ledger.

    FILE is Prolific's demographic export. With a token it can be left out.
    """
    from app.management.invitations import visit_of
    from app.payments import reconciliation, sending

    named = visit_of(visit).visit.name
    if ask_to_return:
        click.echo(sending.ask_stranger_to_return(named, ask_to_return))
    if file:
        with file.open("rb") as source:
            found = reconciliation.compare(
                source.read(reconciliation.MAX_BYTES + 1), file.name, columns, visit
            )
    else:
        found = reconciliation.compare_by_api(named)
    for note in found.notes:
        click.echo(note, err=True)
    click.echo(f"People on Prolific: {found.submissions}. With a record here: {found.matched}.")
    for problem, mismatches in found.mismatches.items():
        title, advice = reconciliation.PROBLEMS[problem]
        click.secho(f"\n{title} ({len(mismatches)})", bold=True)
        click.echo(advice)
        echo_columns((f"  {one.person_id}", one.run_key or "–", one.detail) for one in mismatches)
    if not found.mismatches:
        click.echo("There are no mismatches.")
