"""One module or package a task: `free_choice` is `--task free-choice`.

A module sets `FAMILY`. A package sets it in its `family.py` and keeps heavy imports out of its `__init__.py`,
so that a command's help can read `OPTIONS` there without loading any model.
"""

import importlib
import pkgutil
from collections.abc import Sequence
from types import ModuleType
from typing import TYPE_CHECKING

import click

from app.errors import WaryError

if TYPE_CHECKING:
    from analysis.family import Family


def task_names() -> list[str]:
    """Found without importing anything."""
    return sorted(_found())


def family(task: str) -> "Family":
    return _module(task, ".family" if _is_package(task) else "").FAMILY


def families() -> list["Family"]:
    return [family(task) for task in task_names()]


def task_options(task: str) -> Sequence[click.Option]:
    """The task's own options of `wary fit`. Those given reach its family's `read` as keywords."""
    return getattr(_module(task), "OPTIONS", ()) if _is_package(task) else ()


def _found() -> dict[str, pkgutil.ModuleInfo]:
    modules = pkgutil.iter_modules(__path__)
    return {found.name.replace("_", "-"): found for found in modules if not found.name.startswith("_")}


def _is_package(task: str) -> bool:
    if task not in (found := _found()):
        raise WaryError(f"There is no task “{task}”. Choose from: {', '.join(task_names())}.")
    return found[task].ispkg


def _module(task: str, part: str = "") -> ModuleType:
    return importlib.import_module(f"{__name__}.{task.replace('-', '_')}{part}")
