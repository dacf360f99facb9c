"""The `wary` command, and the only place where the server and the analysis meet.

Each module here holds one command, named `command`. Modules import their heavy parts inside the command, so
that `wary --help` stays quick and serving never loads JAX.
"""

import atexit
import gc
import importlib
import os
import pkgutil
from typing import Any

import click

from app.errors import WaryError

OBJECTS_BETWEEN_COLLECTIONS = 100_000


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command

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
