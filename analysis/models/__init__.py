"""One module or package a task. Each exposes a `FAMILY`, and `free_choice` is `--task free-choice`."""

import importlib
import pkgutil
from typing import TYPE_CHECKING

from app.errors import WaryError

if TYPE_CHECKING:
    from analysis.family import Family


def task_names() -> list[str]:
    """Found without importing anything, so it is quick enough for a command's help."""
    names = (found.name for found in pkgutil.iter_modules(__path__))
    return sorted(name.replace("_", "-") for name in names if not name.startswith("_"))


def family(task: str) -> "Family":
    if task not in task_names():
        raise WaryError(f"There is no task “{task}”. Choose from: {', '.join(task_names())}.")
    return importlib.import_module(f"{__name__}.{task.replace('-', '_')}").FAMILY


def families() -> list["Family"]:
    return [family(task) for task in task_names()]
