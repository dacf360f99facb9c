"""The lab's tasks in an export. Summaries come with it; a model runs only if it is asked for."""

from pathlib import Path

from analysis.fitting import Export
from analysis.own_task.family import OwnFamily, own_family
from analysis.own_task.finding import MODEL, SUMMARIES, existing, files_in
from analysis.pipeline.settings import Settings
from app.errors import WaryError, advice
from app.tasks.own.manifest import MODELS_FOLDER


def own_families(
    export: Export, settings: Settings, models: Path | None
) -> tuple[list[OwnFamily], list[str]]:
    """Those that can be analysed, and an account of what is missing."""
    found, missing = [], []
    for task in export.own_tasks():
        model, summaries = files_in(models, task) if models else (None, None)
        if (named := settings.models.get(task, "")).endswith(MODEL):
            if not (model := existing(Path(named))):
                raise WaryError(f"The analysis file names {named}, which is missing.")
            summaries = summaries or existing(model.with_suffix(SUMMARIES))
        summaries = summaries or existing(export.folder / MODELS_FOLDER / f"{task}{SUMMARIES}")
        if model or summaries:
            found.append(own_family(task, model, summaries, export.study.own_tasks[task]))
        files = f"{MODELS_FOLDER}/{task}"
        asking = advice(" and give that folder as --models", "") * (not models)
        if not (model or summaries):
            declaring = advice(
                f"Declare summaries in {files}{SUMMARIES}, or a model in {files}{MODEL}, in the study's "
                f"folder{asking}.",
                "Choose “Write its summaries” on the Own tasks page, and publish them.",
            )
            missing.append(f"The task {task}: nothing says how to score it. {declaring}")
        elif not (model or models) and asking:
            missing.append(
                f"Any model of the task {task}. A model is Python, so it runs only when asked: if the study "
                f"has {files}{MODEL}, give the study's folder as --models."
            )
    return found, missing
