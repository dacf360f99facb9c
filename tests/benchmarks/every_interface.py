"""Time every command, console page and documented Python entry point, at several sizes.

    python -m tests.benchmarks.every_interface FOLDER [PEOPLE …]          all that fits no model
    python -m tests.benchmarks.every_interface FOLDER [PEOPLE …] --fits   the rest, on the exports left there

Each prints its own rows, and keeps them in FOLDER. The size `any` stands for the rows that need no people.
`--only` picks rows of the fits by a pattern, and `--table` just prints what has been kept. The first command
fails if it lacks a row for a command or for one of the console's addresses. 4,000 people take some 15 GB of
disk, and their fits take hours.
"""

import argparse
import compileall
import os
from pathlib import Path

from tests.benchmarks.interfaces import builder, fits, running, visits, without_people
from tests.benchmarks.interfaces.meter import Meter
from tests.benchmarks.interfaces.table import Table

ANY_SIZE = "any"


def time_fits(folder, sizes, table, only):
    for size in sizes:
        if size == ANY_SIZE:
            fits.time_any_size(Meter(table, size, folder, only))
        else:
            fits.time_size(Meter(table, size, folder / size, only))


def time_the_rest(folder, sizes, table):
    meters = [Meter(table, size, folder / size) for size in sizes]
    for meter in meters:
        meter.folder.mkdir(parents=True)
        for part in (without_people, builder) if meter.size == ANY_SIZE else (running, visits):
            part.time_all(meter)
    if ANY_SIZE in sizes and len(sizes) > 1:
        missing = Meter.missing(meters, untimed=fits.COVERED)
        assert not missing, f"No row times these: {', '.join(missing)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("sizes", nargs="*", default=[ANY_SIZE, "10", "400", "4000"], metavar="PEOPLE")
    parser.add_argument("--fits", action="store_true")
    parser.add_argument("--only", default="", metavar="PATTERN")
    parser.add_argument("--table", action="store_true")
    asked = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("WARY_", "DATABASE_URL"))]:
        del os.environ[name]  # nothing here may reach a real database, recruiter or inbox
    os.environ["XDG_CONFIG_HOME"] = str(asked.folder / "config")
    for package in ("app", "analysis"):  # as an installation does
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)

    table = Table(asked.folder / ("fits.json" if asked.fits else "times.json"))
    if asked.fits and not asked.table:
        time_fits(asked.folder, asked.sizes, table, asked.only)
    elif not asked.table:
        time_the_rest(asked.folder, asked.sizes, table)
    print(table.markdown(ANY_SIZE))


if __name__ == "__main__":
    main()
