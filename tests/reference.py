"""Published data that may lie beside the checkout. It is not ours to commit, so tests skip without it."""

from pathlib import Path

import pytest

REFERENCE = Path(__file__).resolve().parents[2] / "shared" / "reference"


def reference(name):
    path = REFERENCE / name
    if not path.exists():
        pytest.skip(f"no reference data: {name}")
    return path
