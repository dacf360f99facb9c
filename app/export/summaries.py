"""The summaries that a lab declared go with its data. Its model does not, since that is a program."""

import codecs
import re
from pathlib import Path

from app.db.connections import study_folder
from app.settings.editing import content_of, digest, write_whole
from app.tasks.own.columns import table_stem
from app.tasks.own.summaries import summaries_file

# The digest of the rest tells an untouched copy from a researcher's own work.
MARK = b"# From the study. The next export replaces this file, unless you have edited it. "


def copy_summaries(out: Path) -> list[str]:
    """For each task that has a table in this export. Returns what the researcher should know."""
    notes = []
    for table in sorted((out / "data").glob(f"{table_stem('*')}_data.csv")):
        name = summaries_file(table.name.removeprefix(table_stem("")).removesuffix("_data.csv"))
        declared, copy = content_of(study_folder() / name), out / name
        fresh, found = declared and _marked(declared), content_of(copy)
        if found and found != _marked(found) and _marked(found) != fresh:
            hint = ", and differs from the study's. To get the study's, delete it and export again"
            notes.append(f"Kept {copy}, which may be your own work{hint * bool(fresh)}.")
        elif fresh:
            copy.parent.mkdir(exist_ok=True)
            write_whole(copy, fresh)
        else:
            copy.unlink(missing_ok=True)
    return notes


def _marked(content: bytes) -> bytes:
    rest = re.sub(rb"\A" + re.escape(MARK) + rb"\w+\r?\n", b"", content.removeprefix(codecs.BOM_UTF8))
    return MARK + f"{digest(rest):.12}\n".encode() + rest
