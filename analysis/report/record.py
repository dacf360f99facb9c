"""What it takes to repeat an analysis."""

import json
import platform
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import pandas as pd

from analysis.pipeline.run import Results
from analysis.report.document import Block, Table, Text

LIBRARIES = ("wary", "jax", "numpy", "scipy", "pandas", "formulaic", "matplotlib")


def provenance(results: Results) -> dict[str, Any]:
    return {
        "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
        "settings": {"method": results.method, "seed": results.seed}
        | results.settings.model_dump(mode="json"),
        "sha256": results.hashes,
    }


def record_blocks(results: Results) -> Iterator[Block]:
    found = provenance(results)
    versions = ", ".join(f"{name} {release}" for name, release in found["versions"].items())
    yield Text(f"Made with {versions}. The same inputs, settings and versions give the same report.")
    settings = [(key, json.dumps(value, ensure_ascii=False)) for key, value in found["settings"].items()]
    yield Table("settings", "Settings", pd.DataFrame(settings, columns=["Setting", "Value"]))
    hashes = pd.DataFrame(found["sha256"].items(), columns=["File", "SHA-256"])
    yield Table("inputs", "Inputs", hashes, folded=len(hashes) > 12)
