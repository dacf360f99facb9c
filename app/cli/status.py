from pathlib import Path

import click

from app.cli._managing import echo_columns, kind_option
from app.cli._study import opened, study_argument


@click.command("status")
@study_argument
@kind_option
def command(study: Path, kind: str | None) -> None:
    """Show how a study is going: counts, times, pay and flags."""
    from app.db.connections import the_study
    from app.management import launch, people
    from app.management.overview import overview
    from app.steps import FLAGS
    from app.tabular.formats import duration, money

    with opened(study):
        seen, status, readiness = overview(people.kind_to_show(kind)), the_study().status, launch.readiness()
    details = seen.protocol.details
    click.secho(f"{details.title} ({status})", bold=True)
    if readiness.refused:
        click.secho("\n- ".join(["The latest edit is not in use:", *readiness.problems]), fg="red")
    counts = ", ".join(f"{seen.statuses[key]} {label.lower()}" for key, label in people.STATUSES.items())
    click.echo(f"{seen.kind.capitalize()} runs: {counts}; {seen.excluded} excluded.")
    if details.quota and seen.kind == "live":
        click.echo(f"Places taken: {sum(seen.cells.values())} of {details.quota}.")
    if paid := seen.earnings:
        hourly, with_bonus = (
            money(rate, details.pay.symbol) for rate in (paid.hourly, paid.hourly_with_bonus)
        )
        click.echo(
            f"Median time: {duration(paid.median_minutes)} ({duration(seen.protocol.minutes)} expected), "
            f"or {hourly} an hour and {with_bonus} with bonuses."
        )
    stages = [
        (s.name, s.reached, s.in_progress, s.abandoned, s.screened_out, duration(s.median_minutes))
        for s in seen.funnel
    ]
    tables: list[list[tuple]] = [
        [("Step", "Reached", "Here now", "Dropped out", "Screened out", "Median"), *stages],
        [("Flag", "People", ""), *((flag, count, FLAGS[flag]) for flag, count in seen.flags.most_common())],
        [
            ("Cell", "People"),
            *((seen.label(cell), n) for cell, n in seen.cells.items() if len(seen.cells) > 1),
        ],
    ]
    for table in tables:
        if seen.people and len(table) > 1:
            click.echo()
            echo_columns(table)
