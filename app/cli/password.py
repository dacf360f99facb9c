from pathlib import Path

import click

from app.cli._managing import url_option
from app.cli._study import opened, study_argument


@click.command("password")
@study_argument
@url_option
@click.option("--set", "at_prompt", is_flag=True, help="Type the new password here instead.")
def command(study: Path, url: str, at_prompt: bool) -> None:
    """Print a one-time link to set the console's password."""
    from app.management import account

    with opened(study):
        if at_prompt:
            account.set_password(click.prompt("New password", hide_input=True, confirmation_prompt=True))
            click.echo("The password is set, and every browser is signed out.")
        else:
            click.echo(account.password_link(url))
            click.echo(f"It works once, within {account.LINK_HOURS} hours.", err=True)
