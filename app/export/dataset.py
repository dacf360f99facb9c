"""Walk one snapshot of the database, a run at a time, so that memory stays flat."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryFile

from sqlalchemy import Connection, select, true

from app.db.connections import snapshot
from app.db.protocols import stored_protocol
from app.db.runs import BRIEF_COLUMNS, AnyRow, entries_of, plans_of, step_of
from app.db.tables import Participant, Run, Study
from app.errors import WaryError, advice
from app.export import description
from app.export.own_tasks import OwnTable
from app.export.people import People
from app.export.scratch import scratch_folder
from app.export.sheets import Sheet
from app.export.summaries import copy_summaries
from app.export.versions import Versions
from app.questionnaires.form_step import ANSWERS_TABLE
from app.steps import Column
from app.tabular.formats import counted
from app.tabular.safe_csv import CsvFile
from app.tasks.own import OwnTask
from app.tasks.own.columns import FILE_COLUMNS, table_stem

PARTICIPANTS_FILE = "data/description-participants_data.csv"


@dataclass(frozen=True)
class ExportOptions:
    include_simulated: bool = False
    include_pilot: bool = False
    include_free_text: bool = False
    include_wording: bool = False

    @property
    def additions(self) -> list[str]:
        chosen = (name for name, value in vars(self).items() if value)
        return [name.removeprefix("include_").replace("_", " ") for name in chosen]


@dataclass(frozen=True)
class ExportSummary:
    participants: int
    notes: list[str]


def export_dataset(out: Path, options: ExportOptions, last_run: int | None = None) -> ExportSummary:
    """Replaces an earlier export in `out` only once the new one is whole. It stops at `last_run`."""
    earlier = _earlier_export(out)
    with snapshot() as connection:
        runs, left_out = chosen_runs(connection, options, last_run)
        out.mkdir(parents=True, exist_ok=True)
        with scratch_folder(out) as scratch:
            summary = _write(scratch, connection, runs, options, left_out)
            if earlier:
                description.keep_additions(out, scratch)
            for path in earlier:
                path.unlink(missing_ok=True)
            (out / "data").mkdir(exist_ok=True)
            for path in [path for path in scratch.rglob("*") if path.is_file()]:
                path.replace(out / path.relative_to(scratch))
    return ExportSummary(summary.participants, summary.notes + copy_summaries(out))


def _earlier_export(out: Path) -> list[Path]:
    if (out / PARTICIPANTS_FILE).exists() and (out / description.DESCRIPTION_FILE).exists():
        return description.listed_files(out)
    if any(out.glob("[!.]*")):
        raise WaryError(f"{out} holds other files. Export to a new or empty folder.")
    return []


def _option(flag: str, box: str) -> str:
    return advice(f"--include-{flag}", f"ticking “{box.capitalize()}”")


def chosen_runs(
    connection: Connection, options: ExportOptions, last_run: int | None = None
) -> tuple[Sequence[AnyRow], list[str]]:
    begun = true() if last_run is None else Run.id <= last_run
    runs = connection.execute(
        select(*BRIEF_COLUMNS, Participant.group).join(Participant).where(begun).order_by(Run.id)
    ).all()
    counts = Counter(run.kind for run in runs)
    wanted = {
        "live": True,
        "pilot": options.include_pilot or not counts["live"],
        "simulated": options.include_simulated,
    }
    left_out = [
        f"Left out: {count} {kind} run{'s' * (count > 1)} ({_option(kind, f'{kind} runs')} adds them)."
        for kind, count in counts.items()
        if not wanted[kind]
    ]
    chosen = [run for run in runs if wanted[run.kind]]
    if minors := {run.pseudonym for run in chosen if _was_too_young(connection, run)}:
        left_out.append(f"Left out: {counted(len(minors))} too young to consent.")
        chosen = [run for run in chosen if run.pseudonym not in minors]
    if not chosen:
        raise WaryError(" ".join(["Nobody has taken part yet, so there is nothing to export.", *left_out]))
    return chosen, left_out


def _was_too_young(connection: Connection, run: AnyRow) -> bool:
    if run.status != "screened_out":
        return False
    last = run.step_index - 1
    return step_of(run, last).too_young(entries_of(connection, run, last).get(last, []))


def _write(
    folder: Path,
    connection: Connection,
    runs: Sequence[AnyRow],
    options: ExportOptions,
    left_out: list[str],
) -> ExportSummary:
    (folder / "data").mkdir()
    versions = Versions(runs)
    people = People(options.include_free_text, versions)
    sheets: dict[str, Sheet] = {}
    own_tables: dict[str, OwnTable] = {}
    with ExitStack() as open_files:

        def sheet(stem: str, columns: Sequence[Column]) -> Sheet:
            name = f"data/{stem}_data.csv"
            if name not in sheets:
                file = CsvFile(folder / name)
                sheets[name] = Sheet(open_files.enter_context(file), columns, options.include_free_text)
            return sheets[name]

        for run in runs:
            people.add_run(run)
            plans = plans_of(run)
            for index, entries in entries_of(connection, run).items():
                step = step_of(run, index)
                source = run.pseudonym, run.visit, step.exported_name(plans[index].name)
                prefix, columns = plans[index].column_prefix, step.person_columns()
                people.add_step(prefix, columns, step.person_row(entries))
                for stem, named in groupby(step.rows(entries), key=itemgetter(0)):
                    rows = list(map(itemgetter(1), named))
                    if stem == ANSWERS_TABLE and versions.edited:
                        suffixes = {column.name: versions.suffix(prefix, column) for column in columns}
                        rows = [(item + suffixes.get(item, ""), *rest) for item, *rest in rows]
                    sheet(stem, step.tables()[stem]).add(source, rows)
                for stem, trials in groupby(step.samples(entries), key=itemgetter(0)):
                    sheet(stem, step.tables()[stem]).add_samples(source, trials)
                if isinstance(step, OwnTask):
                    if (stem := table_stem(step.settings.task)) not in own_tables:
                        spool = open_files.enter_context(TemporaryFile(dir=folder))
                        own_tables[stem] = OwnTable(spool, options.include_free_text)
                    if saved := own_tables[stem].add(source, step, entries):
                        sheet(f"{stem}_description-files", FILE_COLUMNS).add(source, saved)
        for stem, table in own_tables.items():
            own_columns = table.columns()
            for source, rows in table.rows():
                sheet(stem, own_columns).add(source, rows)

    files = {PARTICIPANTS_FILE: people.write(folder / PARTICIPANTS_FILE)}
    files |= {name: sheet.columns for name, sheet in sheets.items()}
    notes = [_census(runs), *left_out]
    withheld = sorted(people.withheld)
    withheld += [place for stem, table in own_tables.items() for place in table.left_out(stem)]
    if withheld:
        option = _option("free-text", "typed answers")
        notes.append(f"Left out: free text in {', '.join(withheld)} ({option} adds it).")
    if versions.edited:
        notes.append(
            f"Edited while the study ran, so earlier answers are in columns that end in _v1, _v2, …: "
            f"{', '.join(versions.edited)}."
        )
    protocols = {run.protocol_id: stored_protocol(run.protocol_id) for run in runs}
    description.write_codebook(folder, files, options.include_wording)
    description.write_settings(folder, _visit_names(connection, runs), protocols)
    description.write_description(folder, stored_protocol(runs[-1].protocol_id).details.title, notes, files)
    return ExportSummary(len({run.pseudonym for run in runs}), notes)


def _visit_names(connection: Connection, runs: Sequence[AnyRow]) -> list[str]:
    """In the study's order, after any that only pilots made before it was renamed."""
    study = stored_protocol(str(connection.scalar(select(Study.protocol_id))))
    names = [protocol.visit.name for protocol in study.visits]
    return [*dict.fromkeys(run.visit for run in runs if run.visit not in names), *names]


def _census(runs: Sequence[AnyRow]) -> str:
    kinds = ", ".join(f"{count} {kind}" for kind, count in Counter(run.kind for run in runs).items())
    unfinished = sum(run.status != "complete" for run in runs)
    excluded = sum(run.exclusion_reason is not None for run in runs)
    return f"Runs: {kinds}. Marked as not complete: {unfinished}; as excluded: {excluded}."
