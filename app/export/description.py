"""The files that describe a dataset: its Psych-DS metadata, codebook and study settings."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from app.errors import WaryError
from app.steps import Column, Json
from app.study.protocol import Protocol
from app.tabular.safe_csv import write_rows

FORMAT_VERSION = 2
DESCRIPTION_FILE = "dataset_description.json"


def write_codebook(folder: Path, files: Mapping[str, Sequence[Column]], wording: bool) -> None:
    rows = [("file", "column", "meaning", "units", "coding", "wording")]
    rows += [
        (name, column.name, column.meaning, column.units, column.coding, column.wording if wording else "")
        for name, columns in files.items()
        for column in columns
    ]
    write_rows(folder / "codebook.csv", (row if wording else row[:-1] for row in rows))


def write_description(
    folder: Path, title: str, notes: Sequence[str], files: Mapping[str, Sequence[Column]]
) -> None:
    variables = {column.name: column for columns in reversed(list(files.values())) for column in columns}
    _write_json(
        folder / DESCRIPTION_FILE,
        {
            "@context": "https://schema.org/",
            "@type": "Dataset",
            "name": title,
            "description": " ".join([f"Data collected with Wary {version('wary')}.", *notes]),
            "dateCreated": datetime.now(UTC).date().isoformat(),
            "distribution": [
                {"@type": "DataDownload", "contentUrl": name, "encodingFormat": "text/csv"} for name in files
            ],
            "variableMeasured": [
                {"@type": "PropertyValue", "name": column.name, "description": column.meaning}
                | ({"unitText": column.units} if column.units else {})
                for column in variables.values()
            ],
        },
    )


def write_settings(folder: Path, visits: Sequence[str], protocols: Mapping[str, Protocol]) -> None:
    versions = {f"v{protocol_id}": _publishable(protocol) for protocol_id, protocol in protocols.items()}
    _write_json(folder / "study.json", {"format": FORMAT_VERSION, "visits": visits, "protocols": versions})


def _publishable(protocol: Protocol) -> Json:
    """Without completion codes and credit links, which pay people, or materials, which may be licensed."""
    return {
        **protocol.details.model_dump(mode="json", exclude={"codes", "returns"}),
        "machine_translated": protocol.language.machine_translated,
        "changed_text": protocol.language.changes,
        "visit": protocol.visit.name,
        "invitation": protocol.visit.model_dump(mode="json", exclude={"name"}),
        "rules": [rule.model_dump(mode="json") for rule in protocol.rules],
        "consent": protocol.fill(protocol.consent),
        "debrief": protocol.fill(protocol.debrief),
        "conditions": {
            name: [plan.model_dump(exclude={"materials"}) for plan in plans]
            for name, plans in protocol.conditions.items()
        },
    }


def listed_files(folder: Path) -> list[Path]:
    """The data files of an earlier export in this folder."""
    try:
        listed = json.loads((folder / DESCRIPTION_FILE).read_bytes())["distribution"]
        return [folder / "data" / Path(entry["contentUrl"]).name for entry in listed]
    except (ValueError, LookupError, TypeError):
        raise WaryError(
            f"{folder / DESCRIPTION_FILE} has been edited, and no longer lists its files. "
            "Export to a new or empty folder."
        ) from None


def keep_additions(earlier: Path, folder: Path) -> None:
    """Before sharing a dataset, researchers add its authors, licence and the like to its description."""
    old, new = (json.loads((one / DESCRIPTION_FILE).read_bytes()) for one in (earlier, folder))
    _write_json(folder / DESCRIPTION_FILE, old | new)


def _write_json(path: Path, content: Json) -> None:
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
