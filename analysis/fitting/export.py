"""A dataset written by `wary export`."""

from functools import cached_property
from pathlib import Path

from analysis.models import families, family
from app.errors import WaryError
from app.tabular import Table, read_table

PARTICIPANTS = "description-participants_data.csv"
UNFINISHED = {"screened_out": "screened out"}


class Export:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.data = self.folder / "data"
        if not (self.data / PARTICIPANTS).is_file():
            raise WaryError(f"{folder} is not an export: it has no data/{PARTICIPANTS}. Run `wary export`.")

    @classmethod
    def holding(cls, path: Path) -> "Export | None":
        """The export that `path` is, or whose data folder or table it is."""
        path = path.resolve()
        for data in (path / "data", path) if path.is_dir() else (path.parent,):
            if data.name == "data" and (data / PARTICIPANTS).is_file():
                return cls(data.parent)
        return None

    @cached_property
    def participants(self) -> Table:
        path = self.data / PARTICIPANTS
        if not _has_rows(path):
            raise WaryError(
                f"The export {self.folder} has no participants. Simulated ones are exported only with "
                "--include-simulated."
            )
        return read_table(path, ["participant", "kind", "status", "excluded"])

    def path(self, task: str) -> Path:
        return self.data / f"{family(task).table}_data.csv"

    def tasks(self) -> list[str]:
        """The tasks of which there are any trials."""
        return [found.task for found in families() if _has_rows(self.path(found.task))]

    def of_kind(self, kind: str) -> set[str]:
        people = self.participants
        return set(people.text("participant")[people.text("kind") == kind])

    def skipped(self) -> dict[str, str]:
        """Whose runs are unfinished or excluded, and which."""
        people = self.participants
        reasons = people.text("exclusion_reason", missing=True)
        skipped = {}
        for person, status, excluded, reason in zip(
            people.text("participant"), people.text("status"), people.flags("excluded"), reasons, strict=True
        ):
            if excluded:
                skipped[person] = "excluded by the researcher" + (f" ({reason})" if reason else "")
            elif status != "complete":
                skipped[person] = UNFINISHED.get(status, "did not finish the study")
        return skipped


def _has_rows(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(file.readline() and file.readline().strip())
