"""The `wary` command, and the only place where the server and the analysis meet.

Every command in a module here is found by its name, or by the module's if its function is `command`. Commands
import their heavy parts when they run, so that `wary --help` stays quick and serving never loads JAX.
"""

import atexit
import gc
import importlib
import os
import pkgutil
from collections.abc import Iterator
from typing import Any

import click

from app.errors import WaryError

OBJECTS_BETWEEN_COLLECTIONS = 100_000


def _commands(likely_module: str = "") -> Iterator[tuple[str, click.Command]]:
    names = (module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))
    for name in sorted(names, key=lambda name: name != likely_module):
        for function, member in vars(importlib.import_module(f"{__name__}.{name}")).items():
            if isinstance(member, click.Command):
                yield name if function == "command" else str(member.name), member


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(dict(_commands()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((command for name, command in _commands(cmd_name) if name == cmd_name), None)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (WaryError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="wary")
def main() -> None:
    """Run and analyse online experiments on anxiety and avoidance."""
    # Searching libraries' objects for garbage, as they load and at exit, took a fifth of a short command.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Its threads spin as NumPy loads, and Wary's matrices are too small for them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ["PYTHONSAFEPATH"] = "1"  # so that no child process imports a file from the current folder
