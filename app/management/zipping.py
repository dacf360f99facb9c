"""Zip what a job has made: `python -m app.management.zipping ARCHIVE FOLDER`."""

import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

LEVEL = 4  # on the ships' traces, as small as the usual level in under half the time


def zip_folder(archive: Path, folder: Path) -> None:
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=LEVEL) as packed:
        for path in (folder, *sorted(folder.rglob("*"))):
            packed.write(path, path.relative_to(folder.parent))


if __name__ == "__main__":
    zip_folder(*map(Path, sys.argv[1:]))
