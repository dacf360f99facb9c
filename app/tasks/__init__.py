"""One module a task. A module is found by the `Step` subclasses that it lists in `STEPS`."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from app.steps import Step


@cache
def task_steps() -> dict[str, type[Step[Any, Any]]]:
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return {step.kind: step for module in modules for step in getattr(module, "STEPS", ())}
