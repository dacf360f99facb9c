"""Write a new study folder. The notes on each step's settings come from the settings themselves."""

import json
import secrets
import textwrap
import tomllib
from collections.abc import Iterator
from pathlib import Path

from app.errors import WaryError
from app.steps import Json
from app.study.loading import STUDY_FILE
from app.study.protocol import step_kinds

STARTER = Path(__file__).parent / "starter"
NEVER_COMMITTED = """
# Participants' data and licensed wording
wary.*
backups/
analyses/
downloads/
wording*
"""


def write_study(folder: Path, demo: bool = False) -> None:
    def starter(name: str) -> str:
        return (STARTER / ("demo" if demo else "full") / name).read_text(encoding="utf-8")

    details = starter("details.toml").replace("{id}", secrets.token_hex(4))
    steps = _step_lines(tomllib.loads(starter("steps.toml"))["steps"])
    files = {
        STUDY_FILE: details + "\n".join(steps) + "\n",
        "consent.md": starter("consent.md"),
        "debrief.md": starter("debrief.md") + (STARTER / "support.md").read_text(encoding="utf-8"),
    }
    if taken := [name for name in files if (folder / name).exists()]:
        raise WaryError(
            f"{folder} already has {', '.join(taken)}. Choose another folder: nothing was changed."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    with (folder / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write(NEVER_COMMITTED)


def _step_lines(steps: list[Json]) -> Iterator[str]:
    explained = set()
    for step in steps:
        fields = {} if step["kind"] in explained else step_kinds()[step["kind"]].Settings.model_fields
        explained.add(step["kind"])
        yield "\n[[steps]]"
        yield from (f"{key} = {json.dumps(value)}" for key, value in step.items() if key not in fields)
        for key, field in fields.items():
            yield from textwrap.wrap(
                field.description or "", 108, initial_indent="# ", subsequent_indent="# "
            )
            if key in step:
                yield f"{key} = {json.dumps(step[key])}"
            else:
                yield f"# {key} = {'…' if field.default is None else json.dumps(field.default)}"
