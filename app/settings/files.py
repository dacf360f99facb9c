"""Read the text files that a researcher edits."""

import tomllib
from pathlib import Path

from app.errors import WaryError
from app.steps import Json

MAX_FILE_BYTES = 1_000_000


def read_text(path: Path) -> str:
    if not path.is_file():
        raise WaryError(f"{path} is missing.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise WaryError(f"{path.name} is over the limit of 1 MB.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise WaryError(f"{path.name} is not UTF-8 text. Save it again with the encoding UTF-8.") from None


def read_toml(path: Path) -> Json:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        pasted = " The file has no-break spaces, which come with pasting: retype that line." * (
            "\xa0" in text
        )
        raise WaryError(
            f"{path.name}: {error}. Lines look like key = value, text goes in straight quotes "
            f'("like this"), decimals take a point (1.5), and notes start with #.{pasted}'
        ) from None
    except RecursionError:
        raise WaryError(f"{path.name} is nested too deeply.") from None
