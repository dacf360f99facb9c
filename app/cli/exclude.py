from pathlib import Path

import click

from app.cli._study import opened, study_argument


@click.command("exclude")
@study_argument
@click.argument("person")
@click.option("--reason", default="", help="Why. It goes into the dataset, so name nobody.")
@click.option("--undo", is_flag=True, help="Include them again.")
def command(study: Path, person: str, reason: str, undo: bool) -> None:
    """Keep a person out of the analysis, reversibly.

    PERSON is a pseudonym or a recruiter's ID. Their data stay, marked, and they are still paid.
    """
    from app.management import people

    with opened(study):
        run = people.find_run(person)
        if undo:
            people.include(run)
        else:
            people.exclude(run, reason)
        click.echo(f"{run.pseudonym} is {'included' if undo else 'excluded'}.")
