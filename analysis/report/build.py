"""The report's order of sections, and the files beside it."""

import json
from pathlib import Path

import pandas as pd

from analysis.pipeline.run import Results
from analysis.report import further, methods, record
from analysis.report.diagnostics import diagnostic_blocks
from analysis.report.document import TABLES, Section, write_data, write_document
from analysis.report.effects import labelled
from analysis.report.glossary import glossary_blocks
from analysis.report.groups import group_blocks
from analysis.report.predictions import prediction_blocks
from analysis.report.replication import replication_blocks
from analysis.report.retest import retest_blocks
from analysis.report.sample import sample_blocks
from analysis.report.summary import Summary, summarise
from analysis.report.tasks import task_blocks

PROVENANCE = "provenance.json"


def write_report(results: Results, out: Path) -> Summary:
    parts = [
        ("sample", "Who took part", sample_blocks(results)),
        ("retest", "Reliability and change", retest_blocks(results)),
        *((f"task-{fits.task.key}", fits.task.title, task_blocks(results, fits)) for fits in results.fitted),
        ("published", "The published analysis", replication_blocks(results)),
        ("groups", "Groups", group_blocks(results)),
        ("predictions", "Pessimism's predictions", prediction_blocks(results)),
        ("own", "This study's own models", further.own_blocks(results)),
        ("follow-ups", "Follow-ups", further.follow_up_blocks(results)),
        ("stopping", "Precision, and when to stop", further.stopping_blocks(results)),
        ("methods", "Methods", methods.method_blocks(results)),
        ("diagnostics", "Diagnostics", diagnostic_blocks(results)),
        ("record", "Record", record.record_blocks(results)),
        ("terms", "Terms", glossary_blocks()),
    ]
    sections = [Section(anchor, title, blocks) for anchor, title, part in parts if (blocks := list(part))]
    simulated, everyone = results.dataset.kinds.get("simulated", 0), len(results.dataset.people)
    note = (
        "Every participant is a model"
        if simulated == everyone
        else f"{simulated:,} of the {everyone:,} participants are models"
    )

    (out / TABLES).mkdir(parents=True, exist_ok=True)
    write_data(out / TABLES / "regressions.csv", labelled(results, results.coefficients), bool(simulated))
    short_names = [column for column, m in results.measures.items() if column != m.task.column(m.name)]
    people = results.people.drop(columns=short_names).dropna(axis=1, how="all")
    write_data(out / TABLES / "people.csv", people.reset_index(), bool(simulated))
    if results.series:
        tables = {one.title: one.retest.reliability for one in results.series}
        retest = pd.concat(tables, names=["series", None]).reset_index("series")
        write_data(out / TABLES / "retest.csv", retest, bool(simulated))
    (out / PROVENANCE).write_text(json.dumps(record.provenance(results), indent=2) + "\n", encoding="utf-8")
    summary = summarise(results)
    page = {
        "title": results.dataset.title,
        "summary": summary,
        "simulated_note": f"{note}, so nothing here is evidence about people.",
    }
    write_document(out, sections, bool(simulated), **page)
    return summary
