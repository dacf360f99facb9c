import os

import pytest


def missing(reason):
    """A test that needs another program skips without it, except in CI, which installs them all."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
