"""Read a study folder into a protocol."""

from collections import Counter, defaultdict
from itertools import chain, groupby
from pathlib import Path

from app.errors import WaryError
from app.settings.files import read_text, read_toml
from app.settings.mistakes import AT_THE_TOP, suggestion, validated
from app.steps import Json
from app.study.columns import RUN_COLUMNS
from app.study.protocol import NO_CONDITION, AnyStep, Protocol, StepPlan, step_kinds
from app.study.schema import Details, StepEntry, StudyFile

STUDY_FILE = "study.toml"
WORDS_A_MINUTE = 240


def require_study(folder: Path) -> None:
    if not (folder / STUDY_FILE).is_file():
        raise WaryError(f"{folder} has no {STUDY_FILE}. `wary init {folder}` makes a new study there.")


def study_identity(folder: Path) -> tuple[str, str]:
    """Its id and title, even if the rest of the file has a mistake."""
    keys = read_toml(folder / STUDY_FILE)
    return keys.get("id", ""), keys.get("title", "")


def load_protocol(folder: Path) -> Protocol:
    require_study(folder)
    file = validated(StudyFile, read_toml(folder / STUDY_FILE), STUDY_FILE, _homes())
    plans = [_plan(entry, {}, folder, f"{STUDY_FILE}, step {n}") for n, entry in enumerate(file.steps, 1)]
    _check_names(file, plans)
    conditions = {name: _condition(name, file, plans, folder) for name in file.conditions}
    conditions = conditions or {NO_CONDITION: plans}
    _keep_columns_apart(list(conditions.values()))
    consent, debrief = (read_text(folder / page) for page in ("consent.md", "debrief.md"))
    return Protocol(
        details=Details(**{key: getattr(file, key) for key in Details.model_fields}),
        consent=consent,
        debrief=debrief,
        conditions=conditions,
        reading_minutes=len(f"{consent} {debrief}".split()) / WORDS_A_MINUTE,
    )


def _homes(within: type[AnyStep] | None = None) -> dict[str, str]:
    """Where each key belongs. `within` is the kind of step that it was typed in."""
    homes = dict.fromkeys(Details.model_fields, AT_THE_TOP)
    for table, field in Details.model_fields.items():
        homes |= dict.fromkeys(getattr(field.annotation, "model_fields", ()), f"under [{table}]")
    kinds_by_key = defaultdict(list)
    for name, kind in step_kinds().items():
        for key in kind.Settings.model_fields:
            kinds_by_key[key].append(name)
    own = f". This one takes {', '.join(within.Settings.model_fields) or 'no settings'}" if within else ""
    return homes | {
        key: f"in a step of the kind {' or '.join(kinds)}{own}" for key, kinds in kinds_by_key.items()
    }


def _plan(entry: StepEntry, overrides: Json, folder: Path, where: str) -> StepPlan:
    kinds = step_kinds()
    if entry.kind not in kinds:
        raise WaryError(f"{where}: kind = {entry.kind!r} is unknown. {suggestion(entry.kind, kinds)}")
    kind = kinds[entry.kind]
    where = f"{where} ({entry.kind})"
    settings = validated(kind.Settings, (entry.model_extra or {}) | overrides, where, _homes(kind))
    try:
        materials = kind.load_materials(settings, folder)
    except WaryError as error:
        raise WaryError(f"{where}: {error}") from None
    name = entry.name or kind(settings, materials, seed=0).default_name()
    return StepPlan(
        name=name,
        kind=entry.kind,
        block=entry.block or name,
        settings=settings.model_dump(mode="json"),
        materials=materials,
    )


def _condition(name: str, file: StudyFile, plans: list[StepPlan], folder: Path) -> list[StepPlan]:
    overrides = file.conditions[name]
    chosen = []
    for entry, plan in zip(file.steps, plans, strict=True):
        if plan.name in overrides:
            named = entry.model_copy(update={"name": plan.name})
            plan = _plan(named, overrides[plan.name], folder, f"{STUDY_FILE}, conditions.{name}.{plan.name}")
        if entry.only is None or name in entry.only:
            chosen.append(plan.model_copy())
    if not chosen:
        raise WaryError(f"{STUDY_FILE}: the condition {name} has no steps.")
    return chosen


def _keep_columns_apart(conditions: list[list[StepPlan]]) -> None:
    """A step that needs a prefix in one condition has it in all, or its data would be in two columns."""
    prefixes: dict[str, str] = {}
    for plans in conditions:
        taken = {column.name for column in RUN_COLUMNS}
        for plan in plans:
            names = {column.name for column in plan.build().person_columns()}
            if names & taken:
                prefixes[plan.name] = f"{plan.name.replace('-', '_')}_"
            taken |= {prefixes.get(plan.name, "") + name for name in names}
    for plan in chain.from_iterable(conditions):
        plan.column_prefix = prefixes.get(plan.name, "")


def _check_names(file: StudyFile, plans: list[StepPlan]) -> None:
    names = [plan.name for plan in plans]
    blocks = [block for block, _ in groupby(plan.block for plan in plans)]
    for repeated, problem in (
        (names, 'two steps are named {}. Give one of them its own name = "…"'),
        (blocks, "the steps of block {} must follow one another"),
    ):
        [(name, count)] = Counter(repeated).most_common(1)
        if count > 1:
            raise WaryError(f"{STUDY_FILE}: {problem.format(name)}.")

    references = [("counterbalance", name, blocks) for name in file.counterbalance]
    references += [("only", name, list(file.conditions)) for step in file.steps for name in step.only or ()]
    references += [(f"conditions.{c}", name, names) for c, steps in file.conditions.items() for name in steps]
    for key, name, known in references:
        if name not in known:
            raise WaryError(f"{STUDY_FILE}: {key} names {name}, which is unknown. {suggestion(name, known)}")
    if len(set(file.counterbalance)) == 1:
        raise WaryError(f"{STUDY_FILE}: counterbalance needs two or more steps or blocks to trade places.")
